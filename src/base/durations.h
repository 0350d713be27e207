#pragma once

// Every time in sonde is a count of nanoseconds. Headers only, so the collector uses it too.

#include <cstdint>
#include <ctime>

namespace sonde {

inline constexpr std::int64_t kMicrosecond = 1000;
inline constexpr std::int64_t kMillisecond = 1000 * kMicrosecond;
inline constexpr std::int64_t kSecond = 1000 * kMillisecond;

inline std::int64_t to_ns(const timespec& time) { return time.tv_sec * kSecond + time.tv_nsec; }

}  // namespace sonde
