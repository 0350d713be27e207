#pragma once

// What a collector tells the recorder. A record is one of these structs, then any bytes of its
// tail, then padding to 8 bytes. The recorder takes the records of all streams in order of time.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "wire/abi.h"
#include "wire/arena.h"

namespace sonde::wire {

enum class Kind : std::uint16_t {
  kUnset,
  kImageStart,
  kThreadStart,
  kThreadEnd,
  kModule,
  kModuleBytes,
  kStackFrames,
  kSample,
  kLaunch,
  kLaunchFailed,
  kCallCounter,
  kSideStream,
  kPause,
  kMark,
  kCodeName,
  kNotice,
  kWithdrawal,
  kPythonFunction,
  kUnknownPython,
  kThreadName,
  kLabels,
  kJavaMethod,
  kUnknownJvm,
  kJavaScriptFunction,
  kUnknownV8,
  // These are in trace_records.h.
  kTraceStart,
  kTraceGap,
  kAllocation,
  kRelease,
  kUnmapping,
  kReleaseFailed,
  kCallStart,
  kCallEnd,
  kDescriptorName,
  kJavaAllocation,
  kWake,
  kSpawn,
  kResidentPeak,
};

struct alignas(8) Header {
  Kind kind;
  std::uint16_t size;  // with header and tail, without padding
  std::uint32_t reserved;
  std::uint64_t time_ns;  // CLOCK_MONOTONIC
};

constexpr std::size_t padded(std::size_t size) { return (size + 7) / 8 * 8; }

template <typename Record>
inline constexpr std::size_t kMaxTail = Block::kCapacity - sizeof(Record);

// Why the collector cannot be in a program.
enum class Obstacle : std::uint8_t {
  kNone,
  kMissing,      // there is no such program
  kUnreadable,   // it may be executed but not read
  kStatic,       // no loader would preload anything
  kGo,           // its runtime owns the threads, stacks and signals
  kOtherLibc,    // neither glibc nor a 64-bit musl
  kPrivileged,   // set-user-id, set-group-id or file capabilities
  kNoCollector,  // none was built for its ABI, or the process cannot read it
  kNoArena,      // the process changed its user or its IPC namespace
  kNested,       // another sonde records it
  kSandbox,      // a seccomp filter forbids what sampling needs
  kTraced,       // a debugger would see every sample
  kDispatch,     // Syscall User Dispatch traps our system calls
  kInlineCalls,  // it may handle signals or confine itself where no hook sees it
  kWow64,        // a 32-bit Windows program in a 64-bit process
};

inline constexpr std::size_t kNameSize = 16;
inline constexpr std::uint32_t kMostStackSlots = 65536;

// The collector lists the memory that it has added to its process.
inline constexpr std::size_t kListedMappings = 1024;
struct alignas(8) OwnMapping {
  std::atomic<std::uint64_t> start;  // zero if the entry is free
  std::atomic<std::uint64_t> size;
};

// A program began, or a process forked. Tail, unless forked: the path that was executed and then
// the arguments, each ended by a zero byte.
struct ImageStart {
  static constexpr Kind kKind = Kind::kImageStart;
  Header header;
  std::uint32_t image;
  std::uint32_t forked_from;  // the parent's image, or 0 after exec
  std::uint32_t pid;
  std::uint32_t parent_pid;
  Abi abi;
  std::uint8_t shares_pid_namespace;  // whether its ids mean anything to the recorder
  std::uint32_t pid_namespace;        // its inode, or 0
  std::uint64_t own_mappings;         // the address of that list
};

// A thread's CPU time so far, as the kernel's ticks have found it.
struct Ticks {
  std::uint64_t user_ns;
  std::uint64_t system_ns;
};

// The stream's records are this thread's from now on. Its stack slots stay valid within an image.
struct ThreadStart {
  static constexpr Kind kKind = Kind::kThreadStart;
  Header header;
  std::uint64_t cpu_ns;  // the thread's CPU clock, here and below
  Ticks ticks;
  std::uint64_t stack_low;
  std::uint64_t stack_high;
  std::uint32_t image;
  std::uint32_t tid;
  std::uint8_t takes_task_clock;
  char name[kNameSize];
};

struct ThreadEnd {
  static constexpr Kind kKind = Kind::kThreadEnd;
  Header header;
  std::uint64_t cpu_ns;
  std::uint8_t ends_process;
  char name[kNameSize];
};

// Gives meaning to a module number of the stream's image. Tail: the path.
struct Module {
  static constexpr Kind kKind = Kind::kModule;
  static constexpr std::size_t kMaxBuildId = 32;
  // The recorder takes the link address and build id of a PE module from its file. The file of a
  // fleeting one may be deleted as soon as the record has been read.
  enum Role : std::uint8_t { kOrdinary, kCollector, kVdso, kPe, kFleeting };

