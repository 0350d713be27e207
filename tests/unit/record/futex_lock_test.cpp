#include "collector/futex_lock.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <optional>
#include <thread>
#include <vector>

namespace sonde::collector {
namespace {

std::atomic<int> system_calls;

}  // namespace

// In place of the collector's assembly.
machine::Word machine::sonde_system_call(Word number, Word a, Word b, Word c, Word d, Word e,
                                         Word f) {
  ++system_calls;
  const long result = syscall(static_cast<long>(number), a, b, c, d, e, f);
  return result == -1 ? -errno : result;
}

namespace {

TEST(FutexLock, WaitersDoNotPollAHolderThatHasLostItsCpu) {
  constexpr int kWaiters = 50;
  FutexLock lock;
  int turns = 0;
  system_calls = 0;
  std::optional<FutexLock::Held> held(std::in_place, lock);
  std::vector<std::jthread> waiters(kWaiters);
  for (std::jthread& waiter : waiters) {
    waiter = std::jthread([&] {
      const FutexLock::Held own(lock);
      ++turns;
    });
  }
  while (system_calls < kWaiters) std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(system_calls, kWaiters);
  EXPECT_EQ(turns, 0);

  held.reset();
  waiters.clear();
  EXPECT_EQ(turns, kWaiters);
}

TEST(FutexLock, LetsOneThreadInAtATime) {
  constexpr int kThreads = 8;
  constexpr int kRounds = 20'000;
  FutexLock lock;
  int count = 0;
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < kRounds; ++round) {
        const FutexLock::Held held(lock);
        const int before = count;
        if (round % 1000 == 0) std::this_thread::yield();
        count = before + 1;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(count, kThreads * kRounds);
}

}  // namespace
}  // namespace sonde::collector
