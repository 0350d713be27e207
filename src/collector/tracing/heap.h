#pragma once

// What the replacements of malloc and of operator new share. With --heap-sample most calls end in
// the inline functions here.

#include <cstddef>
#include <cstdint>

#include "collector/tracing/sampled_blocks.h"

namespace sonde::collector::heap {

enum class Mode : std::uint8_t { kOff, kExact, kSampled };

// Written only at the start.
// NOLINTBEGIN(bugprone-dynamic-static-initializers): they are constant-initialised
[[gnu::visibility("hidden")]] extern Mode mode;
[[gnu::visibility("hidden")]] extern std::uint32_t sample_bytes;
[[gnu::visibility("hidden")]] extern SampledBlocks sampled_blocks;
// NOLINTEND(bugprone-dynamic-static-initializers)

// One allocating function may call another, as operator new calls malloc. These keep such a pair
// from counting twice, and none of them goes wrong if an exception leaves the outer function.
struct ThreadState {
  const void* last_block;     // that was recorded, if the thread has asked for none since
  const void* being_deleted;  // whose release operator delete has dealt with
  bool is_in_new;             // the next malloc is operator new's, which records the block itself
  std::uint64_t random;
};
[[gnu::tls_model("initial-exec"),
  gnu::visibility("hidden")]] extern constinit thread_local ThreadState thread_state;

std::uint64_t draw_seed();
void record_allocation(const void* block, std::size_t size);
// False if the recorder was not told.
bool record_release(const void* block);

// Call this before the real function. Sampling picks a block with the probability of its size over
// `sample_bytes`, which the recorder undoes.
inline bool picks(std::size_t size) {
  ThreadState& state = thread_state;
  state.last_block = nullptr;
  if (mode != Mode::kSampled) return mode == Mode::kExact;
  // Knuth's linear congruential generator, whose high bits are good.
  if (state.random == 0) [[unlikely]]
    state.random = draw_seed();
  state.random = state.random * 6364136223846793005U + 1442695040888963407U;
  return (state.random >> 32) * sample_bytes >> 32 < (size != 0 ? size : 1);
}

inline bool may_be_known(const void* block) {
  const bool is_candidate =
      mode == Mode::kSampled ? sampled_blocks.may_hold(block) : mode == Mode::kExact;
  return is_candidate && block && block != thread_state.being_deleted;
}

}  // namespace sonde::collector::heap
