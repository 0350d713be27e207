#pragma once

// V8's tables from machine code and bytecode to the source.

#include <cstdint>
#include <optional>

#include "runtime/reader.h"
#include "runtime/v8/layout.h"

namespace sonde::runtime::v8 {

// A character in a script, and the inlined call that it belongs to.
struct SourcePosition {
  std::uint64_t bits = 0;

  std::optional<std::uint32_t> character() const {
    const bool is_in_v8 = bits & 1;
    const std::uint32_t stored = bits >> 1 & ((1 << 30) - 1);
    return is_in_v8 || stored == 0 ? std::nullopt : std::optional(stored - 1);
  }
  // From 1, or 0 in the function that was compiled.
  std::uint32_t inlined_call() const { return bits >> 31 & 0xffff; }
};

// The position of the byte at `offset` in the code that the table is for.
SourcePosition find_position(const Layout& layout, Reader& reader, AddressRange table,
                             std::uint32_t offset);

// The table of baseline code has the length of each bytecode's machine code. None in the prologue.
std::optional<std::uint32_t> find_bytecode_offset(const Layout& layout, Reader& reader,
                                                  AddressRange table, std::uint64_t bytecodes,
                                                  std::uint32_t code_offset);

}  // namespace sonde::runtime::v8
