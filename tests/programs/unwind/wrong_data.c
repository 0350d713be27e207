// Spins in assembly whose unwind data leaves out or miscounts what it pushes. The argument picks
// the word that the data takes for a return address.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#define WORD "%rdi"
#define LOAD_WORD ""
#else
#define WORD "%eax"
#define LOAD_WORD "mov 4(%esp), %eax\n"
#endif

#define FUNCTION(name, body)                                                                       \
  __asm__(".text\n.globl " #name "\n.type " #name ", @function\n" #name ":\n.cfi_startproc\n" body \
          "ret\n.cfi_endproc\n.size " #name ", .-" #name)
#define SPIN "mov $100000000, %ecx\n1: imul %edx, %edx\ndec %ecx\njnz 1b\n"

FUNCTION(honest, SPIN);
FUNCTION(pushing, LOAD_WORD "push " WORD "\n" SPIN "pop " WORD "\n");
FUNCTION(calling, LOAD_WORD "push " WORD "\ncall honest\npop " WORD "\n");
FUNCTION(miscounting, "push " WORD "\n.cfi_adjust_cfa_offset -16\n" SPIN "pop " WORD "\n");

void miscounting(void);
void pushing(uintptr_t word);
void calling(uintptr_t word);

__attribute__((noipa)) void work(uintptr_t word) {
  pushing(word);
  calling(word);
  miscounting();
  __asm__ volatile("");
}

int main(int count, char** arguments) {
  static int data;
  const uintptr_t words[] = {0, 7, (uintptr_t)&data, (uintptr_t)&words, (uintptr_t)work + 1};
  // Data can look like a call by chance. The words after those above point behind such bytes.
  enum { kWords = sizeof words / sizeof *words, kCallOpcode = 0xe8, kSize = 16 };
  static char in_data[kSize];
  char on_stack[kSize];
  char* const decoys[] = {in_data, on_stack, malloc(kSize)};
  const int choice = atoi(arguments[count - 1]);
  work(choice < kWords ? words[choice]
                       : (uintptr_t)memset(decoys[choice - kWords], kCallOpcode, kSize) + 8);
  free(decoys[2]);
  return 0;
}
