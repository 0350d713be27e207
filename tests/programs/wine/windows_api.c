/* Exercises what makes profiling under Wine hard. Each mode checks its own results, runs for some
 * CPU time, and prints "ok".
 *
 * Usage: windows_api calls|twins|exceptions|fibers|suspend|hang|plugins|child COMMAND
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#define KEEP __attribute__((noipa))
#ifndef _WIN64
#define Rip Eip
#endif

#define CHECK(condition)                                   \
  if (!(condition)) {                                      \
    printf("line %d: failed: %s\n", __LINE__, #condition); \
    exit(1);                                               \
  }

static volatile unsigned sink;

KEEP static void spin(unsigned steps) {
  while (steps-- > 0) sink = sink * 3 + 1;
}

/* Of this process, so that a loaded machine gets as many samples as an idle one. */
static int has_time_left(void) {
  const ULONGLONG kBudget = 8000000; /* in 100 ns */
  FILETIME start, end, kernel, user;
  CHECK(GetProcessTimes(GetCurrentProcess(), &start, &end, &kernel, &user));
  return (ULONGLONG)kernel.dwLowDateTime + user.dwLowDateTime < kBudget;
}

KEEP static void use_file(HANDLE file) {
  char bytes[4096] = {0};
  DWORD count = 0;
  for (int i = 0; i < 100; ++i) {
    SetFilePointer(file, 0, NULL, FILE_BEGIN);
    CHECK(WriteFile(file, bytes, sizeof bytes, &count, NULL) && count == sizeof bytes);
    SetFilePointer(file, 0, NULL, FILE_BEGIN);
    CHECK(ReadFile(file, bytes, sizeof bytes, &count, NULL) && count == sizeof bytes);
  }
}

/* This goes through the dispatcher of Unix calls, not that of system calls. */
KEEP static void read_clock(void) {
  FILETIME now;
  for (int i = 0; i < 3000; ++i) GetSystemTimePreciseAsFileTime(&now);
}

/* Wine's Unix side calls this back, and it sends a message in turn. */
KEEP static LRESULT CALLBACK on_hook(int code, WPARAM first, LPARAM second) {
  spin(2000);
  const CWPSTRUCT* message = (const CWPSTRUCT*)second;
  if (message->message == WM_USER && message->wParam > 0) {
    SendMessageA(message->hwnd, WM_USER, message->wParam - 1, 0);
  }
  return CallNextHookEx(NULL, code, first, second);
}

KEEP static LRESULT CALLBACK on_message(HWND window, UINT message, WPARAM first, LPARAM second) {
  if (message != WM_USER) return DefWindowProcA(window, message, first, second);
  spin(2000);
  return 42;
}

KEEP static void use_messages(HWND window) {
  for (int i = 0; i < 30; ++i) {
    MSG message;
    CHECK(SendMessageA(window, WM_USER, 1, 0) == 42);
    CHECK(PostMessageA(window, WM_USER, 0, 0));
    while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE)) DispatchMessageA(&message);
  }
}

KEEP static void make_calls(void) {
  const WNDCLASSA kind = {.lpfnWndProc = on_message, .lpszClassName = "test"};
  CHECK(RegisterClassA(&kind));
  HWND window = CreateWindowA("test", "", 0, 0, 0, 0, 0, HWND_MESSAGE, NULL, NULL, NULL);
  HANDLE file = CreateFileA("scratch", GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
                            FILE_FLAG_DELETE_ON_CLOSE, NULL);
  CHECK(window && file != INVALID_HANDLE_VALUE);
  CHECK(SetWindowsHookExA(WH_CALLWNDPROC, on_hook, NULL, GetCurrentThreadId()));
  while (has_time_left()) {
    use_file(file);
    use_messages(window);
    read_clock();
  }
}

static char written[1 << 16];

KEEP static void write_at_start(HANDLE file, DWORD size) {
  DWORD count = 0;
  OVERLAPPED start = {0};
  CHECK(WriteFile(file, written, size, &count, &start) && count == size);
}

/* These have frames of one size. So Wine gets their calls at one place and depth of the stack. */
#define TWIN(name, size, steps)                            \
  KEEP static void name(HANDLE file) {                     \
    write_at_start(file, size);                            \
    for (int i = 0; i < (steps); ++i) sink = sink * 3 + 1; \
    ++sink;                                                \
  }
TWIN(write_much, sizeof written, 0)
TWIN(write_little, 1, 20000) /* whose call stays on the stack for most of the time */
TWIN(write_often, 100, 0)
TWIN(write_seldom, 100, 0)

