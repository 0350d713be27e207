#pragma once

// What the dispatchers of 32-bit and 64-bit Wine have in common. Safe in a signal handler.

#include <cstdint>
#include <span>
#include <string_view>

#include "collector/wine/reader.h"
#include "unwind/dwarf/row.h"
#include "unwind/pe/wine_frames.h"

namespace sonde::collector::wine {

using unwind::pe::cut_stack;
using unwind::pe::Saved;
using unwind::pe::SyscallFrame;

// The frame of the dispatcher that is at `site`. `field` is the one in the TEB. Zero if there is
// none, or it holds no sound values.
std::uint64_t find_frame_above(const SyscallFrame& layout, const unwind::dwarf::Site& site,
                               std::uint32_t field, Reader& reader);
// A callback runs on the Windows stack, below the call that caused it. The frames on the Unix
// stack between the two are left out.
void leave_callback(const SyscallFrame& layout, const unwind::dwarf::Site& site, Reader& reader,
                    unwind::dwarf::Row& row);

// Moves `address` past the code if it is there.
bool skip(Reader& reader, std::uint64_t& address, std::string_view code);

unwind::dwarf::Row row_from(std::uint64_t block, std::span<const Saved> layout,
                            const unwind::dwarf::Site& site, bool is_exact);

}  // namespace sonde::collector::wine
