#pragma once

#include "unwind/dwarf/row.h"
#include "unwind/rule.h"

namespace sonde::unwind::dwarf {

// Turns a frame's registers into its caller's. They are unchanged unless it returns kStepped.
Outcome step(const Isa& isa, const Row& row, const Memory& memory, Registers& registers);

// The compact rule that moves pc, stack pointer and frame pointer as step() would.
Rule compact(const Isa& isa, const Row& row);

}  // namespace sonde::unwind::dwarf
