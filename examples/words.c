// Prints how many words its input has, how many differ, and the most frequent one.
// It is slower than it should be: docs/tutorial.md finds out why.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kBuckets = 1 << 18, kLongestWord = 255 };

struct entry {
  struct entry* next;
  long count;
  char word[];
};

static struct entry* buckets[kBuckets];
static long distinct;

static unsigned hash(const char* word) {
  unsigned sum = 0;
  for (; *word; word++) sum = sum + *word;
  return sum % kBuckets;
}

struct entry* find_or_add(const char* word) {
  struct entry** bucket = &buckets[hash(word)];
  for (struct entry* entry = *bucket; entry; entry = entry->next) {
    if (strcmp(entry->word, word) == 0) return entry;
  }
  const size_t size = strlen(word) + 1;
  struct entry* entry = calloc(1, sizeof *entry + size);
  if (!entry) abort();
  memcpy(entry->word, word, size);
  entry->next = *bucket;
  distinct++;
  return *bucket = entry;
}

// Returns its length, which is 0 at the end of the input.
int read_word(char* word) {
  int length = 0;
  for (int byte = getchar(); byte != EOF; byte = getchar()) {
    if (isalnum(byte) || byte == '_') {
      if (length < kLongestWord) word[length++] = (char)byte;
    } else if (length > 0) {
      break;
    }
  }
  word[length] = '\0';
  return length;
}

int main(void) {
  char word[kLongestWord + 1];
  const struct entry* top = NULL;
  long words = 0;
  for (; read_word(word); words++) {
    struct entry* entry = find_or_add(word);
    entry->count++;
    if (!top || entry->count > top->count) top = entry;
  }
  printf("%ld words, %ld distinct, most often \"%s\"\n", words, distinct, top ? top->word : "");
  return 0;
}
