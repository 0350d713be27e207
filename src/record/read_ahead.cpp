#include "record/read_ahead.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/durations.h"

namespace sonde::record {

ReadAhead::~ReadAhead() {
  cancel();
  if (worker_.joinable()) worker_.join();
}

bool ReadAhead::is_run_long() const { return monotonic_ns() - start_ns_ > kSecond; }

void ReadAhead::add(const model::Module& module) {
  constexpr std::uint64_t kSmallFile = 512 << 10;
  enqueue({.module = module, .only_opens = module.file_size < kSmallFile && is_run_long()});
}

void ReadAhead::add_locations(const model::Profile& profile) {
  constexpr std::size_t kFewLocations = 512;
  if (profile.locations.size() - locations_added_ < kFewLocations && is_run_long()) return;
  std::map<model::ModuleId, std::vector<std::uint64_t>> by_module;
  for (; locations_added_ < profile.locations.size(); ++locations_added_) {
    const model::Location& location = profile.locations[model::LocationId(locations_added_)];
    by_module[location.module].push_back(location.address);
  }
  for (auto& [id, addresses] : by_module) {
    const model::Module& module = profile.modules[id];
    if (module.kind == model::ModuleKind::kFile) enqueue({module, std::move(addresses)});
  }
}

void ReadAhead::enqueue(Job job) {
  const std::lock_guard lock(mutex_);
  if (is_cancelled_) return;
  // Modules go first, since the program may be about to delete their files.
  const auto has_addresses = [](const Job& other) { return !other.addresses.empty(); };
  const auto place =
      has_addresses(job) ? waiting_.end() : std::ranges::find_if(waiting_, has_addresses);
  waiting_.insert(place, std::move(job));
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
    const Job job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    if (job.addresses.empty() && !job.only_opens) {
      symbolizer_.prepare(job.module);
    } else {
      symbolizer_.prepare(job.module, job.addresses);
    }
  }
}

}  // namespace sonde::record
