#pragma once

#include <linux/audit.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "unwind/riscv/isa.h"

namespace sonde::collector::machine {

using Word = long;

// A handler always returns through the vDSO, and the kernel's sigaction has no such member.
struct Restorer {
  using Function = void (*)();

  constexpr Restorer(Function /*ignored*/ = nullptr) {}
  constexpr operator Function() const { return nullptr; }
};

inline constexpr const unwind::Isa& kIsa = unwind::kRiscv64;
inline constexpr std::uint32_t kAuditArch = AUDIT_ARCH_RISCV64;
inline constexpr long kMmapCall = SYS_mmap;
inline constexpr long kFcntlCall = SYS_fcntl;
// libc has no code for returning from a signal, so none is borrowed.
inline constexpr std::string_view kSystemCallAndReturn;
inline constexpr std::string_view kSignalReturnCode;
inline constexpr std::uintptr_t kRedZone = 0;
inline constexpr std::uintptr_t kSignalFrameAlignment = 16;
inline constexpr bool kHasTlsAboveDescriptor = true;
inline constexpr bool kGlibcHasUnwindData = false;
inline constexpr std::size_t kSmallestSignalStack = 2048;  // the kernel's MINSIGSTKSZ
inline constexpr const char* kVdsoClock = "__vdso_clock_gettime";

inline std::uint64_t register_of(const ucontext_t& context, unsigned number) {
  if (number == 0) return 0;
  return context.uc_mcontext.__gregs[number == kIsa.program_counter ? REG_PC : number];
}

// The registers at this point of the calling function.
[[gnu::always_inline]] inline void capture_registers(unwind::Registers& registers) {
  std::uint64_t pc = 0;
  std::uint64_t sp = 0;
  std::uint64_t fp = 0;
  // To claim the link register makes the function save it first.
  asm volatile("mv %2, s0; mv %1, sp; auipc %0, 0" : "=r"(pc), "=r"(sp), "=r"(fp) : : "ra");
  registers.set(kIsa.program_counter, pc);
  registers.set(kIsa.stack_pointer, sp);
  registers.set(kIsa.frame_pointer, fp);
}

// Many CPUs trap on a word that is not aligned.
using Chunk [[gnu::may_alias]] = std::uint64_t;

inline bool is_aligned(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % sizeof(Chunk) == 0;
}

inline void copy_bytes(void* to, const void* from, std::size_t size) {
  auto* next = static_cast<unsigned char*>(to);
  const auto* source = static_cast<const unsigned char*>(from);
  for (; size >= sizeof(Chunk) && is_aligned(next) && is_aligned(source); size -= sizeof(Chunk)) {
    *reinterpret_cast<Chunk*>(next) = *reinterpret_cast<const Chunk*>(source);
    next += sizeof(Chunk);
    source += sizeof(Chunk);
  }
  for (; size > 0; --size) *next++ = *source++;
}

inline void fill_bytes(void* to, int value, std::size_t size) {
  auto* next = static_cast<unsigned char*>(to);
  const auto byte = static_cast<unsigned char>(value);
  for (; size >= sizeof(Chunk) && is_aligned(next); size -= sizeof(Chunk), next += sizeof(Chunk)) {
    *reinterpret_cast<Chunk*>(next) = byte * (UINT64_MAX / UINT8_MAX);
  }
  for (; size > 0; --size) *next++ = byte;
}

}  // namespace sonde::collector::machine
