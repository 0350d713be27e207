#pragma once

// What the tracing collector tells the recorder. These records have streams of their own, and none
// of them is ever dropped.

#include <cstdint>

#include "wire/records.h"

namespace sonde::wire {

// The stream's records are this thread's from now on.
struct TraceStart {
  static constexpr Kind kKind = Kind::kTraceStart;
  Header header;
  std::uint32_t image;
  std::uint32_t tid;
};

// A thread that has spent too long on stacks of more frames keeps only so many.
inline constexpr std::uint64_t kDeepTracedStack = 1000;

// Part of a process cannot be traced.
struct TraceGap {
  static constexpr Kind kKind = Kind::kTraceGap;
  enum Cause : std::uint8_t {
    kOwnMalloc,
    kOwnNew,
    kStdio,
    kOtherAllocator,
    kInlinedAllocator,
    kNamespace,
    kJavaHeap,
    kWindows,
    kDeepStacks
  };

  Header header;
  Cause cause;
};

// Stamped after the real call, while a Release is stamped before it. So in order of time, an
// address is released before any thread gets it again.
struct Allocation {
  static constexpr Kind kKind = Kind::kAllocation;
  enum Source : std::uint8_t {
    kHeap,
    kMapping,
    kRemapping,  // counts only if the thread's last Release found something
    // Addresses without access, which count only from when mprotect opens them until it closes
    // them.
    kReservation,
    kOpening,
    kClosing,
  };

  Header header;
  std::uint64_t address;
  std::uint64_t size;
  std::uint32_t slot;
  Source source;
};

// The address need not be one that the recorder has heard of.
struct Release {
  static constexpr Kind kKind = Kind::kRelease;
  Header header;
  std::uint64_t address;
  std::uint8_t is_temporary;  // the thread has allocated nothing since this block
};

struct Unmapping {
  static constexpr Kind kKind = Kind::kUnmapping;
  Header header;
  std::uint64_t address;
  std::uint64_t size;
  std::uint8_t takes_blocks;  // it held a heap, whose blocks are gone with it
};

// The call behind the thread's last Release or Unmapping failed, and left the memory as it was.
struct ReleaseFailed {
  static constexpr Kind kKind = Kind::kReleaseFailed;
  Header header;
};

// A JVM has picked an object as it was made. Tail: the descriptor of its class.
struct JavaAllocation {
  static constexpr Kind kKind = Kind::kJavaAllocation;
  Header header;
  std::uint64_t size;
  std::uint32_t slot;
};
static_assert(sizeof(JavaAllocation) == 32);

// The mean distance between those.
inline std::uint32_t java_sample_bytes(const TraceSettings& settings) {
  return settings.heap_sample_bytes != 0 ? settings.heap_sample_bytes : 256 << 10;
}

enum class Activity : std::uint8_t {
  kMutex,
  kReadWriteLock,
  kSemaphore,
  kBarrier,
  kGil,  // Python's global interpreter lock
  kJavaMonitor,
  kOpenMpCritical,  // one without a name
  kFutex,           // for a lock or for work, which only its stack tells
  kCondition,
  kJoin,
  kIo,
  kSleep,
  kPoll,
  kChild,
  kOtherWait,
};

inline constexpr std::int32_t kNoDescriptor = -1;

// A call that may block begins. Its CallEnd never comes if the thread is cancelled or jumps out.
// Tail: the name of the call.
struct CallStart {
  static constexpr Kind kKind = Kind::kCallStart;
  enum Flag : std::uint8_t {
    kIsShared = 1,       // other processes may use the lock
    kLooksLikeLock = 2,  // for a semaphore or a futex
    kReads = 4,
    kWrites = 8,
    kConnects = 16,
    kAccepts = 32,
  };

  Header header;
  std::uint64_t token;     // tells it from the calls of signal handlers that interrupt it
  std::uint64_t cpu_ns;    // the thread's CPU clock, here and below; 0 unless wall time is traced
  std::uint64_t lock;      // its address, as an unwind::Frame
  std::uint64_t function;  // likewise for what is called; 0 if that is not needed
  std::uint64_t holder_address;  // where the lock keeps the id of the thread that holds it, or 0
  std::uint32_t holder;          // what was there
  std::uint32_t slot;
  std::int32_t descriptor;
  Activity activity;
  std::uint8_t flags;
};

// A thread is about to release a lock that others wait for, or to wake them in another way.
struct Wake {
  static constexpr Kind kKind = Kind::kWake;
  static constexpr std::uint32_t kNoStack = UINT32_MAX;

  Header header;
  std::uint64_t lock;  // this and the flags are as in CallStart
  std::uint32_t stack_slot;
  Activity activity;
  std::uint8_t flags;
};

// A thread is about to start a thread, a process or a program.
struct Spawn {
  static constexpr Kind kKind = Kind::kSpawn;

  Header header;
};

// The process may have more in RAM than ever, and may be about to give some up. The thread waits
// until this has been read.
struct ResidentPeak {
  static constexpr Kind kKind = Kind::kResidentPeak;

  Header header;
};

struct CallEnd {
  static constexpr Kind kKind = Kind::kCallEnd;
  Header header;
  std::uint64_t token;
  std::uint64_t cpu_ns;
  std::uint64_t bytes_read;
  std::uint64_t bytes_written;
  std::int32_t renamed;  // a descriptor that the call opened or connected, and so is about
  std::int32_t source;   // where it read, if that is another descriptor than it wrote to
  std::uint8_t gave_up;  // the wait ended for lack of time, or in an error
};

// Says what a descriptor of the stream's image stands for from now on. Tail: the path, or for a
// socket its own address and then that of its peer, each a sockaddr.
struct DescriptorName {
  static constexpr Kind kKind = Kind::kDescriptorName;
  static constexpr std::uint32_t kWineserver = UINT32_MAX;  // as the mode of a channel to that

  Header header;
  std::int32_t descriptor;
  std::uint32_t mode;  // as in stat
  std::uint32_t socket_type;
  std::uint32_t own_address_size;
  std::uint32_t peer_pid;  // for a Unix socket
};

static_assert(sizeof(TraceStart) == 24 && sizeof(TraceGap) == 24 && sizeof(Allocation) == 40 &&
              sizeof(Release) == 32 && sizeof(Unmapping) == 40 && sizeof(ReleaseFailed) == 16 &&
              sizeof(CallStart) == 72 && sizeof(CallEnd) == 64 && sizeof(DescriptorName) == 40 &&
              sizeof(Wake) == 32);

}  // namespace sonde::wire
