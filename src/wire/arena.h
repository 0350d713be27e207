#pragma once

// The memory that all profiled processes share with the recorder: a header, then a pool of blocks.
// A writer claims a block and appends records; the recorder copies them out and takes the block
// back, full or not. So a thread that sleeps holds no memory, and a busy one gets as
// much as it needs. Only one that is killed in the middle of a record keeps its block. Every layout
// here is the same for all ABIs.

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "wire/pause_switch.h"

namespace sonde::wire {

// Changes with any layout in this folder, so that a collector of another build stays out.
inline constexpr std::uint32_t kVersion = 7;

// glibc keeps this signal for thread cancellation and lets no program block, catch or await it.
inline constexpr int kSampleSignal = 32;
// musl cancels with this one. It waits for 32 in the threads of timers, and resets its handler.
inline constexpr int kMuslSampleSignal = 33;
// The clocks of a timer that raises it. They count the calling thread's time by whole ticks.
inline constexpr int kTickClock = -4;      // user and system time
inline constexpr int kUserTickClock = -3;  // for an old kernel

inline constexpr std::size_t kBlockSize = 4096;
inline constexpr std::uint32_t kMaxBlocks = 32768;
inline constexpr std::size_t kMaxFolder = 2048;

// What the tracing collector is to trace.
struct TraceSettings {
  bool heap;
  bool locks;
  bool io;
  bool wall;
  std::uint32_t heap_sample_bytes;  // 0 for every block
  std::uint64_t smallest_block;
  std::uint64_t largest_block;     // 0 for no limit
  std::uint64_t shortest_wait_ns;  // for a lock

  bool any() const { return heap || locks || io || wall; }
  bool covers_block(std::uint64_t size) const {
    return size >= smallest_block && (largest_block == 0 || size <= largest_block);
  }
};

// Each collector copies these at its start, so that a program that scribbles cannot change them.
struct Settings {
  std::uint32_t version;
  std::uint32_t block_count;     // a multiple of 32
  std::uint64_t token;           // random; tells this arena from a later one with the same id
  std::uint64_t period_ns;       // of sampling
  std::uint64_t pid_namespace;   // the inode of the recorder's
  std::uint64_t time_namespace;  // likewise; 0 if the kernel has none
  std::uint32_t counts_calls;
  std::int32_t counters_id;  // of the shared memory for that
  char collector_folder[kMaxFolder];
  TraceSettings tracing;
  std::uint32_t toggle_signal;  // 0 for none, as below
  std::uint32_t snapshot_signal;
  std::int32_t timer_clock;
  std::uint32_t recorder_tracer;  // a pid, or 0
  std::uint16_t leaves_children;  // whether only the command's own process is recorded
  std::uint16_t leaves_java;      // whether a JVM is taken for any other program
  std::uint32_t may_hand_over;    // whether the kernel engine could record all that was asked for
};

struct alignas(8) ImageId {
  std::uint32_t pid;
  std::uint32_t image;
};

struct alignas(kBlockSize) ArenaHeader {
  Settings settings;
  // A robust futex: the recorder's thread id, which the kernel clears if the recorder dies.
  std::atomic<std::uint32_t> recorder;
  std::atomic<std::uint32_t> lost_samples;
  PauseSwitch pause_switch;
  // How far CLOCK_REALTIME is ahead of the recorder's CLOCK_MONOTONIC.
  alignas(8) std::atomic<std::uint64_t> realtime_lead_ns;
  // A futex that the recorder sleeps on.
  alignas(64) std::atomic<std::uint32_t> doorbell;
  // A futex that writers sleep on while the arena is full.
  std::atomic<std::uint32_t> is_room_wanted;
  // How often the recorder has read the arena.
  std::atomic<std::uint32_t> readings;
  // The source of stream, image and claim numbers. Zero is none of them.
  alignas(64) std::atomic<std::uint32_t> last_number;
  std::atomic<std::uint32_t> claimed[kMaxBlocks / 32];
  // The processes whose collectors are to withdraw at their next sample.
  alignas(64) std::atomic<ImageId> asked_to_withdraw[8];
  // Hashes of the modules that a collector has searched for inline system calls, and found none.
  std::atomic<std::uint64_t> plain_modules[128];

  bool is_recording() const {
    constexpr std::uint32_t kThreadIdBits = 0x3fffffff;
    return (recorder.load(std::memory_order_relaxed) & kThreadIdBits) != 0;
  }
  std::uint32_t draw_number() {
    const std::uint32_t number = ++last_number;
    return number != 0 ? number : ++last_number;
  }
};

// All of it changes in one atomic step. Zero is a block that nobody has written to.
struct alignas(8) BlockState {
  std::uint32_t claim = 0;       // orders the blocks of a stream, and tells a block taken back
  std::uint16_t used = 0;        // bytes of whole records
  std::uint16_t is_writing = 0;  // while this is set, the recorder must leave the block

  bool operator==(const BlockState&) const = default;
};

struct Block {
  static constexpr std::size_t kCapacity = kBlockSize - 16;

  std::atomic<BlockState> state;
  std::uint32_t stream;
  alignas(8) unsigned char records[kCapacity];
};

static_assert(sizeof(Block) == kBlockSize && sizeof(ArenaHeader) == 2 * kBlockSize);
static_assert(sizeof(Settings) == 2152 && offsetof(ArenaHeader, pause_switch) == 2160 &&
              offsetof(ArenaHeader, claimed) == 2308);
static_assert(std::atomic<BlockState>::is_always_lock_free);

// One process's view of the arena.
struct Arena {
  ArenaHeader* header = nullptr;
  std::uint32_t block_count = 0;

  static constexpr std::size_t size_for(std::uint32_t blocks) {
    return sizeof(ArenaHeader) + blocks * kBlockSize;
  }
  Block& block(std::uint32_t index) const { return reinterpret_cast<Block*>(header + 1)[index]; }
};

}  // namespace sonde::wire
