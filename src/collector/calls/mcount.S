// What code that was built with -pg calls in each function: mcount after the prologue, or
// __fentry__ before it. They keep every register but the flags, since the function's arguments are
// still in them, by the System V or the Windows convention.

#include "collector/calls/layout.h"

#define EXPORT(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name
#define SAVE(reg) push reg; .cfi_adjust_cfa_offset WORD; .cfi_rel_offset reg, 0
#define RESTORE(reg) pop reg; .cfi_adjust_cfa_offset -WORD; .cfi_restore reg
#define VECTOR_STATE_SIZE 512

  .text

#if defined(__x86_64__)

#define WORD 8

// `caller` is where the return address of the function lies, once four registers are saved.
.macro COUNT caller, next
  .cfi_startproc
  endbr64
  cmpb $0, sonde_counts_calls(%rip)
  je 4f
  SAVE(%rax)
  SAVE(%rcx)
  SAVE(%rsi)
  SAVE(%rdi)
  mov \caller, %rdi
  mov 4 * WORD(%rsp), %rsi
  mov sonde_arcs@gottpoff(%rip), %rax
  mov %fs:(%rax), %rax
  test %rax, %rax
  jz 3f
  lea (%rdi, %rsi, 8), %ecx
  imul $SONDE_ARC_MULTIPLIER, %ecx, %ecx
  ror $16, %ecx
1:
  and SONDE_TABLE_MASK(%rax), %ecx
  shl $SONDE_ARC_SIZE_BITS, %ecx
  cmp %rsi, SONDE_TABLE_ARCS + SONDE_ARC_CALLEE(%rax, %rcx)
  jne 5f
  cmp %rdi, SONDE_TABLE_ARCS + SONDE_ARC_CALLER(%rax, %rcx)
  jne 5f
  lea SONDE_TABLE_ARCS(%rax, %rcx), %rax
  mov sonde_code_generation(%rip), %ecx
  cmp %ecx, SONDE_ARC_GENERATION(%rax)
  jne 3f
  mov SONDE_ARC_COUNTER(%rax), %rax
  addq $1, (%rax)
2:
  .cfi_remember_state
  RESTORE(%rdi)
  RESTORE(%rsi)
  RESTORE(%rcx)
  RESTORE(%rax)
  ret
4:
  // A resolver of an indirect function runs before any constructor.
  cmpq $0, \next(%rip)
  je 6f
  jmp *\next(%rip)
6:
  ret
  .cfi_restore_state
5:
  cmpq $0, SONDE_TABLE_ARCS + SONDE_ARC_CALLEE(%rax, %rcx)
  je 3f
  shr $SONDE_ARC_SIZE_BITS, %ecx
  inc %ecx
  jmp 1b
3:
  call count_new_arc
  jmp 2b
  .cfi_endproc
.endm

// The caller is in rdi and the callee in rsi. The collector has no AVX code, which would change
// the upper halves of the vector registers.
count_new_arc:
  .cfi_startproc
  SAVE(%rdx)
  SAVE(%r8)
  SAVE(%r9)
  SAVE(%r10)
  SAVE(%r11)
  SAVE(%rbp)
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  sub $VECTOR_STATE_SIZE, %rsp
  and $-16, %rsp
  fxsave64 (%rsp)
  call sonde_count_new_arc
  fxrstor64 (%rsp)
  mov %rbp, %rsp
  .cfi_def_cfa_register %rsp
  RESTORE(%rbp)
  RESTORE(%r11)
  RESTORE(%r10)
  RESTORE(%r9)
  RESTORE(%r8)
  RESTORE(%rdx)
  ret
  .cfi_endproc

#define ABOVE_FRAME_POINTER WORD(%rbp)
#define SECOND_ON_STACK 5*WORD(%rsp)

#else

#define WORD 4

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
  mov sonde_arcs@gotntpoff(%ebx), %eax
  mov sonde_code_generation@gotoff(%ebx), %ebx
  SAVE(%esi)
  mov \caller, %edx
  mov 5 * WORD(%esp), %esi
  mov %gs:(%eax), %eax
  test %eax, %eax
  jz 3f
  lea (%edx, %esi, 8), %ecx
  imul $SONDE_ARC_MULTIPLIER, %ecx, %ecx
  ror $16, %ecx
1:
  and SONDE_TABLE_MASK(%eax), %ecx
  shl $SONDE_ARC_SIZE_BITS, %ecx
  cmp %esi, SONDE_TABLE_ARCS + SONDE_ARC_CALLEE(%eax, %ecx)
  jne 5f
  cmp %edx, SONDE_TABLE_ARCS + SONDE_ARC_CALLER(%eax, %ecx)
  jne 5f
  cmp %ebx, SONDE_TABLE_ARCS + SONDE_ARC_GENERATION(%eax, %ecx)
  jne 3f
  mov SONDE_TABLE_ARCS + SONDE_ARC_COUNTER(%eax, %ecx), %eax
  addl $1, (%eax)
  adcl $0, 4(%eax)
2:
  .cfi_remember_state
  RESTORE(%esi)
  RESTORE(%edx)
  RESTORE(%ecx)
  RESTORE(%eax)
  RESTORE(%ebx)
  ret
  .cfi_restore_state
5:
  cmpl $0, SONDE_TABLE_ARCS + SONDE_ARC_CALLEE(%eax, %ecx)
  je 3f
  shr $SONDE_ARC_SIZE_BITS, %ecx
  inc %ecx
  jmp 1b
3:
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

// The caller is in edx and the callee in esi.
count_new_arc:
  .cfi_startproc
  SAVE(%ebp)
  mov %esp, %ebp
  .cfi_def_cfa_register %ebp
  sub $VECTOR_STATE_SIZE + 16, %esp
  and $-16, %esp
  fxsave 16(%esp)
  mov %edx, (%esp)
  mov %esi, WORD(%esp)
  call sonde_count_new_arc
  fxrstor 16(%esp)
  mov %ebp, %esp
  .cfi_def_cfa_register %esp
  RESTORE(%ebp)
  ret
  .cfi_endproc

#define ABOVE_FRAME_POINTER WORD(%ebp)
#define SECOND_ON_STACK 6*WORD(%esp)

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