  Header header;
  std::uint64_t link_address;  // of offset 0 in frames
  std::uint64_t load_address;  // of the start of its file
  std::uint32_t module;
  Role role;
  std::uint8_t build_id_size;
  std::uint8_t build_id[kMaxBuildId];
};

// Part of a module that has no file, sent before its Module record. Tail: the bytes.
struct ModuleBytes {
  static constexpr Kind kKind = Kind::kModuleBytes;
  Header header;
  std::uint32_t offset;
};

// Cuts the stream's working stack to `depth` frames and adds the tail: unwind::Frame words,
// outermost first. The last record of a stack stores it in a slot.
struct StackFrames {
  static constexpr Kind kKind = Kind::kStackFrames;
  static constexpr std::uint32_t kUnfinished = UINT32_MAX;

  Header header;
  std::uint32_t depth;
  std::uint32_t slot;
};

struct Sample {
  static constexpr Kind kKind = Kind::kSample;
  enum Source : std::uint8_t {
    kTick,            // stands for `user_ns` and `system_ns`
    kTaskClock,       // stands for one period of user time; ticks have counted `user_ns` in it
    kFirstTaskClock,  // the time before it was counted by ticks
  };
  enum Flag : std::uint8_t {
    kIsTracing = 1,    // the thread was at work for --heap or the like
    kIsRecovered = 2,  // the walk reached the root through code without unwind data
  };

  Header header;
  std::uint64_t cpu_ns;
  std::uint64_t user_ns;
  std::uint64_t system_ns;
  std::uint64_t stack_pointer;
  std::uint32_t slot;
  std::uint16_t cpu;
  Source source;
  std::uint8_t flags;
};

// Process `pid` is about to run another program, or has been started with one. Unless there is an
// obstacle, an ImageStart belongs to it. Tail: the path.
struct Launch {
  static constexpr Kind kKind = Kind::kLaunch;
  Header header;
  std::uint64_t cpu_ns;
  Ticks ticks;
  std::uint32_t pid;
  std::uint32_t tid;    // of the thread that calls exec, or 0
  std::uint32_t image;  // of the sender
  Obstacle obstacle;
};

// The exec of the latest Launch returned.
struct LaunchFailed {
  static constexpr Kind kKind = Kind::kLaunchFailed;
  Header header;
  std::uint32_t pid;
};

// From now on the counter at `index` of wire::Counters counts the thread's calls from one
// unwind::Frame to the function of another.
struct CallCounter {
  static constexpr Kind kKind = Kind::kCallCounter;
  Header header;
  std::uint64_t caller;
  std::uint64_t callee;
  std::uint32_t index;
};

// The stream belongs to no thread of its own. What it says counts for the image's first thread.
struct SideStream {
  static constexpr Kind kKind = Kind::kSideStream;
  Header header;
  std::uint32_t image;
};
static_assert(sizeof(CallCounter) == 40 && sizeof(SideStream) == 24);

// The sender has changed the arena's PauseSwitch.
struct Pause {
  static constexpr Kind kKind = Kind::kPause;
  Header header;
  std::uint8_t is_paused;
  std::uint8_t is_for_good;  // the recording is to end
};

// The name of the mark that the snapshot signal sets.
inline constexpr std::string_view kSignalMark = "signal";

// The program has called sonde_mark. Tail: the name.
struct Mark {
  static constexpr Kind kKind = Kind::kMark;
  Header header;
  std::uint32_t image;
};

// The program has named code that it generated. Tail: the name.
struct CodeName {
  static constexpr Kind kKind = Kind::kCodeName;
  Header header;
  std::uint64_t address;
  std::uint32_t size;
  std::uint32_t image;
};
static_assert(sizeof(CodeName) == 32);

// A collector counts the signals that its program queues, and gives notice after this many.
inline constexpr std::uint32_t kSignalsBetweenNotices = 512;

// Something that could make samples disturb a program.
struct Notice {
  static constexpr Kind kKind = Kind::kNotice;
  enum Cause : std::uint8_t {
    kAttaching,    // the sender is about to trace thread `tid`
    kInlineCalls,  // as the Obstacle
    kQueueGrows,   // of real-time signals, here and below
    kQueueMayBeFull,
    kNoTimer,  // it had no room for a thread's timer
  };

