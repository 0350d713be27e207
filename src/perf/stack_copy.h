#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

#include "perf/code_finder.h"

namespace sonde::perf {

// A thread at the moment of a sample, as the target of a walk: the copy of its stack, and its code.
class StackCopy {
 public:
  StackCopy(const Sample& sample, SampledThread& thread, CodeFinder& finder)
      : sample_(sample), thread_(thread), finder_(finder) {}

  bool read(std::uint64_t address, std::uint64_t& word) {
    const std::uint64_t offset = address - sample_.stack_pointer();
    const std::size_t size = sample_.isa->word_size;
    if (offset >= sample_.stack.size() || sample_.stack.size() - offset < size) [[unlikely]] {
      return read_outside_copy(address, word);
    }
    word = 0;
    std::memcpy(&word, sample_.stack.data() + offset, size);
    return true;
  }

  bool find_code(std::uint64_t address, unwind::Code& code);
  bool find_row(const unwind::dwarf::Site& site, unwind::dwarf::Row& row);
  bool find_generated_row(const unwind::dwarf::Site& site, unwind::dwarf::Row& row) const;
  bool is_root(std::uint64_t pc, std::uint64_t stack_pointer) const;
  void distrust() {}
  std::optional<unwind::Outcome> cross(const unwind::Crossing& crossing);
  std::optional<unwind::Outcome> cross_bare_code(const unwind::Crossing& crossing) {
    return cross(crossing);
  }

  // What the latest find_code() found; null if it failed.
  const Region* region() const { return region_; }
  // Whether a larger copy would have taken the walk further.
  bool outgrew_copy() const { return outgrew_copy_; }
  // The switch of Wine's that the walk ended at, if any.
  const std::optional<wine::Exit>& wine_exit() const { return wine_exit_; }

 private:
  bool read_outside_copy(std::uint64_t address, std::uint64_t& word);

  const Sample& sample_;
  SampledThread& thread_;
  CodeFinder& finder_;
  const Region* region_ = nullptr;
  bool outgrew_copy_ = false;
  std::optional<wine::Exit> wine_exit_;
};

}  // namespace sonde::perf
