#pragma once

// The field numbers of pprof's profile.proto, which its reader and its writer share.

#include <cstdint>
#include <string_view>

namespace sonde::pprof {

enum class ProfileField : std::uint32_t {
  kSampleType = 1,
  kSample = 2,
  kMapping = 3,
  kLocation = 4,
  kFunction = 5,
  kString = 6,
  kTimeNanos = 9,
  kDurationNanos = 10,
  kPeriodType = 11,
  kPeriod = 12,
  kComment = 13,
  kDefaultSampleType = 14,
};
enum class ValueTypeField : std::uint32_t { kType = 1, kUnit = 2 };
enum class SampleField : std::uint32_t { kLocationIds = 1, kValues = 2, kLabel = 3 };
enum class LabelField : std::uint32_t { kKey = 1, kText = 2, kNumber = 3 };
enum class MappingField : std::uint32_t {
  kId = 1,
  kStart = 2,
  kLimit = 3,
  kFileOffset = 4,
  kPath = 5,
  kBuildId = 6,
  kHasFunctions = 7,
  kHasFilenames = 8,
  kHasLineNumbers = 9,
  kHasInlineFrames = 10,
};
enum class LocationField : std::uint32_t { kId = 1, kMappingId = 2, kAddress = 3, kLine = 4 };
enum class LineField : std::uint32_t { kFunctionId = 1, kLine = 2 };
enum class FunctionField : std::uint32_t {
  kId = 1,
  kName = 2,
  kSystemName = 3,
  kPath = 4,
  kStartLine = 5,
};

// The labels that say who took a sample. All have text values, since Pyroscope ignores numbers.
inline constexpr std::string_view kPidLabel = "pid";
inline constexpr std::string_view kProcessLabel = "process_name";
inline constexpr std::string_view kTidLabel = "thread_id";
inline constexpr std::string_view kThreadLabel = "thread_name";
inline constexpr std::string_view kRankLabel = "rank";

}  // namespace sonde::pprof
