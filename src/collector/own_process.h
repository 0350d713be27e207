#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include "collector/machine.h"
#include "collector/modules.h"
#include "collector/safe_read.h"
#include "collector/unloading.h"
#include "unwind/dwarf/row.h"

namespace sonde::collector {

// Addresses that are certainly a thread's stack, and so are mapped above its stack pointer.
struct StackBounds {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
  std::uintptr_t pthread = 0;  // whose stack it is, since a signal handler may not ask libc
  // The stack pointer of libc's function that runs the thread, or 0. It never returns, so without
  // unwind data nothing else tells that it is the outermost.
  std::uintptr_t root_frame = 0;

  bool holds_word(std::uintptr_t address) const {
    return address >= low && address < high && high - address >= sizeof(machine::Word);
  }
};

// Notes the outermost frames that have no unwind data to say so.
void find_stack_roots(char** arguments);
// Likewise for the place that calls a thread's first function, in a libc without unwind data.
void note_thread_root(const void* return_address);

// This process as the target of one walk. It is safe in a signal handler.
class OwnProcess {
 public:
  OwnProcess(wire::Stream& stream, const StackBounds& stack, std::uintptr_t stack_pointer,
             RecentModules* recent = nullptr)
      : stream_(stream), recent_(recent), stack_(stack) {
    if (!stack.holds_word(stack_pointer)) return;
    safe_start_ = stack_pointer;
    safe_size_ = stack.high - sizeof(machine::Word) - stack_pointer + 1;
  }

  bool read(std::uint64_t address, std::uint64_t& word) {
    const auto at = static_cast<std::uintptr_t>(address);
    if (at - safe_start_ >= safe_size_) [[unlikely]] {
      const std::optional<std::uint64_t> value = read_carefully(at);
      if (value) word = *value;
      return value.has_value();
    }
    word = read_unchecked(at);
    return true;
  }

  std::uint64_t readable_end(std::uint64_t address) const {
    const bool is_safe = address - safe_start_ < safe_size_;
    return is_safe ? std::uint64_t{safe_start_} + safe_size_ - 1 + sizeof(machine::Word) : 0;
  }

  static std::uint64_t read_unchecked(std::uint64_t address) {
    std::make_unsigned_t<machine::Word> value = 0;
    __builtin_memcpy(&value, reinterpret_cast<const void*>(static_cast<std::uintptr_t>(address)),
                     sizeof value);
    return value;
  }

  bool find_code(std::uint64_t address, unwind::Code& code) {
    if (is_guessing_ && !find_permanent(address) && !libraries_.take()) return false;
    const Lookup lookup = find_module(address, stream_, module_, recent_);
    found_arena_full_ |= lookup == Lookup::kArenaFull;
    code = module_.code;
    return lookup == Lookup::kFound;
  }

  bool find_row(std::uint64_t address, unwind::dwarf::Row& row) const;
  bool is_root(std::uint64_t pc, std::uint64_t stack_pointer) const;

  // A program may have put guard pages into its stack, which only a guess would hit. From here on,
  // each page is checked as the walk comes to it.
  void distrust() {
    if (!std::exchange(is_guessing_, true)) safe_size_ = 0;
  }

  // If so, the walk names a module that the recorder has not heard of.
  bool found_arena_full() const { return found_arena_full_; }

 private:
  std::optional<std::uint64_t> read_carefully(std::uintptr_t address);

  wire::Stream& stream_;
  RecentModules* recent_;
  StackBounds stack_;
  LoadedModule module_;
  // A word that starts in this range can be read.
  std::uintptr_t safe_start_ = 0;
  std::uintptr_t safe_size_ = 0;
  bool found_arena_full_ = false;
  bool is_guessing_ = false;
  LibraryHold libraries_;
  PageReader other_memory_;
};

}  // namespace sonde::collector
