#pragma once

#include <cstdint>

#include "collector/own_process.h"
#include "collector/wine/dispatchers.h"
#include "collector/wine/reader.h"
#include "collector/wine/recent_pe_modules.h"

namespace sonde::collector::wine {

// This process as the target of one walk, when it has PE modules beside its ELF ones. It is safe in
// a signal handler.
class WindowsProcess {
 public:
  WindowsProcess(RecentPeModules& recent_pe, wire::Stream& stream, const StackBounds& stack,
                 std::uintptr_t stack_pointer, RecentModules* recent = nullptr)
      : elf_(stream, stack, stack_pointer, recent), stream_(stream), recent_pe_(&recent_pe) {}
  WindowsProcess(wire::Stream& stream, const StackBounds& stack, std::uintptr_t stack_pointer)
      : elf_(stream, stack, stack_pointer), stream_(stream) {}

  bool read(std::uint64_t address, std::uint64_t& word) { return elf_.read(address, word); }
  bool find_code(std::uint64_t address, unwind::Code& code);
  bool find_row(const unwind::dwarf::Site& site, unwind::dwarf::Row& row);
  bool find_generated_row(const unwind::dwarf::Site& site, unwind::dwarf::Row& row) {
    return wine::find_generated_row(site, reader_, row);
  }
  bool is_root(std::uint64_t pc, std::uint64_t stack_pointer) const {
    return elf_.is_root(pc, stack_pointer);
  }
  void distrust() { elf_.distrust(); }

  bool found_arena_full() const { return found_arena_full_ || elf_.found_arena_full(); }

 private:
  OwnProcess elf_;
  wire::Stream& stream_;
  RecentPeModules* recent_pe_ = nullptr;
  Reader reader_;
  unwind::Code pe_module_;  // empty if the module that was found last is an ELF file
  bool found_arena_full_ = false;
};

}  // namespace sonde::collector::wine
