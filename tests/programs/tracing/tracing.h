// What the programs for the tests of tracing share.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#define CHECK(condition)                                              \
  do {                                                                \
    if (!(condition)) {                                               \
      fprintf(stderr, "line %d: failed: %s\n", __LINE__, #condition); \
      abort();                                                        \
    }                                                                 \
  } while (0)

// Hides a block from the optimiser, which would otherwise drop its allocation.
static inline void* escape(void* block) {
  __asm__ volatile("" : "+r"(block) : : "memory");
  return block;
}

static inline int64_t read_ns(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline int64_t now_ns(void) { return read_ns(CLOCK_MONOTONIC); }

static inline void burn_ms(int milliseconds) {
  const int64_t end = read_ns(CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1000000LL;
  while (read_ns(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (int i = 0; i < 100000; i++) __asm__ volatile("");
  }
}

// Prints the calling function's name and how long the statement took.
#define TIMED(statement)                                             \
  do {                                                               \
    const int64_t start_ns = now_ns();                               \
    statement;                                                       \
    printf("%s %lld\n", __func__, (long long)(now_ns() - start_ns)); \
  } while (0)
