// Has no unwind tables, and keeps addresses that must not be followed in its frame pointer.
// build: -fno-asynchronous-unwind-tables -fno-unwind-tables -fomit-frame-pointer
// expect: spin
#include "stress.h"

#ifdef __x86_64__
#define FP "rbp"
#else
#define FP "ebp"
#endif

FRAME void spin(void* wild) {
  unsigned count = 1000000;
  __asm__ volatile("mov %1, %%" FP "; 1: dec %0; jnz 1b" : "+r"(count) : "r"(wild) : FP);
}

int main(void) {
  // A guard page in the stack itself, a frame that calls itself, and addresses of nothing.
  char area[3 * 4096];
  char* guard = (char*)((uintptr_t)(area + 4096) & -4096);
  void* circle[2] = {circle, area};
  void* wild[] = {guard, guard - sizeof(void*), circle, NULL, (void*)-16};
  CHECK(mprotect(guard, 4096, PROT_NONE) == 0);
  for (int64_t end = cpu_us() + 400000; cpu_us() < end;)
    for (int i = 0; i < 5; i++) spin(wild[i]);
  CHECK(mprotect(guard, 4096, PROT_READ | PROT_WRITE) == 0);
  DONE();
  return 0;
}
