#include "binary/isa/description.h"

#include <llvm-c/Target.h>

#include <mutex>

#include "base/error.h"

namespace sonde::binary {
namespace {

void register_with_llvm() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64Disassembler();
  LLVMInitializeMipsTargetInfo();
  LLVMInitializeMipsTargetMC();
  LLVMInitializeMipsDisassembler();
  LLVMInitializeRISCVTargetInfo();
  LLVMInitializeRISCVTargetMC();
  LLVMInitializeRISCVDisassembler();
}

IsaDescription describe_mips(const Target& target) {
  const bool wide = target.isa == Isa::kMips64;
  return {
      .triple = fmt::format("mips{}{}-linux", wide ? "64" : "", target.big_endian ? "" : "el"),
      .cpu = fmt::format("mips{}r{}", wide ? 64 : 32, target.mips_r6 ? 6 : 2),
      .features = "+msa",
      .shortest_instruction = 4,
      .zero_registers = "ZERO ZERO_64",
      .rules = mips_rules(),
  };
}

}  // namespace

IsaDescription describe_isa(const Target& target) {
  static std::once_flag registered;
  std::call_once(registered, register_with_llvm);
  switch (target.isa) {
    case Isa::kI386:
      return {.triple = "i386-linux",
              .shortest_instruction = 1,
              .register_count = 8,
              .zero_registers = "EIZ",
              .rules = i386_rules()};
    case Isa::kAmd64:
      return {.triple = "x86_64-linux",
              .shortest_instruction = 1,
              .register_count = 16,
              .zero_registers = "EIZ RIZ",
              .rules = x86_64_rules()};
    case Isa::kAArch64:
      return {.triple = "aarch64-linux",
              .features = "+all",
              .shortest_instruction = 4,
              .zero_registers = "WZR XZR",
              .rules = aarch64_rules()};
    case Isa::kRiscv64:
      return {.triple = "riscv64-linux",
              .features = "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zcb,+zfa,+zfh,+zicond,+zifencei",
              .shortest_instruction = 2,
              .zero_registers = "X0",
              .rules = riscv_rules()};
    case Isa::kMips32:
    case Isa::kMips64:
      return describe_mips(target);
    case Isa::kOther:
      break;
  }
  throw Error("sonde reads machine code only for x86, AArch64, MIPS and RISC-V 64");
}

}  // namespace sonde::binary
