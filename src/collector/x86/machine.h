#pragma once

// All that the collector knows of x86-64 and i386.

#include <linux/audit.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <cstdint>

#include "unwind/x86/isa.h"
#include "wire/records.h"

namespace sonde::collector::machine {

#if defined(__x86_64__)
inline constexpr const unwind::Isa& kIsa = unwind::kX86_64;
inline constexpr wire::Abi kAbi = wire::Abi::kX86_64;
inline constexpr std::uint32_t kAuditArch = AUDIT_ARCH_X86_64;
inline constexpr long kMmapCall = SYS_mmap;
inline constexpr std::uintptr_t kRedZone = 128;
inline constexpr int kContextRegisters[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                            REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                            REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
#else
inline constexpr const unwind::Isa& kIsa = unwind::kI386;
inline constexpr wire::Abi kAbi = wire::Abi::kI386;
inline constexpr std::uint32_t kAuditArch = AUDIT_ARCH_I386;
inline constexpr long kMmapCall = SYS_mmap2;
inline constexpr std::uintptr_t kRedZone = 0;
inline constexpr int kContextRegisters[] = {REG_EAX, REG_ECX, REG_EDX, REG_EBX, REG_ESP,
                                            REG_EBP, REG_ESI, REG_EDI, REG_EIP};
#endif

// The vector state in a signal frame needs this alignment.
inline constexpr std::uintptr_t kSignalFrameAlignment = 64;

using SignalHandler = void (*)(int, siginfo_t*, void*);

// These are in entry.S.
extern "C" {
long sonde_system_call(long number, long a, long b, long c, long d, long e, long f);
void sonde_return_from_signal();
// Enters `handler` as the kernel would, with the stack pointer at `frame`.
[[noreturn]] void sonde_enter_handler(int signal, siginfo_t* info, void* context, char* frame,
                                      SignalHandler handler);
}

inline std::uintptr_t register_of(const ucontext_t& context, unsigned number) {
  return context.uc_mcontext.gregs[kContextRegisters[number]];
}

inline void load_registers(const ucontext_t& context, unwind::Registers& registers) {
  for (unsigned number = 0; number <= kIsa.program_counter; ++number) {
    registers.set(number, register_of(context, number));
  }
}

// The registers at this point of the calling function.
[[gnu::always_inline]] inline void capture_registers(unwind::Registers& registers) {
  std::uintptr_t pc = 0;
  std::uintptr_t sp = 0;
  std::uintptr_t fp = 0;
#if defined(__x86_64__)
  asm volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0" : "=a"(pc), "=d"(sp), "=c"(fp));
#else
  // The call only yields its own address; the pc is taken after the stack is whole again.
  asm volatile("mov %%ebp, %2; mov %%esp, %1; call 0f; 0: pop %0; add $(1f - 0b), %0; 1:"
               : "=a"(pc), "=d"(sp), "=c"(fp));
#endif
  registers.set(kIsa.program_counter, pc);
  registers.set(kIsa.stack_pointer, sp);
  registers.set(kIsa.frame_pointer, fp);
}

// The lowest address of the kernel's signal frame, which holds the handler's return address.
inline char* signal_frame(siginfo_t* info, void* context) {
  constexpr int kI386Arguments = 3;
  return kAbi == wire::Abi::kX86_64
             ? static_cast<char*>(context) - sizeof(void*)
             : reinterpret_cast<char*>(info) - (kI386Arguments + 1) * sizeof(void*);
}

// Mends the pointer within a signal frame that was copied `distance` bytes away.
inline void rebase_signal_frame(ucontext_t& copy, std::uintptr_t distance) {
  fpregset_t& vectors = copy.uc_mcontext.fpregs;
  if (!vectors) return;
  vectors = reinterpret_cast<fpregset_t>(reinterpret_cast<std::uintptr_t>(vectors) + distance);
}

// The address that the function of a context made by makecontext returns to.
inline std::uintptr_t return_address_of(const ucontext_t& made) {
  return *reinterpret_cast<std::uintptr_t*>(register_of(made, kIsa.stack_pointer));
}

}  // namespace sonde::collector::machine
