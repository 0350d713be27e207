#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "unwind/frame.h"
#include "unwind/registers.h"

namespace sonde::perf::wine {

// The innermost first.
using Frames = std::vector<unwind::Frame>;

// A call from one stack to another, by the registers that Wine has saved for it.
struct Call {
  std::uint64_t pc = 0;
  std::uint64_t stack_pointer = 0;
  unwind::Registers registers{};

  bool is_at_place_of(const Call& other) const {
    return pc == other.pc && stack_pointer == other.stack_pointer;
  }
};

// The stacks that one thread's calls were seen to have. A sample holds a call's registers, but not
// its stack, and most calls are over before that can be read. So it gets the stack of the calls
// from the same place and depth, if it agrees with each register that they all had alike.
class CallPaths {
 public:
  // Gives the frame at the start of a frame's function.
  using FunctionOf = std::function<unwind::Frame(unwind::Frame)>;

  // A path is dropped once this many calls from its place have had another.
  static constexpr unsigned kMostAbsences = 32;
  static constexpr std::size_t kMostPlaces = 4096;

  bool has_seen(const Call& call, const Frames& frames) const;
  void learn(const Call& call, const Frames& frames);
  // Empty if no path fits. If several do, what they share: a function that calls from several of
  // its lines stands at its start, and between the functions at both ends frames are omitted.
  Frames recall(const Call& call, const FunctionOf& function_of) const;

 private:
  struct Path {
    Frames frames;
    unwind::Registers constants{};
    unsigned absences = 0;
  };

  const std::vector<Path>& paths_of(const Call& call) const;

  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<Path>> by_place_;
};

}  // namespace sonde::perf::wine
