#include "collector/calls/mcount.h"
#include "unwind/aarch64/isa.h"

// mcount.S jumps here.
extern "C" void sonde_count_arc(std::uintptr_t caller, std::uintptr_t callee) {
  caller = sonde::unwind::aarch64::strip_signature(caller);
  if (auto* table = sonde_arcs) {
    const auto& arc = table->find(caller, callee);
    if (arc.callee != 0 &&
        arc.generation == sonde_code_generation.load(std::memory_order_relaxed)) {
      ++*arc.counter;
      return;
    }
  }
  sonde_count_new_arc(caller, callee);
}
