#include "record/read_ahead.h"

#include <sys/resource.h>
#include <unistd.h>

namespace sonde::record {

ReadAhead::~ReadAhead() {
  cancel();
  if (worker_.joinable()) worker_.join();
}

void ReadAhead::add(const model::Module& module) {
  const std::lock_guard lock(mutex_);
  if (is_cancelled_) return;
  waiting_.push_back(module);
  if (!worker_.joinable()) worker_ = std::thread([this] { work(); });
  changed_.notify_one();
}

void ReadAhead::run_on(const cpu_set_t& cpus) {
  // A thread that has ended would stand for the caller.
  if (worker_.joinable() && !is_cancelled_) {
    pthread_setaffinity_np(worker_.native_handle(), sizeof cpus, &cpus);
  }
}

void ReadAhead::cancel() {
  const std::lock_guard lock(mutex_);
  is_cancelled_ = true;
  changed_.notify_one();
}

void ReadAhead::work() {
  // Low enough to leave the CPU to the program, yet not starved when the end waits for it.
  constexpr int kNicer = 5;
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNicer);
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return is_cancelled_ || !waiting_.empty(); });
    if (is_cancelled_) return;
    const model::Module module = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    symbolizer_.prepare(module);
  }
}

}  // namespace sonde::record
