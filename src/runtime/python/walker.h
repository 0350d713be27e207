#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/mixer.h"
#include "runtime/python/interpreter.h"

namespace sonde::runtime::python {

// Tells the native frames of the eval loop. It is for one thread at a time.
class EvalFrames {
 public:
  void set_code(unwind::Frame start, std::uint64_t size) {
    start_ = start;
    size_ = size;
  }

  // How many calls of the loop a walk shows, but for the innermost frame: that may be about to link
  // its first Python frame. A walk that was cut may hide one.
  std::size_t expected_runs(const unwind::Trace& native) const;

  bool is_eval(const Mixer& mixer, std::size_t index);
  // Its answers may differ once this has changed.
  std::size_t callers_learnt() const { return next_caller_; }

 private:
  bool holds(unwind::Frame frame) const { return frame.bits() - start_.bits() < size_; }

  unwind::Frame start_{};
  std::uint64_t size_ = 0;
  // The compiler moves the loop's rare paths out of its symbol. Such a frame is known by its
  // caller.
  unwind::Frame callers_[8] = {};
  std::size_t next_caller_ = 0;
};

// Puts the frames that read_chain() gave below the native frames that run them.
class Walker {
 public:
  Walker(const Interpreter& python, const unwind::Trace& chain, EvalFrames& evals)
      : chain_(chain),
        has_markers_(python.layout.frame_owner != 0),
        evals_(evals),
        left_(chain.size()) {}

  bool add_frames(Mixer& mixer);

 private:
  void pair_by_address(Mixer& mixer);
  std::size_t count_callees(const Mixer& mixer, std::uint64_t marker);
  void pair_by_count(Mixer& mixer);
  void add(Mixer& mixer, std::size_t count);

  const unwind::Trace& chain_;
  const bool has_markers_;
  EvalFrames& evals_;
  std::size_t left_;  // of the chain, counted from its root
};

}  // namespace sonde::runtime::python
