#pragma once

// Where one version of V8 keeps what a walk needs. Node exports most of it, as `v8dbg_` symbols.

#include <cstdint>

#include "runtime/exports.h"

namespace sonde::runtime::v8 {

inline constexpr std::uint64_t kWord = 8;

// In bytes from the start of an object, unless they are called an index.
struct Offsets {
  std::uint8_t function_shared;
  std::uint8_t shared_scope;
  std::uint8_t shared_script;
  bool has_start_before_locals;  // in a scope
  std::uint8_t bytecode_positions;
  std::uint8_t bytecode_start;
  std::uint8_t instructions_start;  // in the object that holds them
  bool has_separate_code;           // if not, that object is the Code itself
  std::uint8_t code_metadata;       // what deoptimisation needs, or the bytecode of baseline code
  std::uint8_t code_positions;
  std::uint8_t code_start;  // of a separate Code: the address of its instructions
  std::uint8_t code_flags;
  std::uint8_t code_size;
  std::uint8_t literals_index;  // this and the next are in the metadata
  std::uint8_t shared_index;    // the table of inlined calls follows it
  bool is_shared_wrapped;
};

// The numbers by which a map tells what its objects are.
struct Types {
  std::uint16_t shared;
  std::uint16_t scope;
  std::uint16_t script;
  std::uint16_t debug_info;
  std::uint16_t bytecode;
  std::uint16_t interpreter_data;
  std::uint16_t code;
  std::uint16_t oddball;  // such as undefined
};

struct Layout {
  static constexpr unsigned kOperandScales = 3;

  std::uint16_t major = 0;  // both are 0 if they are not known
  std::uint16_t minor = 0;
  bool is_supported = false;  // if not, the rest means nothing
  Offsets offsets{};
  Types types{};
  std::uint8_t baseline_kind = 0;       // optimised code has higher ones
  std::uint8_t position_flag_bits = 0;  // below each step in a table of source positions
  std::uint8_t webassembly_marker = 0;  // in place of a frame's context
  std::uint8_t bytecode_sizes[kOperandScales][256] = {};  // 0 for a byte that is no bytecode

  bool knows_bytecode_sizes() const { return bytecode_sizes[0][0] != 0; }
};

bool holds_v8(const Exports& exports);
void read_layout(const Exports& exports, Memory& memory, Layout& layout);

}  // namespace sonde::runtime::v8
