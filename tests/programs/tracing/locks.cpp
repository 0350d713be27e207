// Waits on each kind of lock, and prints how long each function waited.
#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "tracing.h"

using namespace std::chrono_literals;

namespace cache {
std::mutex mutex;
}
struct {
  char before[64];
  std::shared_timed_mutex lock;
} table;
std::timed_mutex timed;
std::mutex free_mutex;
std::condition_variable never;
pthread_cond_t cancelled = PTHREAD_COND_INITIALIZER;
sem_t tokens;
pthread_barrier_t meeting;

FRAME void on_mutex() { TIMED(std::lock_guard{cache::mutex}); }
FRAME void on_timed_mutex() { TIMED(CHECK(!timed.try_lock_for(40ms))); }
FRAME void on_reading() { TIMED(std::shared_lock{table.lock}); }
FRAME void on_timed_writing() { TIMED(CHECK(!table.lock.try_lock_for(40ms))); }
FRAME void on_semaphore() { TIMED(sem_wait(&tokens)); }
FRAME void on_barrier() { TIMED(pthread_barrier_wait(&meeting)); }
FRAME void on_join(std::thread& thread) { TIMED(thread.join()); }

FRAME void on_condition() {
  std::unique_lock lock(free_mutex);
  TIMED(never.wait_for(lock, 40ms);
        never.wait_until(lock, std::chrono::system_clock::now() + 40ms));
}

FRAME void uncontended() {
  for (int i = 0; i < 1000; i++) {
    const std::lock_guard guard(free_mutex);
    const std::shared_lock reader(table.lock);
    sem_post(&tokens);
    sem_wait(&tokens);
  }
}

template <typename Release>
void keep_waiting(void (*waiter)(), Release release) {
  std::thread thread(waiter);
  usleep(100000);
  release();
  thread.join();
}

FRAME void* until_cancelled(void* /*unused*/) {
  const std::lock_guard guard(free_mutex);
  while (true) pthread_cond_wait(&cancelled, free_mutex.native_handle());
}

// The results that a try in the place of the real call could change.
void check_results() {
  pthread_mutex_t checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  CHECK(pthread_mutex_lock(&checking) == 0);
  CHECK(pthread_mutex_lock(&checking) == EDEADLK);

  timespec invalid{};
  invalid.tv_nsec = -1;
  sem_post(&tokens);
  CHECK(sem_timedwait(&tokens, &invalid) == -1 && errno == EINVAL);

  pthread_t thread;
  pthread_create(&thread, nullptr, until_cancelled, nullptr);
  usleep(20000);
  pthread_cancel(thread);
  pthread_join(thread, nullptr);
  CHECK(free_mutex.try_lock());
}

int main() {
  sem_init(&tokens, 0, 0);
  pthread_barrier_init(&meeting, nullptr, 2);
  cache::mutex.lock();
  keep_waiting(on_mutex, [] { cache::mutex.unlock(); });
  table.lock.lock();
  keep_waiting(on_reading, [] { table.lock.unlock(); });
  keep_waiting(on_semaphore, [] { sem_post(&tokens); });
  keep_waiting(on_barrier, [] { pthread_barrier_wait(&meeting); });
  {
    const std::scoped_lock held(timed, table.lock);
    std::thread(on_timed_mutex).join();
    std::thread(on_timed_writing).join();
  }
  std::thread sleeper(usleep, 100000);
  on_join(sleeper);
  on_condition();
  uncontended();
  check_results();
}
