#include "base/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <utility>

namespace sonde {

using namespace std::chrono_literals;

Progress::Progress(std::string activity, std::size_t steps)
    : activity_(std::move(activity)), steps_(std::max<std::size_t>(steps, 1)) {
  if (isatty(STDERR_FILENO)) painter_ = std::thread([this] { draw_until_finished(); });
}

Progress::~Progress() {
  if (!painter_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    finished_ = true;
  }
  changed_.notify_one();
  painter_.join();
}

void Progress::draw_until_finished() {
  std::unique_lock lock(mutex_);
  const auto finished = [this] { return finished_; };
  if (changed_.wait_for(lock, 500ms, finished)) return;
  do {
    const std::size_t percent = std::min(done_.load(), steps_) * 100 / steps_;
    std::fputs(fmt::format("\rsonde: {}: {}%", activity_, percent).c_str(), stderr);
  } while (!changed_.wait_for(lock, 100ms, finished));
  std::fputs("\r\x1b[K", stderr);
}

}  // namespace sonde
