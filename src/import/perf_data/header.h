#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "perf/records.h"

namespace sonde::import::perf_data {

inline constexpr std::string_view kMagic = "PERFILE2";
inline constexpr std::string_view kSwappedMagic = "2ELIFREP";

// The records that perf adds to those of the kernel.
enum OwnRecord : std::uint32_t {
  kFirstOwnRecord = 64,
  kEventRecord = 64,
  kTracingDataRecord = 66,
  kBuildIdRecord = 67,
  kEndOfRoundRecord = 68,
  kHardwareTraceRecord = 71,
  kEventUpdateRecord = 78,
  kFeatureRecord = 80,
  kCompressedRecord = 81,
  kPaddedCompressedRecord = 83,
};

struct Event {
  perf_event_attr attributes{};  // the members that matter for reading
  perf::Layout layout;
  std::string name;
};

// What a file says about its recording. A file that was written to a pipe says it in records.
class Header {
 public:
  // Throws an Error if the file's first bytes or its events are damaged.
  explicit Header(std::string_view file);

  // For a record of kFirstOwnRecord or above.
  void take(const perf::Record& record);

  // Of the first event if there is no such id. There must be events.
  std::size_t index_of_event(std::uint64_t id) const;
  // In hex; empty if the file does not say.
  std::string build_id_of(std::string_view path) const;

  std::endian order = std::endian::little;
  std::string_view records;
  bool is_cut_short = false;
  bool is_in_folder = false;
  std::deque<Event> events;
  std::string host;
  std::string kernel_release;
  std::string cpu;  // as `uname -m` says
  std::vector<std::string> command;
  std::optional<std::int64_t> unix_minus_clock_ns;

 private:
  void read_events(std::string_view file, std::string_view table, std::uint64_t entry_size);
  void read_features(std::string_view file, std::string_view bitmap, std::string_view table);
  void add_event(std::string_view attributes, std::string_view ids);
  void take_feature(std::uint64_t number, perf::Fields content);
  void take_event_names(perf::Fields content);
  void take_build_id(perf::Fields body, std::uint16_t misc);
  const unwind::Isa* kernel_isa() const;

  std::unordered_map<std::uint64_t, std::size_t> event_of_id_;
  std::map<std::string, std::string, std::less<>> build_ids_;  // by path
};

}  // namespace sonde::import::perf_data
