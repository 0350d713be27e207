#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

namespace sonde::wire {

// Whether the recording is paused. The recorder and every process may change it, also in a signal
// handler. Whoever does must tell the recorder when.
class PauseSwitch {
 public:
  bool is_paused() const { return (state_.load(std::memory_order_relaxed) & 1) != 0; }

  // False if it was in that state already.
  bool set(bool is_paused) { return ((state_.exchange(is_paused) & 1) != 0) != is_paused; }

  // For a signal that process `pid` got. Returns whether the recording is paused now, or nothing if
  // another process has just acted: a signal to a process group must count once.
  std::optional<bool> toggle(std::uint64_t time_ns, std::uint32_t pid) {
    constexpr std::int32_t kSameSignalMs = 100;
    Toggle last = last_toggle_;
    const Toggle present = {static_cast<std::uint32_t>(time_ns / 1'000'000), pid};
    const auto distance_ms = static_cast<std::int32_t>(present.time_ms - last.time_ms);
    const bool is_echo =
        last.pid != pid && distance_ms < kSameSignalMs && distance_ms > -kSameSignalMs;
    if (is_echo || !last_toggle_.compare_exchange_strong(last, present)) return std::nullopt;
    return (state_.fetch_xor(1) & 1) == 0;
  }

 private:
  struct alignas(8) Toggle {
    std::uint32_t time_ms;
    std::uint32_t pid;
  };

  std::atomic<Toggle> last_toggle_;
  std::atomic<std::uint32_t> state_;
};

}  // namespace sonde::wire