KEEP static void write_by_twins(void) {
  HANDLE file = CreateFileA("scratch", GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
                            FILE_FLAG_DELETE_ON_CLOSE, NULL);
  CHECK(file != INVALID_HANDLE_VALUE);
  while (has_time_left()) {
    for (int i = 0; i < 100; ++i) write_much(file), write_little(file);
    for (int i = 0; i < 2000; ++i) (i % 4 ? write_often : write_seldom)(file);
  }
}

static volatile unsigned handled;

KEEP static LONG CALLBACK on_exception(EXCEPTION_POINTERS* exception) {
  ++handled;
  spin(2000);
  if (exception->ExceptionRecord->ExceptionCode == EXCEPTION_ILLEGAL_INSTRUCTION) {
    exception->ContextRecord->Rip += 2;
  }
  return EXCEPTION_CONTINUE_EXECUTION;
}

KEEP static void fault(void) { __asm__ volatile("ud2" ::: "memory"); }

KEEP static void raise_exceptions(void) {
  CHECK(AddVectoredExceptionHandler(1, on_exception));
  unsigned raised = 0;
  while (has_time_left()) {
    for (int i = 0; i < 500; ++i, raised += 2) {
      fault();
      RaiseException(1, 0, 0, NULL);
    }
  }
  CHECK(handled == raised);
}

static unsigned fiber_turns;

KEEP static void CALLBACK run_fiber(void* main_fiber) {
  for (;; ++fiber_turns) {
    spin(2000);
    SwitchToFiber(main_fiber);
  }
}

KEEP static void switch_fibers(void) {
  void* fiber = CreateFiber(0, run_fiber, ConvertThreadToFiber(NULL));
  unsigned turns = 0;
  while (has_time_left()) {
    for (int i = 0; i < 1000; ++i, ++turns) {
      spin(2000);
      SwitchToFiber(fiber);
    }
  }
  CHECK(fiber_turns == turns - 1);
}

static volatile unsigned laps;

KEEP static DWORD WINAPI run_laps(void* unused) {
  for (;;) ++laps;
  return unused != NULL;
}

/* A suspended thread must stand still, and in its own code, not in a profiler's. */
KEEP static void suspend_thread(void) {
  const ULONG_PTR kLoopSize = 64;
  HANDLE thread = CreateThread(NULL, 0, run_laps, NULL, 0, NULL);
  while (laps == 0) Sleep(1);
  while (has_time_left()) {
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
    CHECK(SuspendThread(thread) == 0 && GetThreadContext(thread, &context));
    CHECK(context.Rip - (ULONG_PTR)run_laps < kLoopSize);
    const unsigned before = laps;
    spin(2000);
    CHECK(laps == before);
    CHECK(ResumeThread(thread) == 1);
    while (laps == before) SwitchToThread();
  }
}

/* The two take turns at one address. */
KEEP static void load_plugins(void) {
  HMODULE first = NULL;
  for (int turn = 0; turn < 2 || has_time_left(); ++turn) {
    HMODULE plugin = LoadLibraryA(turn % 2 ? "odd.dll" : "even.dll");
    if (!first) first = plugin;
    CHECK(plugin && plugin == first);
    ((void (*)(void))GetProcAddress(plugin, turn % 2 ? "odd" : "even"))();
    FreeLibrary(plugin);
  }
}

static void run_child(char* command) {
  STARTUPINFOA startup = {.cb = sizeof startup};
  PROCESS_INFORMATION child;
  CHECK(CreateProcessA(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child));
  CHECK(WaitForSingleObject(child.hProcess, INFINITE) == WAIT_OBJECT_0);
}

KEEP static void hang(void) {
  puts("hanging");
  (void)fflush(stdout);
  CHECK(WaitForSingleObject(CreateEventA(NULL, FALSE, FALSE, NULL), 60000) == WAIT_OBJECT_0);
}

int main(int count, char** words) {
  CHECK(count > 1);
  if (!strcmp(words[1], "calls")) make_calls();
  if (!strcmp(words[1], "twins")) write_by_twins();
  if (!strcmp(words[1], "exceptions")) raise_exceptions();
  if (!strcmp(words[1], "fibers")) switch_fibers();
  if (!strcmp(words[1], "suspend")) suspend_thread();
  if (!strcmp(words[1], "hang")) hang();
  if (!strcmp(words[1], "plugins")) load_plugins();
  if (!strcmp(words[1], "child")) run_child(words[2]);
  puts("ok");
  return 0;
}
