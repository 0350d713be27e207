#include "perf/wine/generated_code.h"

#include "perf/wine/live_words.h"
#include "unwind/pe/function_tables.h"

namespace sonde::perf::wine {
namespace {

std::uint64_t find_table_list(const SampledProcess& process, const unwind::Memory& memory) {
  const Region* ntdll = process.code.find(process.wine.ntdll);
  if (!ntdll || !ntdll->code.file || !ntdll->code.file->is_readable()) return 0;
  for (const char* name : unwind::pe::kTableAdders) {
    const binary::Function* adder = ntdll->code.file->binary->function_named(name);
    if (!adder) continue;
    const std::uint64_t start = ntdll->start + (adder->address - ntdll->link_address);
    if (const std::uint64_t list = unwind::pe::find_table_list(memory, start, adder->size))
      return list;
  }
  return 0;
}

}  // namespace

bool find_generated_row(Host& host, const SampledThread& thread, const unwind::dwarf::Site& site,
                        unwind::dwarf::Row& row) {
  ProcessState& state = thread.process->wine;
  if (state.ntdll == 0) return false;
  LiveWords words(host, thread.tid);
  if (!state.table_list) state.table_list = find_table_list(*thread.process, words.memory());
  return unwind::pe::find_registered_row(words.memory(), *state.table_list, site, row);
}

}  // namespace sonde::perf::wine
