#pragma once

// The unwind data that a 64-bit Windows program has registered with Wine for its generated code.

#include <cstddef>
#include <cstdint>

#include "unwind/dwarf/row.h"

namespace sonde::unwind::pe {

// One of these functions of ntdll.dll adds to the list of tables, and the other calls it.
inline constexpr const char* kTableAdders[] = {"RtlAddFunctionTable",
                                               "RtlAddGrowableFunctionTable"};

// The head of the list, which has no symbol; 0 unless this function names it.
std::uint64_t find_table_list(const Memory& memory, std::uint64_t function, std::size_t size);

bool find_registered_row(const Memory& memory, std::uint64_t list, const dwarf::Site& site,
                         dwarf::Row& row);

}  // namespace sonde::unwind::pe
