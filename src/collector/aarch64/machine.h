#pragma once

#include <linux/audit.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "unwind/aarch64/isa.h"

namespace sonde::collector::machine {

using Word = long;
using Restorer = void (*)();

inline constexpr const unwind::Isa& kIsa = unwind::kAArch64;
inline constexpr std::uint32_t kAuditArch = AUDIT_ARCH_AARCH64;
inline constexpr long kMmapCall = SYS_mmap;
inline constexpr long kFcntlCall = SYS_fcntl;
// libc has no code for returning from a signal, so none is borrowed.
inline constexpr std::string_view kSystemCallAndReturn;
inline constexpr std::string_view kSignalReturnCode;
inline constexpr std::uintptr_t kRedZone = 0;
inline constexpr std::uintptr_t kSignalFrameAlignment = 16;
inline constexpr bool kHasTlsAboveDescriptor = true;
inline constexpr bool kGlibcHasUnwindData = true;
inline constexpr std::size_t kSmallestSignalStack = 5120;  // the kernel's MINSIGSTKSZ
inline constexpr const char* kVdsoClock = "__kernel_clock_gettime";

inline std::uint64_t register_of(const ucontext_t& context, unsigned number) {
  if (number == kIsa.program_counter) return context.uc_mcontext.pc;
  if (number == kIsa.stack_pointer) return context.uc_mcontext.sp;
  return context.uc_mcontext.regs[number];
}

// The registers at this point of the calling function.
[[gnu::always_inline]] inline void capture_registers(unwind::Registers& registers) {
  std::uint64_t pc = 0;
  std::uint64_t sp = 0;
  std::uint64_t fp = 0;
  // To claim the link register makes the function save it first.
  asm volatile("mov %2, x29; mov %1, sp; adr %0, ." : "=r"(pc), "=r"(sp), "=r"(fp) : : "x30");
  registers.set(kIsa.program_counter, pc);
  registers.set(kIsa.stack_pointer, sp);
  registers.set(kIsa.frame_pointer, fp);
}

// What one instruction loads or stores, at any alignment.
using Chunk [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = unsigned char;

inline void copy_bytes(void* to, const void* from, std::size_t size) {
  auto* next = static_cast<unsigned char*>(to);
  const auto* source = static_cast<const unsigned char*>(from);
  for (; size >= sizeof(Chunk); size -= sizeof(Chunk)) {
    *reinterpret_cast<Chunk*>(next) = *reinterpret_cast<const Chunk*>(source);
    next += sizeof(Chunk);
    source += sizeof(Chunk);
  }
  for (; size > 0; --size) *next++ = *source++;
}

inline void fill_bytes(void* to, int value, std::size_t size) {
  auto* next = static_cast<unsigned char*>(to);
  const auto byte = static_cast<unsigned char>(value);
  for (; size >= sizeof(Chunk); size -= sizeof(Chunk), next += sizeof(Chunk)) {
    *reinterpret_cast<Chunk*>(next) = Chunk{} + byte;
  }
  for (; size > 0; --size) *next++ = byte;
}

}  // namespace sonde::collector::machine
