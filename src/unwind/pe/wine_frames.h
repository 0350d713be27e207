#pragma once

// How Wine saves the registers of the Windows side, for walks inside and outside the process.

#include <cstdint>
#include <span>
#include <string_view>

#include "unwind/dwarf/row.h"
#include "unwind/isa.h"

namespace sonde::unwind::pe {

// A register by its DWARF number, and its place in a block of memory.
struct Saved {
  std::uint8_t number;
  std::uint8_t offset;
};

// The row of a frame whose caller's registers lie in a block, `distance` above its stack pointer.
// With `is_exact` the saved pc is no return address.
inline dwarf::Row row_of_block(const Isa& isa, std::int64_t distance, std::span<const Saved> layout,
                               bool is_exact) {
  dwarf::Row row;
  row.cfa = {.base = isa.stack_pointer, .offset = distance};
  for (const Saved& saved : layout) {
    row.registers[saved.number] = {dwarf::RegisterRule::kSavedAtOffset, saved.offset};
  }
  row.return_column = isa.program_counter;
  row.is_signal_frame = is_exact;
  return row;
}

// No register has this number.
inline void cut_stack(dwarf::Row& row) { row.cfa = {.base = kRegisterCount}; }

// Wine's `struct syscall_frame` holds the Windows side's registers during a call to the Unix side.
// It lies on the Unix stack, right above the call. Each callback adds another below, and the TEB
// points to the lowest.
struct SyscallFrame {
  std::span<const Saved> registers;
  std::uint8_t pc;
  std::uint8_t stack_pointer;
  std::uint8_t previous;
  std::uint32_t field_in_teb;  // in Wine 8; a dispatcher's code has that of its own version
};

// In Wine 8, a callback has this for its return address.
inline constexpr std::uint64_t kCallbackReturn = 0xdeadbabe;

// Of 64-bit Wine.
namespace wide {

enum Register : std::uint8_t {
  kRbx = 3,
  kRsi,
  kRdi,
  kRbp,
  kRsp,
  kR12 = 12,
  kR13,
  kR14,
  kR15,
  kRip
};

inline constexpr Saved kSyscallRegisters[] = {
    {kRbx, 0x08}, {kRsi, 0x20}, {kRdi, 0x28}, {kR12, 0x50}, {kR13, 0x58},
    {kR14, 0x60}, {kR15, 0x68}, {kRip, 0x70}, {kRsp, 0x88}, {kRbp, 0x98}};
inline constexpr SyscallFrame kSyscallFrame = {kSyscallRegisters, 0x70, 0x88, 0xa0, 0x328};
inline constexpr Saved kContext[] = {{kRbx, 0x90}, {kRsp, 0x98}, {kRbp, 0xa0}, {kRsi, 0xa8},
                                     {kRdi, 0xb0}, {kR12, 0xd8}, {kR13, 0xe0}, {kR14, 0xe8},
                                     {kR15, 0xf0}, {kRip, 0xf8}};

// Both dispatchers begin `mov %gs:FIELD,%rcx; pop 0x70(%rcx)`, that of Unix calls after a move.
inline constexpr std::string_view kUnixCallStart = "\x49\x89\xca";
inline constexpr std::string_view kLoadFrame = "\x65\x48\x8b\x0c\x25";
inline constexpr std::string_view kSavePc = "\x8f\x41\x70";

// In Wine 8, KiUserExceptionDispatcher begins `mov 0x98(%rsp),%rcx`. Its stack pointer stays at the
// CONTEXT of the exception, but its unwind data holds only for the end.
inline constexpr std::string_view kExceptionDispatcherStart = {
    "\x48\x8b\x8c\x24\x98\0\0\0\x66\x8c\xc8", 11};

}  // namespace wide

// Of 32-bit Wine.
namespace narrow {

enum Register : std::uint8_t { kEbx = 3, kEsp, kEbp, kEsi, kEdi, kEip };

inline constexpr Saved kSyscallRegisters[] = {{kEip, 0x08}, {kEsp, 0x0c}, {kEbx, 0x20},
                                              {kEdi, 0x2c}, {kEsi, 0x30}, {kEbp, 0x34}};
inline constexpr SyscallFrame kSyscallFrame = {kSyscallRegisters, 0x08, 0x0c, 0x3c, 0x1f8};
inline constexpr Saved kContext[] = {{kEdi, 0x9c}, {kEsi, 0xa0}, {kEbx, 0xa4},
                                     {kEbp, 0xb4}, {kEip, 0xb8}, {kEsp, 0xc4}};

// Both dispatchers begin `mov %fs:0x1f8,%ecx; movw $0,2(%ecx); pop 8(%ecx)`.
inline constexpr std::string_view kDispatcherStart = {
    "\x64\x8b\x0d\xf8\x01\0\0\x66\xc7\x41\x02\0\0\x8f\x41\x08", 16};

// KiUserExceptionDispatcher has no unwind data. It calls one function, and the second argument
// points to the CONTEXT of the exception.
inline constexpr std::uint64_t kExceptionDispatcherSize = 16;

}  // namespace narrow
}  // namespace sonde::unwind::pe
