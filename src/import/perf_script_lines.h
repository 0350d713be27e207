#pragma once

// The kinds of line that `perf script` prints. The views lie in the line.

#include <cstdint>
#include <optional>
#include <string_view>

#include "import/foreign_profile.h"

namespace sonde::import::perf_script {

struct Head {
  std::string_view name;
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  std::uint16_t cpu = model::kUnknownCpu;
  std::optional<std::int64_t> time_ns;
  std::optional<std::int64_t> period;
  std::string_view event;
  std::string_view rest;  // a tracepoint's fields, or the only frame
};

struct FrameLine {
  std::uint64_t address = 0;
  NamedFrame frame;
  bool is_inlined = false;

  bool is_in_kernel() const { return address >> 63 != 0 || frame.module.starts_with("[kernel."); }
};

// None unless the line has a time or an event.
std::optional<Head> parse_head(std::string_view line);
// The start of a head: `split 14230/14238 [001]`.
void parse_thread(std::string_view text, Head& head);
// `12e6 small+0x16 (/home/u/split)`
std::optional<FrameLine> parse_frame(std::string_view text);
// `split.c:28`, from -F +srcline.
bool parse_source_line(std::string_view text, FrameLine& line);

}  // namespace sonde::import::perf_script
