#include "collector/wine/dispatchers.h"

#include <string_view>

#include "collector/wine/saved_frames.h"
#include "unwind/pe/function_tables.h"
#include "unwind/pe/row.h"
#include "unwind/x86/isa.h"

namespace sonde::collector::wine {
namespace {

using namespace std::string_view_literals;
using namespace unwind::pe::wide;
using unwind::kX86_64;
using unwind::dwarf::RegisterRule;
using unwind::dwarf::Row;
using unwind::dwarf::Site;

// In Wine 8, call_user_mode_callback and user_mode_callback_return begin so. They share a usual
// frame, but their unwind data has the wrong distance from the frame pointer.
constexpr auto kCallbackCallerStart =
    "\x48\x81\xec\xe8\0\0\0\x48\x89\xac\x24\xe0\0\0\0\x48\x8d\xac\x24\xe0\0\0\0"sv;
constexpr auto kCallbackReturnerStart = "\x4d\x8b\x91\x28\x03\0\0\x4d\x8b\x9a\xa0\0\0\0"sv;
constexpr std::int64_t kCallbackCallerCfa = 16;

std::uint64_t table_list;

}  // namespace

void study_ntdll(const Ntdll& ntdll) {
  Reader reader;
  for (const char* name : unwind::pe::kTableAdders) {
    const std::uintptr_t function = ntdll.find_export(name);
    if (table_list == 0 && function != 0)
      table_list = unwind::pe::find_table_list(reader.memory(), function, ntdll.size_of(function));
  }
}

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

  const std::uint64_t frame = find_frame_above(kSyscallFrame, site, field, reader);
  if (frame != 0) {
    // A system call may go on at any instruction, as NtContinue does.
    row = row_from(frame, kSyscallRegisters, site, !is_unix_call);
  } else if (!site.is_interrupted) {
    cut_stack(row);
  }
  // Otherwise it is on the Windows stack, where its unwind data is right.
}

bool find_pe_row(const unwind::Code& module, const Site& site, Reader& reader, Row& row) {
  const unwind::pe::MappedImage image(reader.memory(), module.start, module.size);
  if (!compute_row(image, site.pc - module.start, site.is_interrupted, row)) return false;
  std::uint64_t function = row.function;
  if (function == 0) return true;
  if (skip(reader, function, kExceptionDispatcherStart)) {
    row = row_from(site.stack_pointer, kContext, site, true);
  } else if (row.cfa.base == kRsp &&
             reader.word_at(site.stack_pointer + row.cfa.offset - kX86_64.word_size) ==
                 unwind::pe::kCallbackReturn) {
    leave_callback(kSyscallFrame, site, reader, row);
  }
  return true;
}

bool find_generated_row(const Site& site, Reader& reader, Row& row) {
  return unwind::pe::find_registered_row(reader.memory(), table_list, site, row);
}

}  // namespace sonde::collector::wine
