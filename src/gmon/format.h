#pragma once

// The constants of gmon.out's layouts, as in <sys/gmon_out.h> and BSD's <sys/gmon.h>.

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sonde::gmon {

inline constexpr std::string_view kMagic = "gmon";
inline constexpr std::uint32_t kVersion = 1;
inline constexpr std::uint32_t kBsd44Version = 0x51879;

enum class Tag : std::uint8_t { kHistogram = 0, kArc = 1, kBlocks = 2 };

inline constexpr std::size_t kTagSize = 1;
inline constexpr std::size_t kBinSize = 2;
inline constexpr std::size_t kIntSize = 4;
inline constexpr std::size_t kSpareSize = 12;
inline constexpr std::size_t kUnitNameSize = 15;

}  // namespace sonde::gmon
