#pragma once

// x86-64, x32 and i386.

#include <linux/audit.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "unwind/x86/isa.h"

namespace sonde::collector::machine {

// A register, which in x32 is wider than a pointer and a long.
using Word = greg_t;
using Restorer = void (*)();

#if defined(__x86_64__)
inline constexpr const unwind::Isa& kIsa = unwind::kX86_64;
inline constexpr std::uint32_t kAuditArch = AUDIT_ARCH_X86_64;
inline constexpr long kMmapCall = SYS_mmap;
inline constexpr long kFcntlCall = SYS_fcntl;
// Machine code that libc has too: `syscall; ret`, and `mov $SYS_rt_sigreturn, %rax; syscall`.
inline constexpr std::string_view kSystemCallAndReturn = "\x0f\x05\xc3";
inline constexpr std::string_view kSignalReturnCode("\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9);
inline constexpr std::uintptr_t kRedZone = 128;
inline constexpr int kContextRegisters[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                            REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                            REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
#else
inline constexpr const unwind::Isa& kIsa = unwind::kI386;
inline constexpr std::uint32_t kAuditArch = AUDIT_ARCH_I386;
inline constexpr long kMmapCall = SYS_mmap2;
inline constexpr long kFcntlCall = SYS_fcntl64;
// libc makes its system calls in the vDSO, so there is no code to borrow.
inline constexpr std::string_view kSystemCallAndReturn;
inline constexpr std::string_view kSignalReturnCode;
inline constexpr std::uintptr_t kRedZone = 0;
inline constexpr int kContextRegisters[] = {REG_EAX, REG_ECX, REG_EDX, REG_EBX, REG_ESP,
                                            REG_EBP, REG_ESI, REG_EDI, REG_EIP};
#endif

// The vector state in a signal frame needs this alignment.
inline constexpr std::uintptr_t kSignalFrameAlignment = 64;
inline constexpr bool kHasTlsAboveDescriptor = false;
inline constexpr bool kGlibcHasUnwindData = true;
inline constexpr std::size_t kSmallestSignalStack = 2048;  // the kernel's MINSIGSTKSZ
inline constexpr const char* kVdsoClock = "__vdso_clock_gettime";

inline std::uint64_t register_of(const ucontext_t& context, unsigned number) {
  return kIsa.wrap(context.uc_mcontext.gregs[kContextRegisters[number]]);
}

// The registers at this point of the calling function.
[[gnu::always_inline]] inline void capture_registers(unwind::Registers& registers) {
  Word pc = 0;
  Word sp = 0;
  Word fp = 0;
#if defined(__x86_64__)
  asm volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0" : "=a"(pc), "=d"(sp), "=c"(fp));
#else
  // The call only yields its own address; the pc is taken after the stack is whole again.
  asm volatile("mov %%ebp, %2; mov %%esp, %1; call 0f; 0: pop %0; add $(1f - 0b), %0; 1:"
               : "=a"(pc), "=d"(sp), "=c"(fp));
#endif
  registers.set(kIsa.program_counter, kIsa.wrap(pc));
  registers.set(kIsa.stack_pointer, kIsa.wrap(sp));
  registers.set(kIsa.frame_pointer, kIsa.wrap(fp));
}

inline void copy_bytes(void* to, const void* from, std::size_t size) {
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

inline void fill_bytes(void* to, int value, std::size_t size) {
  asm volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(value) : "memory");
}

}  // namespace sonde::collector::machine