  Header header;
  std::uint32_t image;
  std::uint32_t tid;
  Cause cause;
};

// The collector has stopped its timers for good, and waits for the task clocks to stop.
struct Withdrawal {
  static constexpr Kind kKind = Kind::kWithdrawal;
  Header header;
  std::uint32_t image;
  std::uint32_t tid;  // of the thread that waits
  Obstacle reason;    // none if the recorder asked for it
};
static_assert(sizeof(Notice) == 32 && sizeof(Withdrawal) == 32);

// Gives meaning to a function number in the frames of the stream's image. Tail: the name, and then
// the file.
struct PythonFunction {
  static constexpr Kind kKind = Kind::kPythonFunction;
  Header header;
  std::uint64_t number;
  std::uint32_t first_line;
  std::uint32_t name_size;
};

// The process has a build of CPython whose frames cannot be read.
struct UnknownPython {
  static constexpr Kind kKind = Kind::kUnknownPython;
  Header header;
  std::uint32_t version;  // as in PY_VERSION_HEX, or 0
};

// As PythonFunction. Tail: the members of runtime::hotspot::MethodText, which have these sizes.
struct JavaMethod {
  static constexpr Kind kKind = Kind::kJavaMethod;
  Header header;
  std::uint64_t number;
  std::uint32_t first_line;
  std::uint16_t sizes[4];
};

// The process has a JVM whose frames cannot be read.
struct UnknownJvm {
  static constexpr Kind kKind = Kind::kUnknownJvm;
  Header header;
};
static_assert(sizeof(JavaMethod) == 40);

// As PythonFunction.
struct JavaScriptFunction {
  static constexpr Kind kKind = Kind::kJavaScriptFunction;
  Header header;
  std::uint64_t number;
  std::uint32_t first_line;
  std::uint32_t name_size;
};

// The process has a V8 whose frames cannot be read.
struct UnknownV8 {
  static constexpr Kind kKind = Kind::kUnknownV8;
  Header header;
  std::uint16_t major;  // both are 0 if they are not known
  std::uint16_t minor;
};
static_assert(sizeof(JavaScriptFunction) == 32 && sizeof(UnknownV8) == 24);

// What a runtime calls the stream's thread. It counts before the kernel's name. Tail: the name.
struct ThreadName {
  static constexpr Kind kKind = Kind::kThreadName;
  Header header;
};
// The labels of the stream's thread from now on. Tail: each key and value, ended by a zero byte.
struct Labels {
  static constexpr Kind kKind = Kind::kLabels;

  Header header;
};

static_assert(sizeof(PythonFunction) == 32 && sizeof(UnknownPython) == 24);

static_assert(sizeof(Header) == 16 && sizeof(ImageStart) == 48 && sizeof(ThreadStart) == 88 &&
              sizeof(ThreadEnd) == 48 && sizeof(Module) == 72 && sizeof(ModuleBytes) == 24 &&
              sizeof(StackFrames) == 24 && sizeof(Sample) == 56 && sizeof(Launch) == 56 &&
              sizeof(LaunchFailed) == 24 && sizeof(Pause) == 24 && sizeof(Mark) == 24);

}  // namespace sonde::wire
