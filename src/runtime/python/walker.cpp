#include "runtime/python/walker.h"

#include <algorithm>
#include <iterator>

namespace sonde::runtime::python {

std::size_t EvalFrames::expected_runs(const unwind::Trace& native) const {
  std::size_t runs = 0;
  for (const unwind::Frame frame : native.callers_in_any_order()) runs += holds(frame);
  if (runs > 0 || native.size() == 0) return runs;
  return native.from_root(0) == unwind::Frame::cut() || holds(native.from_root(native.size() - 1));
}

bool EvalFrames::is_eval(const Mixer& mixer, std::size_t index) {
  const unwind::Frame frame = mixer.frame(index);
  if (index + 1 == mixer.left() || frame.module() != start_.module()) return holds(frame);
  const unwind::Frame caller = mixer.frame(index + 1);
  if (std::ranges::find(callers_, caller) != std::end(callers_)) return true;
  if (!holds(frame)) return false;
  if (caller.module() == start_.module()) callers_[next_caller_++ % std::size(callers_)] = caller;
  return true;
}

bool Walker::add_frames(Mixer& mixer) {
  if (left_ == 0) return false;
  has_markers_ ? pair_by_address(mixer) : pair_by_count(mixer);
  return true;
}

// Counting would be wrong in some percent of all samples, since an eval frame exists before its
// Python frame is linked, and after it is unlinked.
void Walker::pair_by_address(Mixer& mixer) {
  while (left_ > 0) {
    std::size_t end = left_;
    while (end > 0 && !chain_.from_root(end - 1).is_outside_modules()) --end;
    mixer.take(count_callees(mixer, end > 0 ? chain_.from_root(end - 1).address() : 0));
    add(mixer, left_ - end);
    left_ -= end > 0;
  }
}

// How many of the native frames that are left lie below the run with this marker.
std::size_t Walker::count_callees(const Mixer& mixer, std::uint64_t marker) {
  constexpr std::uint64_t kSameStack = 256 * 1024;
  // Frames that are read from outside are younger than the walk, so the run may have begun since.
  if (mixer.left() == 0 || mixer.stack_pointer(0) - marker - 1 < kSameStack) return 0;
  const std::size_t owner = mixer.find_owner(marker);
  if (owner < mixer.left() || mixer.is_cut()) return owner;
  if (left_ < chain_.size()) return 0;
  // The innermost run has lost its marker, or that is on another stack.
  std::size_t index = 0;
  while (index + 1 < mixer.left() && !evals_.is_eval(mixer, index)) ++index;
  return index;
}

// Each frame has an eval frame of its own. In a whole walk only the innermost may lack its partner.
void Walker::pair_by_count(Mixer& mixer) {
  std::size_t evals = 0;
  for (std::size_t index = 0; index < mixer.left(); ++index) evals += evals_.is_eval(mixer, index);
  if (!mixer.is_cut() && left_ > evals) add(mixer, left_ - evals);  // they began after the walk
  std::size_t count = !mixer.is_cut() && evals == left_ + 1 ? 0 : 1;

  for (std::size_t index = 0; index < mixer.left() && left_ > 0; ++index) {
    if (!evals_.is_eval(mixer, index)) continue;
    mixer.take(index);
    add(mixer, count);
    count = 1;
    index = 0;
  }
  if (left_ == 0) return;
  mixer.take(mixer.is_cut() || mixer.left() == 0 ? mixer.left() : mixer.left() - 1);
  add(mixer, left_);
}

void Walker::add(Mixer& mixer, std::size_t count) {
  for (; count > 0; --count) mixer.add(chain_.from_root(--left_));
}

}  // namespace sonde::runtime::python
