#include "collector/wine/dispatchers.h"

#include <span>
#include <string_view>

#include "collector/kernel.h"
#include "unwind/x86/isa.h"

namespace sonde::collector::wine {
namespace {

using namespace std::string_view_literals;
using unwind::kX86_64;
using unwind::dwarf::RegisterRule;
using unwind::dwarf::Row;
using unwind::dwarf::Site;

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

struct Saved {
  Register number;
  std::uint8_t offset;
};

// Wine's `struct syscall_frame` holds the Windows side's registers during a call to the Unix side.
// It lies on the Unix stack, right above the call. Each callback adds another below, and the TEB
// points to the lowest.
constexpr std::uint8_t kSavedPc = 0x70;
constexpr std::uint8_t kSavedStackPointer = 0x88;
constexpr std::uint8_t kPreviousFrame = 0xa0;
constexpr Saved kSyscallFrame[] = {{kRbx, 0x08}, {kRsi, 0x20},     {kRdi, 0x28},
                                   {kR12, 0x50}, {kR13, 0x58},     {kR14, 0x60},
                                   {kR15, 0x68}, {kRip, kSavedPc}, {kRsp, kSavedStackPointer},
                                   {kRbp, 0x98}};
constexpr int kMaxCallbacks = 1024;

// Both dispatchers begin `mov %gs:FIELD,%rcx; pop 0x70(%rcx)`, that of Unix calls after a move.
constexpr auto kUnixCallStart = "\x49\x89\xca"sv;
constexpr auto kLoadFrame = "\x65\x48\x8b\x0c\x25"sv;
constexpr auto kSavePc = "\x8f\x41\x70"sv;

// In Wine 8, a callback has this for its return address.
constexpr std::uint64_t kCallbackReturn = 0xdeadbabe;
constexpr std::uint32_t kFrameFieldOfWine8 = 0x328;

// In Wine 8, call_user_mode_callback and user_mode_callback_return begin so. They share a usual
// frame, but their unwind data has the wrong distance from the frame pointer.
constexpr auto kCallbackCallerStart =
    "\x48\x81\xec\xe8\0\0\0\x48\x89\xac\x24\xe0\0\0\0\x48\x8d\xac\x24\xe0\0\0\0"sv;
constexpr auto kCallbackReturnerStart = "\x4d\x8b\x91\x28\x03\0\0\x4d\x8b\x9a\xa0\0\0\0"sv;
constexpr std::int64_t kCallbackCallerCfa = 16;

// In Wine 8, KiUserExceptionDispatcher begins `mov 0x98(%rsp),%rcx`. Its stack pointer stays at the
// CONTEXT of the exception, but its unwind data holds only for the end.
constexpr auto kExceptionDispatcherStart = "\x48\x8b\x8c\x24\x98\0\0\0\x66\x8c\xc8"sv;
constexpr Saved kContext[] = {{kRbx, 0x90}, {kRsp, 0x98}, {kRbp, 0xa0}, {kRsi, 0xa8}, {kRdi, 0xb0},
                              {kR12, 0xd8}, {kR13, 0xe0}, {kR14, 0xe8}, {kR15, 0xf0}, {kRip, 0xf8}};

// Moves `address` past the code if it is there.
bool skip(Reader& reader, std::uint64_t& address, std::string_view code) {
  for (std::size_t i = 0; i < code.size(); ++i) {
    char byte = 0;
    if (!reader.read(address + i, byte) || byte != code[i]) return false;
  }
  address += code.size();
  return true;
}

Row row_from(std::uint64_t block, std::span<const Saved> layout, const Site& site, bool is_exact) {
  Row row;
  row.cfa = {.base = kRsp, .offset = static_cast<std::int64_t>(block - site.stack_pointer)};
  for (const Saved& saved : layout) {
    row.registers[saved.number] = {RegisterRule::kSavedAtOffset, saved.offset};
  }
  row.return_column = kRip;
  row.is_signal_frame = is_exact;
  return row;
}

// No register has this number.
void cut_stack(Row& row) { row.cfa = {.base = unwind::kRegisterCount}; }

// The lowest of a list of frames that `fits`. Zero if there is none, or it holds no sound values.
template <typename Fits>
std::uint64_t find_frame(Reader& reader, std::uint64_t frame, Fits fits) {
  for (int count = 0; count < kMaxCallbacks && frame != 0; ++count) {
    if (fits(frame)) {
      const std::uint64_t stack_pointer = reader.word_at(frame + kSavedStackPointer);
      std::uint64_t top = 0;
      const bool is_sound = reader.word_at(frame + kSavedPc) >= kSmallestPage &&
                            stack_pointer % sizeof top == 0 && reader.read(stack_pointer, top);
      return is_sound ? frame : 0;
    }
    frame = reader.word_at(frame + kPreviousFrame);
  }
  return 0;
}

// A callback runs on the Windows stack, below the call that caused it. The frames on the Unix stack
// between the two are left out.
void leave_callback(const Site& site, Reader& reader, Row& row) {
  const std::uint64_t lowest = reader.word_at(reader.teb() + kFrameFieldOfWine8);
  const std::uint64_t frame =
      find_frame(reader, reader.word_at(lowest + kPreviousFrame), [&](std::uint64_t candidate) {
        return reader.word_at(candidate + kSavedStackPointer) > site.stack_pointer;
      });
  if (frame == 0) return cut_stack(row);
  row = row_from(frame, kSyscallFrame, site, true);
}

}  // namespace

void correct_elf_row(std::uint64_t function, const Site& site, Reader& reader, Row& row) {
  if (skip(reader, function, kCallbackCallerStart) ||
      skip(reader, function, kCallbackReturnerStart)) {
    if (row.cfa.base != kRbp) return;
    row.cfa.offset = kCallbackCallerCfa;
    row.registers[kRbp] = {RegisterRule::kSavedAtOffset, -kCallbackCallerCfa};
    return;
  }
  const bool is_unix_call = skip(reader, function, kUnixCallStart);
  std::uint32_t field = 0;
  if (!skip(reader, function, kLoadFrame) || !reader.read(function, field)) return;
  function += sizeof field;
  if (!skip(reader, function, kSavePc)) return;

  // On its way out, the dispatcher puts the stack pointer at the saved pc.
  const std::uint64_t frame =
      find_frame(reader, reader.word_at(reader.teb() + field), [&](std::uint64_t candidate) {
        return candidate + kSavedPc - site.stack_pointer < kSmallestPage;
      });
  if (frame != 0) {
    // A system call may go on at any instruction, as NtContinue does.
    row = row_from(frame, kSyscallFrame, site, !is_unix_call);
  } else if (!site.is_interrupted) {
    cut_stack(row);
  }
  // Otherwise it is on the Windows stack, where its unwind data is right.
}

void correct_pe_row(std::uint64_t function, const Site& site, Reader& reader, Row& row) {
  if (skip(reader, function, kExceptionDispatcherStart)) {
    row = row_from(site.stack_pointer, kContext, site, true);
  } else if (row.cfa.base == kRsp && reader.word_at(site.stack_pointer + row.cfa.offset -
                                                    kX86_64.word_size) == kCallbackReturn) {
    leave_callback(site, reader, row);
  }
}

}  // namespace sonde::collector::wine
