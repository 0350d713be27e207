#pragma once

// Clocks that no preloaded library can fake. All but the first function are safe in a handler.

#include <time.h>

#include <cstdint>

#include "wire/records.h"

namespace sonde::collector {

void find_vdso_clocks();
// From then on now() makes a system call.
void forget_vdso_clock();

// The calling thread's CPU clocks. Most kernels advance the first two by whole ticks.
inline constexpr clockid_t kThreadTicks = wire::kTickClock;  // user and system
inline constexpr clockid_t kThreadUserTicks = wire::kUserTickClock;
inline constexpr clockid_t kThreadCpu = CLOCK_THREAD_CPUTIME_ID;

std::uint64_t read_cpu_clock(clockid_t clock);
wire::Ticks read_ticks();
// How far CLOCK_REALTIME is ahead of this process's CLOCK_MONOTONIC.
std::uint64_t realtime_lead();
// For a process in a time namespace: what to add to its clock to get the recorder's.
void set_clock_offset(std::uint64_t offset_ns);
// By the recorder's CLOCK_MONOTONIC.
std::uint64_t now();
// Cheaper, and up to a tick early, but later than any now() before it. Zero once the process has
// had a second thread, since it could not put two threads' events in order.
std::uint64_t roughly_now();
std::uint16_t current_cpu();

}  // namespace sonde::collector
