// What code that was built with -pg calls in each function: mcount after the prologue, or
// __fentry__ before it. They keep every register but the flags and r11, since the function's
// arguments are still in them, by the System V or the Windows convention.

#include "collector/calls/layout.h"

#define EXPORT(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name
#define SAVE(reg) push reg; .cfi_adjust_cfa_offset WORD; .cfi_rel_offset reg, 0
#define RESTORE(reg) pop reg; .cfi_adjust_cfa_offset -WORD; .cfi_restore reg
#define VECTOR_STATE_SIZE 512

#if defined(__x86_64__)
#define WORD 8
#define AX %rax
#define ADD_ONE addq $1, (%rax)
#else
#define WORD 4
#define AX %eax
#define ADD_ONE addl $1, (%eax); adcl $0, 4(%eax)
#endif

// The parts of these registers that a pointer takes. In x32 it is half a word.
#if defined(__LP64__)
#define POINTER_AX %rax
#define CX %rcx
#define POINTER_R11 %r11
#else
#define POINTER_AX %eax
#define CX %ecx
#define POINTER_R11 %r11d
#endif

  .text

// Adds one to the count of an arc in `table`, or goes to `missing`. It changes AX and CX. The ends
// of the arc stay in memory, since saving a register costs more than loading them twice.
.macro SEARCH table, caller, callee, generation, missing
  test \table, \table
  jz \missing
  mov \callee, %eax
  shl $3, %eax
  add \caller, %eax
  imul $SONDE_ARC_MULTIPLIER, %eax, %eax
  mov SONDE_TABLE_SHIFT(\table), %ecx
  shr %cl, %eax
1:
  shl $SONDE_ARC_SIZE_BITS, %eax
  mov \callee, CX
  cmp CX, SONDE_TABLE_ARCS + SONDE_ARC_CALLEE(\table, AX)
  jne 5f
  mov \caller, CX
  cmp CX, SONDE_TABLE_ARCS + SONDE_ARC_CALLER(\table, AX)
  jne 5f
  mov \generation, %ecx
  cmp %ecx, SONDE_TABLE_ARCS + SONDE_ARC_GENERATION(\table, AX)
  jne \missing
  mov SONDE_TABLE_ARCS + SONDE_ARC_COUNTER(\table, AX), POINTER_AX
  ADD_ONE
.endm

// The part of SEARCH for a place that holds another arc.
.macro SEARCH_ON table, missing
5:
  mov SONDE_TABLE_ARCS + SONDE_ARC_CALLEE(\table, AX), CX
  test CX, CX
  jz \missing
  shr $SONDE_ARC_SIZE_BITS, %eax
  inc %eax
  and SONDE_TABLE_MASK(\table), %eax
  jmp 1b
.endm

#if defined(__x86_64__)

// `caller` is where the return address of the function lies, once the registers are saved.
.macro COUNT caller, next
  .cfi_startproc
  endbr64
  cmpb $0, sonde_counts_calls(%rip)
  je 4f
  SAVE(%rax)
  SAVE(%rcx)
  mov sonde_arcs@gottpoff(%rip), %r11
  mov %fs:(%r11), POINTER_R11
  SEARCH %r11, \caller, 2*WORD(%rsp), sonde_code_generation(%rip), 3f
2:
  .cfi_remember_state
  RESTORE(%rcx)
  RESTORE(%rax)
  ret
4:
  // A resolver of an indirect function runs before any constructor.
  mov \next(%rip), POINTER_R11
  test %r11, %r11
  jz 6f
  jmp *%r11
6:
  ret
  .cfi_restore_state
  SEARCH_ON %r11, 3f
3:
  mov \caller, %rax
  mov 2*WORD(%rsp), %rcx
  call count_new_arc
  jmp 2b
  .cfi_endproc
.endm

