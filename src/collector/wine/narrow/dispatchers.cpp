#include "collector/wine/dispatchers.h"

#include <string_view>

#include "collector/wine/narrow/eh_frame.h"
#include "collector/wine/saved_frames.h"

namespace sonde::collector::wine {
namespace {

using namespace std::string_view_literals;
using namespace unwind::pe::narrow;
using unwind::dwarf::Row;
using unwind::dwarf::Site;

// The dispatcher of Unix calls goes on `lea 16(%esp),%edx`, and so saves a stack pointer without
// the call's arguments.
constexpr auto kDropArguments = "\x8d\x54\x24\x10"sv;
constexpr std::int64_t kArgumentBytes = 16;
// signal_start_thread begins so. It is not exported, and wipes the stack with its own caller.
constexpr auto kStackWiperStart = "\x8b\x74\x24\x04\x8d\x7e\xf4\x81\xe7\x00\xf0\xff\xff"sv;

std::uint64_t callback_dispatcher;
// It starts each thread, and has a made-up return address.
std::uint64_t thread_starter;
std::uint64_t exception_dispatcher;

}  // namespace

void study_ntdll(const Ntdll& ntdll) {
  callback_dispatcher = ntdll.find_export("KiUserCallbackDispatcher");
  thread_starter = ntdll.find_export("LdrInitializeThunk");
  exception_dispatcher = ntdll.find_export("KiUserExceptionDispatcher");
}

void correct_elf_row(std::uint64_t function, const Site& site, Reader& reader, Row& row) {
  if (!skip(reader, function, kDispatcherStart)) return;
  const bool is_unix_call = skip(reader, function, kDropArguments);
  const std::uint64_t frame =
      find_frame_above(kSyscallFrame, site, kSyscallFrame.field_in_teb, reader);
  if (frame == 0) {
    // If it is on the Windows stack, its unwind data is right.
    if (!site.is_interrupted) cut_stack(row);
    return;
  }
  row = row_from(frame, kSyscallRegisters, site, !is_unix_call);
  if (!is_unix_call) return;
  const std::uint64_t stack_pointer = reader.word_at(frame + kSyscallFrame.stack_pointer);
  row.registers[kEsp] = {unwind::dwarf::RegisterRule::kIsOffset,
                         static_cast<std::int64_t>(stack_pointer - frame) - kArgumentBytes};
}

bool find_pe_row(const unwind::Code& module, const Site& site, Reader& reader, Row& row) {
  if (site.pc - exception_dispatcher < kExceptionDispatcherSize) {
    row = row_from(reader.word_at(site.stack_pointer + sizeof(void*)), kContext, site, true);
    return true;
  }
  if (!find_row_in_eh_frame(module, site.pc, reader, row)) return false;
  // Until ntdll.dll has been studied no other module runs, and the walker keeps what it learns now.
  if (thread_starter == 0) study_ntdll({static_cast<std::uintptr_t>(module.start), module.size});
  std::uint64_t function = row.function;
  if (function == thread_starter || skip(reader, function, kStackWiperStart))
    row.registers[row.return_column] = {unwind::dwarf::RegisterRule::kUndefined};
  if (row.function == callback_dispatcher) leave_callback(kSyscallFrame, site, reader, row);
  return true;
}

// 32-bit Windows has no tables of functions.
bool find_generated_row(const Site& /*site*/, Reader& /*reader*/, Row& /*row*/) { return false; }

}  // namespace sonde::collector::wine
