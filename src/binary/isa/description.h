#pragma once

#include <span>
#include <string>
#include <string_view>

#include "binary/isa/rules.h"
#include "binary/layout.h"

namespace sonde::binary {

// How LLVM is set up to read one ISA.
struct IsaDescription {
  std::string triple;
  std::string cpu;
  std::string features;
  unsigned shortest_instruction = 0;
  Register register_count = kRegisterCount;
  std::string_view zero_registers;  // LLVM's names, separated by spaces
  std::span<const Rule> rules;
};

// Registers the ISAs with LLVM too. Throws an Error for Isa::kOther.
IsaDescription describe_isa(const Target& target);

}  // namespace sonde::binary
