#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace sonde::collector {

// Decides when a sample repeats an earlier stack, so that deep or slow walks take only a small part
// of the time. Two rules keep that from favouring any stack:
//
// - A stack stands only for samples of its own group. So each group gets its exact time, and
//   shallow code is never touched.
// - How long a stack is repeated depends on the walks before it, and not on itself. So within a
//   group each sample is equally likely to stand for others.
//
// Safe in a signal handler. It must start in zeroed memory.
template <typename Stack>
class WalkThrottle {
 public:
  struct Walk {
    std::uint64_t frames;
    std::uint64_t time_ns;
    bool was_slow;  // so that it held up other samples
  };

  class Group {
   public:
    // The stack to repeat for a sample that stands for this much time. Null if it must be walked.
    const Stack* repeat(std::uint64_t time_ns) {
      if (rest_ns_ < time_ns) return nullptr;
      rest_ns_ -= time_ns;
      return &stack_;
    }

    void note_walk(const Stack& stack, const Walk& walk) {
      stack_ = stack;
      // The signals that queued up during a slow walk belong to this very stack.
      rest_ns_ = usual_rest_ns_ + (walk.was_slow ? walk.time_ns : 0);
      std::uint64_t earned_ns = walk.was_slow ? kRestPerSlowWalk * walk.time_ns : 0;
      if (walk.frames > kDeepStack) earned_ns = kRestPerDeepWalk * walk.time_ns;
      usual_rest_ns_ = (usual_rest_ns_ * (kMemory - 1) + earned_ns) / kMemory;
    }

   private:
    static constexpr std::uint64_t kDeepStack = 512;
    // As multiples of the walk's time. A shallow walk is slow mostly when it meets new code.
    static constexpr std::uint64_t kRestPerDeepWalk = 20;
    static constexpr std::uint64_t kRestPerSlowWalk = 4;
    // The usual rest is an average over about this many walks.
    static constexpr std::uint64_t kMemory = 8;

    Stack stack_;
    std::uint64_t rest_ns_;
    std::uint64_t usual_rest_ns_;
  };

  // Groups go by what is known without a walk. `stack_bytes` is 0 on a stack of unknown extent.
  Group& group_of(std::uint64_t stack_bytes, bool is_system_time) {
    const unsigned size = std::bit_width(stack_bytes / kShallowBytes);
    return groups_[std::min(size, kSizes - 1)][is_system_time];
  }

 private:
  static constexpr std::uint64_t kShallowBytes = 32 * 1024;
  static constexpr unsigned kSizes = 10;

  Group groups_[kSizes][2];
};

}  // namespace sonde::collector
