#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace sonde::compat::display {

// What an expression can ask of an event. Those of one kind of event stand together.
enum class Property : std::uint8_t {
  kThread,
  kCpu,
  kPid,
  kExperiment,
  kGroup,
  kComparableExperiment,
  kTime,
  kStartTime,
  kEndTime,
  kDuration,
  kDurationClass,
  kSizeClass,
  kSample,
  kCollection,
  kTicks,
  kTickPeriod,
  kState,
  kLeaf,
  kStack,
  kHeapKind,
  kHeapSize,
  kHeapAddress,
  kHeapLeaked,
  kHeapFreed,
  kLock,
  kLockRequest,
  kIoKind,
  kDescriptor,
  kOpening,
  kIoBytes,
};

struct PropertyName {
  std::string_view name;
  Property property;
  std::string_view meaning;
};

inline const std::vector<PropertyName>& property_names() {
  using enum Property;
  static const std::vector<PropertyName> all = {
      {"THRID", kThread, "The thread's number within its process"},
      {"LWPID", kThread, "The same"},
      {"CPUID", kCpu, "The CPU"},
      {"PID", kPid, "The process's id"},
      {"EXPID", kExperiment, "The experiment's number"},
      {"EXPID_CMP", kComparableExperiment, "The same; in a comparison, that of its baseline"},
      {"EXPGRID", kGroup, "The number of the operand that named the experiment"},
      {"TSTAMP", kTime, "Nanoseconds from the start of the run"},
      {"TSTAMP_LO", kStartTime, "When the event began"},
      {"TSTAMP_HI", kEndTime, "When it ended, or when a block was freed"},
      {"EVT_TIME", kDuration, "How long it took; not for the heap"},
      {"DURATION_CLASS", kDurationClass, "From its start to its end, rounded up to a power of 10"},
      {"SIZE_CLASS", kSizeClass, "The bytes allocated or moved, rounded up to a power of 4"},
      {"SAMPLE", kSample, "The number of the interval between two resource snapshots"},
      {"SAMPLE_MAP", kSample, "The same"},
      {"GCEVENT_MAP", kCollection, "Always 0"},
      {"LEAF", kLeaf, "The innermost function"},
      {"STACK", kStack, "The functions of the stack, the outermost first"},
      {"USTACK", kStack, "The same"},
      {"MSTACK", kStack, "The same"},
      {"XSTACK", kStack, "The same"},
      {"NTICK", kTicks, "Clock: the periods that a sample stands for"},
      {"NTICK_USEC", kTickPeriod, "Clock: the period in microseconds"},
      {"MSTATE", kState, "Clock: always 10, for running"},
      {"HTYPE", kHeapKind, "Heap: 0 malloc, 2 realloc, 3 mmap"},
      {"HSIZE", kHeapSize, "Heap: the block's size"},
      {"HVADDR", kHeapAddress, "Heap: its address"},
      {"HLEAKED", kHeapLeaked, "Heap: how much of it was never freed"},
      {"HFREED", kHeapFreed, "Heap: always 0, since no metric counts a release"},
      {"SOBJ", kLock, "Sync: the lock's address"},
      {"SRQST", kLockRequest, "Sync: when the wait began"},
      {"IOTYPE", kIoKind, "I/O: 0 read, 1 write, 2 open, 3 close, 4 other; 5 more if it failed"},
      {"IOFD", kDescriptor, "I/O: the descriptor"},
      {"IOVFD", kOpening, "I/O: the number of the opening that made it"},
      {"IONBYTE", kIoBytes, "I/O: the bytes moved"},
  };
  return all;
}

}  // namespace sonde::compat::display
