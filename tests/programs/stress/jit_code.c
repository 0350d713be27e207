// Burns its CPU in generated x86-64 code that keeps a frame pointer but has no unwind tables.
// only: x86-64
// expect: main;outer;call_jit
#include "stress.h"

static const unsigned char code[] = {
    0x55,                    // push %rbp
    0x48, 0x89, 0xe5,        // mov  %rsp,%rbp
    0x6a, 0x2a, 0x6a, 0x2a,  // push $42, twice: the stack top is not a return address
    0x31, 0xc0,              // xor  %eax,%eax
    0x48, 0x01, 0xf8,        // 1: add %rdi,%rax
    0x48, 0xff, 0xcf,        // dec  %rdi
    0x75, 0xf8,              // jnz  1b
    0xc9, 0xc3,              // leave; ret
};

FRAME void call_jit(long (*sum_to)(long)) {
  for (int64_t end = cpu_us() + 600000; cpu_us() < end;) CHECK(sum_to(1000000) == 500000500000);
}
FRAME void outer(void* fn) {
  call_jit((long (*)(long))fn);
  NO_TAIL();
}

int main(void) {
  void* page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(page != MAP_FAILED);
  memcpy(page, code, sizeof code);
  CHECK(mprotect(page, 4096, PROT_READ | PROT_EXEC) == 0);
  outer(page);
  DONE();
  return 0;
}
