#include "perf/wine/saved_calls.h"

#include <algorithm>

#include "base/bytes.h"
#include "unwind/x86/isa.h"

namespace sonde::perf::wine {
namespace {

std::optional<Call> parse_call(const unwind::Isa& isa, std::span<const unwind::pe::Saved> layout,
                               std::string_view block) {
  if (block.size() < kBlockSize) return std::nullopt;
  Call call;
  for (const unwind::pe::Saved& saved : layout)
    call.registers.set(saved.number, read_unsigned(block.substr(saved.offset, isa.word_size)));
  call.pc = call.registers[isa.program_counter];
  call.stack_pointer = call.registers[isa.stack_pointer];
  if (call.stack_pointer == 0 || call.stack_pointer % isa.word_size != 0) return std::nullopt;
  return call;
}

}  // namespace

std::string_view Excerpt::from(std::uint64_t address) const {
  return bytes.substr(std::min<std::uint64_t>(address - start, bytes.size()));
}

std::uint64_t Excerpt::word_at(std::uint64_t address) const {
  return read_unsigned(from(address).substr(0, isa.word_size));
}

const unwind::pe::SyscallFrame& frame_layout(const unwind::Isa& isa) {
  return &isa == &unwind::kI386 ? unwind::pe::narrow::kSyscallFrame
                                : unwind::pe::wide::kSyscallFrame;
}

std::optional<Call> parse_syscall_frame(const unwind::Isa& isa, std::string_view block) {
  return parse_call(isa, frame_layout(isa).registers, block);
}

std::optional<Call> parse_narrow_context(std::string_view block) {
  return parse_call(unwind::kI386, unwind::pe::narrow::kContext, block);
}

}  // namespace sonde::perf::wine
