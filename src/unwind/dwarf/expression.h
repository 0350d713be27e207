#pragma once

#include "unwind/dwarf/entries.h"
#include "unwind/registers.h"

namespace sonde::unwind::dwarf {

// Evaluates the expression, led by its length, at `offset`. The stack starts with `*initial`
// unless that is null. Returns kStepped if `result` was set.
Outcome evaluate(const FrameSection& section, std::size_t offset, const Registers& registers,
                 const Memory& memory, const std::uint64_t* initial, std::uint64_t& result);

// Whether the expression is just *(register + displacement), as in a function that realigns its
// stack.
bool is_load_from_register(const FrameSection& section, std::size_t offset, unsigned number,
                           std::int64_t& displacement);

// Whether the expression is just the register's value.
bool is_register_value(const FrameSection& section, std::size_t offset, unsigned number);

}  // namespace sonde::unwind::dwarf
