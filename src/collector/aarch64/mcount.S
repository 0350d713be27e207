// What code that was built with -pg calls in each function. It is an ordinary call, whose argument
// is the function's return address. Both ways on are jumps, so that libc sees who called.

  .text
  .hidden sonde_counts_calls, sonde_next_mcount, sonde_count_arc

  .p2align 4
  .globl _mcount
  .type _mcount, %function
_mcount:
  .cfi_startproc
  adrp x16, sonde_counts_calls
  ldrb w16, [x16, :lo12:sonde_counts_calls]
  cbz w16, 1f
  mov x1, x30
  b sonde_count_arc
1:
  adrp x16, sonde_next_mcount
  ldr x16, [x16, :lo12:sonde_next_mcount]
  // A resolver of an indirect function runs before any constructor.
  cbz x16, 2f
  br x16
2:
  ret
  .cfi_endproc
  .size _mcount, . - _mcount

  .section .note.GNU-stack, "", %progbits
