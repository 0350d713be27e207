#include "perf/wine/call_paths.h"

#include <algorithm>

namespace sonde::perf::wine {
namespace {

bool differs(const unwind::Registers& constants, const Call& call, unsigned number) {
  return constants.knows(number) && constants[number] != call.registers[number];
}

bool agrees(const unwind::Registers& constants, const Call& call) {
  for (unsigned number = 0; number < unwind::kRegisterCount; ++number) {
    if (differs(constants, call, number)) return false;
  }
  return true;
}

// From the starts of both on, and for at most `most` frames.
template <typename Iterator>
Frames shared_start(Iterator one, Iterator other, std::size_t most,
                    const CallPaths::FunctionOf& function_of) {
  Frames shared;
  for (; shared.size() < most; ++one, ++other) {
    if (*one == unwind::Frame::omitted() ||
        (*one != *other && function_of(*one) != function_of(*other)))
      break;
    shared.push_back(*one == *other ? *one : function_of(*one));
  }
  return shared;
}

Frames shared_by(const Frames& one, const Frames& other, const CallPaths::FunctionOf& function_of) {
  const std::size_t most = std::min(one.size(), other.size());
  Frames inner = shared_start(one.begin(), other.begin(), most, function_of);
  if (inner.size() == std::max(one.size(), other.size())) return inner;
  const Frames outer = shared_start(one.rbegin(), other.rbegin(), most - inner.size(), function_of);
  inner.push_back(outer.empty() ? unwind::Frame::cut() : unwind::Frame::omitted());
  inner.insert(inner.end(), outer.rbegin(), outer.rend());
  return inner;
}

}  // namespace

const std::vector<CallPaths::Path>& CallPaths::paths_of(const Call& call) const {
  static const std::vector<Path> kNone;
  const auto found = by_place_.find({call.pc, call.stack_pointer});
  return found == by_place_.end() ? kNone : found->second;
}

bool CallPaths::has_seen(const Call& call, const Frames& frames) const {
  return std::ranges::count(paths_of(call), frames, &Path::frames) > 0;
}

void CallPaths::learn(const Call& call, const Frames& frames) {
  if (by_place_.size() == kMostPlaces) by_place_.clear();
  std::vector<Path>& paths = by_place_[{call.pc, call.stack_pointer}];
  if (!has_seen(call, frames)) paths.push_back({frames, call.registers});
  for (Path& path : paths) {
    path.absences = path.frames == frames ? 0 : path.absences + 1;
    for (unsigned number = 0; path.absences == 0 && number < unwind::kRegisterCount; ++number) {
      if (differs(path.constants, call, number)) path.constants.forget(number);
    }
  }
  std::erase_if(paths, [](const Path& path) { return path.absences == kMostAbsences; });
}

Frames CallPaths::recall(const Call& call, const FunctionOf& function_of) const {
  Frames frames;
  for (const Path& path : paths_of(call)) {
    if (agrees(path.constants, call))
      frames = frames.empty() ? path.frames : shared_by(frames, path.frames, function_of);
  }
  return frames;
}

}  // namespace sonde::perf::wine
