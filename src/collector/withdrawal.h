#pragma once

// Leaving a process in which the collector could do harm. The recorder then hands it to the kernel
// engine, or names it as missed.

#include <cstdint>

#include "wire/records.h"

namespace sonde::collector {

// When this returns, no thread gets another signal of ours or makes a system call for us. It may
// wait for the recorder, and is safe in a signal handler.
void withdraw(wire::Obstacle reason);

// The same in the child of a fork that is not recorded. It has one thread, and no timer.
void withdraw_from_child();

// The recorder asks a process to withdraw when it learns of a hazard. True if this one has.
bool withdraw_if_asked();
bool is_asked_to_withdraw(std::uint32_t pid);

// Lives while a thread starts or ends its sampling, which a withdrawal must not overtake. Check
// is_recording() only after making one.
class ThreadSetUp {
 public:
  ThreadSetUp();
  ThreadSetUp(const ThreadSetUp&) = delete;
  ~ThreadSetUp();

  // In the child of a fork, which has none of the other threads.
  static void forget_others();
};

}  // namespace sonde::collector
