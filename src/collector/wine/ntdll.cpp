#include "collector/wine/ntdll.h"

#include <sonde.h>

#include <algorithm>
#include <atomic>
#include <span>

#include "collector/control.h"
#include "collector/hooks/hook.h"
#include "collector/session.h"
#include "collector/tracing.h"
#include "collector/wine/dispatchers.h"
#include "collector/wine/pe_modules.h"
#include "collector/wine/reader.h"

namespace sonde::collector::wine {
namespace {

// IMAGE_EXPORT_DIRECTORY. Its addresses count from the image's base.
struct ExportDirectory {
  std::uint32_t unused[6];
  std::uint32_t name_count;
  std::uint32_t functions;
  std::uint32_t names;
  std::uint32_t function_of_name;
};

// 32-bit Windows aligns its stack less.
[[gnu::ms_abi, gnu::force_align_arg_pointer]] void obey_windows_request(int request,
                                                                        const char* name) {
  const ErrnoKept kept;
  obey_request(SONDE_PRCTL_OPTION, request, reinterpret_cast<long>(name));
}

// A Windows program cannot call prctl, so sonde.h looks here.
void offer_control(std::uintptr_t peb) {
  auto* words = reinterpret_cast<std::uintptr_t*>(peb + SONDE_PLACE_IN_PEB);
  if (words[0] != 0 || words[1] != 0) return;
  words[0] = SONDE_PRCTL_OPTION;
  words[1] = reinterpret_cast<std::uintptr_t>(obey_windows_request);
}

}  // namespace

std::uintptr_t Ntdll::find_export(std::string_view name) const {
  constexpr std::uint32_t kExportsField = by_width(0x88, 0x78);
  const auto word_at = [this](std::uint32_t offset) {
    return reinterpret_cast<const std::uint32_t*>(base_ + offset);
  };
  const std::uint32_t directory =
      *word_at(*word_at(unwind::pe::kHeaderOffsetField) + kExportsField);
  if (directory == 0) return 0;
  const auto& exports = *reinterpret_cast<const ExportDirectory*>(word_at(directory));
  const auto text_at = [this](std::uint32_t offset) {
    return std::string_view(reinterpret_cast<const char*>(base_ + offset));
  };
  const std::span names(word_at(exports.names), exports.name_count);
  const auto found = std::ranges::lower_bound(names, name, {}, text_at);
  if (found == names.end() || text_at(*found) != name) return 0;
  const auto* indices = reinterpret_cast<const std::uint16_t*>(base_ + exports.function_of_name);
  return base_ + word_at(exports.functions)[indices[found - names.begin()]];
}

std::size_t Ntdll::size_of(std::uintptr_t function) const {
  // In Wine 8 the stubs of system calls have no entry, and in 32-bit Windows no function has.
  constexpr std::size_t kStubSize = 32;
  if (wire::kOwnAbi == wire::Abi::kI386) return kStubSize;
  Reader reader;
  unwind::pe::FunctionEntry entry;
  const auto search =
      unwind::pe::MappedImage(reader.memory(), base_, size_).find_function(function - base_, entry);
  return search == unwind::pe::MappedImage::Search::kFound ? entry.end - entry.begin : kStubSize;
}

void watch_for_ntdll() {
  static constinit std::atomic<bool> was_found = false;
  if (was_found.load(std::memory_order_relaxed) || !is_recording()) return;
  Reader reader;
  const unwind::Code code = find_pe_module_named(u"ntdll.dll", reader);
  if (code.size == 0 || was_found.exchange(true)) return;
  const Ntdll ntdll(code.start, code.size);
  offer_control(reader.peb());
  study_ntdll(ntdll);
  start_windows_unload_hooks(ntdll);
  start_windows_heap_hooks(ntdll);
  start_windows_wait_hooks(ntdll);
}

}  // namespace sonde::collector::wine
