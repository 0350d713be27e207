#pragma once

#include <cstdint>

#include "binary/instruction.h"
#include "binary/layout.h"

namespace sonde::callgraph {

// How functions use the registers. The masks have a bit for each.
struct Abi {
  binary::Register stack = binary::kNoRegister;
  binary::Register link = binary::kNoRegister;  // none where a call pushes its return address
  std::uint32_t preserved = 0;                  // by a callee
  std::uint32_t results = 0;
  std::uint32_t arguments = 0;
  // The rest is for MIPS, where even a plain call goes through a register.
  bool calls_through_registers = false;
  bool spills_above_objects = false;
  binary::Register entry = binary::kNoRegister;      // holds a function's address on entry
  binary::Register slot_base = binary::kNoRegister;  // points into the GOT
};

Abi abi_of(const binary::Target& target);

}  // namespace sonde::callgraph
