#include "callgraph/abi.h"

namespace sonde::callgraph {
namespace {

constexpr std::uint32_t only(int reg) { return 1U << reg; }
constexpr std::uint32_t range(int first, int last) { return (only(last) << 1) - only(first); }

}  // namespace

Abi abi_of(const binary::Target& target) {
  using binary::Isa;
  switch (target.isa) {
    case Isa::kI386:  // ebx, esp, ebp, esi, edi; eax, edx
      return {.stack = 4, .preserved = range(3, 7), .results = only(0) | only(2)};
    case Isa::kAmd64:  // rbx, rbp, rsp, r12 to r15; rax, rdx
      return {
          .stack = 7, .preserved = only(3) | range(6, 7) | range(12, 15), .results = range(0, 1)};
    case Isa::kAArch64:
      return {
          .stack = 31, .link = 30, .preserved = range(19, 29) | only(31), .results = range(0, 1)};
    case Isa::kRiscv64:  // sp, gp, tp, s0 to s11; a0, a1
      return {.stack = 2,
              .link = 1,
              .preserved = range(2, 4) | range(8, 9) | range(18, 27),
              .results = range(10, 11)};
    case Isa::kMips32:
    case Isa::kMips64:  // s0 to s7, gp, sp, fp; v0, v1. In o32 the caller restores gp at once.
      return {.stack = 29,
              .link = 31,
              .preserved = range(16, 23) | range(28, 30),
              .results = range(2, 3),
              .calls_through_registers = true,
              .arguments = range(4, 7),
              .entry = 25,
              .slot_base = 28};
    case Isa::kOther:
      break;
  }
  return {};
}

}  // namespace sonde::callgraph