// The caller is in rax and the callee in rcx. The collector has no AVX code, which would change
// the upper halves of the vector registers.
count_new_arc:
  .cfi_startproc
  SAVE(%rdx)
  SAVE(%r8)
  SAVE(%r9)
  SAVE(%r10)
  SAVE(%rsi)
  SAVE(%rdi)
  SAVE(%rbp)
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  sub $VECTOR_STATE_SIZE, %rsp
  and $-16, %rsp
  fxsave64 (%rsp)
  mov %rax, %rdi
  mov %rcx, %rsi
  call sonde_count_new_arc
  fxrstor64 (%rsp)
  mov %rbp, %rsp
  .cfi_def_cfa_register %rsp
  RESTORE(%rbp)
  RESTORE(%rdi)
  RESTORE(%rsi)
  RESTORE(%r10)
  RESTORE(%r9)
  RESTORE(%r8)
  RESTORE(%rdx)
  ret
  .cfi_endproc

#define ABOVE_FRAME_POINTER WORD(%rbp)
#define SECOND_ON_STACK 3*WORD(%rsp)

#else

.macro COUNT caller, next
  .cfi_startproc
  SAVE(%ebx)
  call load_got
  add $_GLOBAL_OFFSET_TABLE_, %ebx
  cmpb $0, sonde_counts_calls@gotoff(%ebx)
  .cfi_remember_state
  je 4f
  SAVE(%eax)
  SAVE(%ecx)
  SAVE(%edx)
  mov sonde_arcs@gotntpoff(%ebx), %edx
  mov %gs:(%edx), %edx
  SEARCH %edx, \caller, 4*WORD(%esp), sonde_code_generation@gotoff(%ebx), 3f
2:
  .cfi_remember_state
  RESTORE(%edx)
  RESTORE(%ecx)
  RESTORE(%eax)
  RESTORE(%ebx)
  ret
  .cfi_restore_state
  SEARCH_ON %edx, 3f
3:
  mov \caller, %eax
  mov 4*WORD(%esp), %ecx
  call count_new_arc
  jmp 2b
4:
  .cfi_restore_state
  mov \next@gotoff(%ebx), %ebx
  // A resolver of an indirect function runs before any constructor.
  test %ebx, %ebx
  jnz 6f
  .cfi_remember_state
  RESTORE(%ebx)
  ret
6:
  // No register is free for a jump, so this returns to libc's function. The call keeps the CPU's
  // guesses about later returns in step.
  .cfi_restore_state
  call 7f
  ud2
7:
  lea WORD(%esp), %esp
  xchg %ebx, (%esp)
  .cfi_restore %ebx
  ret
  .cfi_endproc
.endm

load_got:
  .cfi_startproc
  mov (%esp), %ebx
  ret
  .cfi_endproc

// The caller is in eax and the callee in ecx.
count_new_arc:
  .cfi_startproc
  SAVE(%ebp)
  mov %esp, %ebp
  .cfi_def_cfa_register %ebp
  sub $VECTOR_STATE_SIZE + 16, %esp
  and $-16, %esp
  fxsave 16(%esp)
  mov %eax, (%esp)
  mov %ecx, WORD(%esp)
  call sonde_count_new_arc
  fxrstor 16(%esp)
  mov %ebp, %esp
  .cfi_def_cfa_register %esp
  RESTORE(%ebp)
  ret
  .cfi_endproc

#define ABOVE_FRAME_POINTER WORD(%ebp)
#define SECOND_ON_STACK 5*WORD(%esp)

#endif

  .hidden sonde_counts_calls, sonde_code_generation, sonde_next_mcount, sonde_next_fentry
  .hidden sonde_count_new_arc

  .p2align 6
EXPORT(mcount)
EXPORT(_mcount)
  COUNT ABOVE_FRAME_POINTER, sonde_next_mcount
END(mcount)
END(_mcount)

  .p2align 6
EXPORT(__fentry__)
  COUNT SECOND_ON_STACK, sonde_next_fentry
END(__fentry__)

  .section .note.GNU-stack, "", @progbits
