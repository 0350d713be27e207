#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "binary/instruction.h"
#include "binary/layout.h"

namespace sonde::binary {

// Decodes machine code. Each thread needs its own.
class Disassembler {
 public:
  // Throws an Error for Isa::kOther.
  explicit Disassembler(const Target& target);
  ~Disassembler();

  // `code` is not empty and starts at `address`. The size is never 0, even for invalid bytes.
  Instruction decode(std::string_view code, std::uint64_t address);
  // Appends all the instructions of `code`.
  void decode_all(std::string_view code, std::uint64_t address, std::vector<Instruction>& out);

  // Of the first instruction, such as `movq 0x8(%rdi), %rax`, or `(bad)`.
  std::string text(std::string_view code, std::uint64_t address);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sonde::binary
