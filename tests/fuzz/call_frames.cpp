// Any bytes as .eh_frame_hdr, .eh_frame and .debug_frame. A compact rule must also agree with the
// interpreter on the caller's stack pointer.

#include <cstdlib>
#include <initializer_list>

#include "unwind/aarch64/isa.h"
#include "unwind/dwarf/step.h"
#include "unwind/x86/isa.h"

namespace {

using namespace sonde::unwind;

constexpr std::uint64_t kStack = 0x70000000;

bool read_word(void* /*context*/, std::uint64_t address, std::uint64_t& word) {
  word = kStack + address * 8 % 4096;
  return address % 64 != 1;
}

void step_through(const Isa& isa, const dwarf::FrameSection& section, const dwarf::Fde& fde) {
  for (const std::uint64_t pc : {fde.start, fde.start + fde.size / 2, fde.start + fde.size - 1}) {
    dwarf::Row row;
    if (!compute_row(section, fde, pc, row)) continue;
    Registers registers;
    for (unsigned number = 0; number < kRegisterCount; ++number) {
      if (number != 2) registers.set(number, kStack);
    }
    const Rule rule = compact(isa, row);
    const Outcome outcome = step(isa, row, {read_word, nullptr}, registers);
    if ((rule.kind() == Rule::kRoot) != (outcome == Outcome::kRoot)) std::abort();
    if (outcome == Outcome::kStepped && rule.kind() <= Rule::kFromFramePointer &&
        registers[isa.stack_pointer] != kStack + rule.offset(isa) + rule.gap(isa)) {
      std::abort();
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const Isa& isa = data[0] & 4 ? kAArch64 : data[0] & 1 ? kI386 : kX86_64;
  const dwarf::FrameSection section = {
      {data + 1, size - 1, 0x1000}, isa.word_size, (data[0] & 2) != 0};
  dwarf::Fde fde;
  if (search_fde(section, section.address, 0x1100, fde)) step_through(isa, section, fde);
  std::size_t offset = 0;
  do {
    if (read_fde(section, offset, fde)) step_through(isa, section, fde);
  } while (skip_entry(section, offset));

  // The same bytes as bare instructions, which mutation reaches without a valid entry around them.
  step_through(isa, section,
               {.size = 64,
                .code_alignment = 1,
                .data_alignment = -isa.word_size,
                .return_column = isa.has_link_register() ? isa.link_register : isa.program_counter,
                .own = {0, section.size}});
  return 0;
}
