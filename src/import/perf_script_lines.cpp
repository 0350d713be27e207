#include "import/perf_script_lines.h"

#include <algorithm>

#include "base/durations.h"
#include "base/words.h"
#include "import/lines.h"

namespace sonde::import::perf_script {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kInlined = "inlined";
constexpr std::string_view kUnknown = "[unknown]";

// `378.328616:`
std::optional<std::int64_t> parse_time(std::string_view word) {
  constexpr std::size_t kDecimals = 9;
  const std::size_t point = word.find('.');
  if (point == kNone || !word.ends_with(':')) return std::nullopt;
  const std::string_view decimals = word.substr(point + 1, word.size() - point - 2);
  const auto seconds = whole_number<std::uint32_t>(word.substr(0, point));
  auto fraction = whole_number<std::uint32_t>(decimals);
  if (!seconds || !fraction || decimals.size() > kDecimals) return std::nullopt;
  for (std::size_t digits = decimals.size(); digits < kDecimals; ++digits) *fraction *= 10;
  return *seconds * kSecond + *fraction;
}

// Removes `14238`, `14230/14238` or `-1/-1` from the end.
bool take_ids(std::string_view& text, Head& head) {
  std::string_view rest = text;
  const std::string_view word = take_last_word(rest);
  const auto pid = whole_number<std::int32_t>(word.substr(0, word.find('/')));
  const auto tid = whole_number<std::int32_t>(word.substr(word.find('/') + 1));
  if (!pid || !tid) return false;
  head.pid = std::max(*pid, 0);
  head.tid = std::max(*tid, 0);
  text = rest;
  return true;
}

// What lies between the time and the frame.
void parse_event(std::string_view text, Head& head) {
  std::string_view rest = text;
  std::string_view word = take_word(rest);
  if (const auto period = whole_number<std::int64_t>(word)) {
    // Without an event, this may be the address of the frame.
    std::string_view after = rest;
    word = take_word(after);
    if (word.empty() || word.ends_with(':') || whole_number<std::uint64_t>(word, 16)) {
      head.period = period;
      text = rest;
    }
    rest = after;
  }
  const bool is_event = word.ends_with(':') || word.starts_with("PERF_RECORD_");
  if (is_event) head.event = word.substr(0, word.size() - word.ends_with(':'));
  head.rest = is_event ? rest : trim(text);
}

// The place of the bracket that the last one closes.
std::size_t find_opening(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += (text[at] == ')') - (text[at] == '(');
    if (depth == 0) return text[at] == '(' ? at : kNone;
  }
  return kNone;
}

}  // namespace

// A thread's name may hold spaces and digits, so this goes from right to left.
void parse_thread(std::string_view text, Head& head) {
  std::string_view rest = text;
  const std::string_view last = take_last_word(rest);
  if (last.starts_with('[') && last.ends_with(']')) {
    if (const auto cpu = whole_number<std::int16_t>(last.substr(1, last.size() - 2))) {
      head.cpu = *cpu;
      text = rest;
    }
  }
  take_ids(text, head);
  head.name = trim(text);
}

std::optional<Head> parse_head(std::string_view line) {
  Head head;
  std::string_view event;
  for (std::string_view rest = line; !rest.empty();) {
    const std::string_view word = take_word(rest);
    head.time_ns = parse_time(word);
    if (head.time_ns) {
      parse_thread(line.substr(0, word.data() - line.data()), head);
      parse_event(rest, head);
      return head;
    }
    if (event.empty() && word.ends_with(':') && !word.ends_with("::")) event = word;
  }
  if (event.empty()) return std::nullopt;
  std::string_view before = line.substr(0, event.data() - line.data());
  parse_event(line.substr(before.size()), head);
  // A number before the event is the period if the thread has its own.
  std::string_view without_last = before;
  const auto period = whole_number<std::int64_t>(take_last_word(without_last));
  Head probe;
  std::string_view ids = without_last;
  if (period && (ids.empty() || ids.ends_with(']') || take_ids(ids, probe))) {
    head.period = period;
    before = without_last;
  }
  parse_thread(before, head);
  return head;
}

std::optional<FrameLine> parse_frame(std::string_view text) {
  const auto address = whole_number<std::uint64_t>(take_word(text), 16);
  if (!address) return std::nullopt;
  FrameLine line{*address};
  const std::size_t open = find_opening(text);
  if (open == 0 || (open != kNone && text[open - 1] == ' ')) {
    line.frame.module = text.substr(open + 1, text.size() - open - 2);
    text = trim(text.substr(0, open));
  }
  line.is_inlined = line.frame.module == kInlined;
  if (line.is_inlined || line.frame.module == kUnknown) line.frame.module = {};
  const std::size_t plus = text.rfind("+0x");
  const bool has_offset = plus != kNone && whole_number<std::uint64_t>(text.substr(plus + 3), 16);
  line.frame.name = has_offset ? text.substr(0, plus) : text;
  return line;
}

bool parse_source_line(std::string_view text, FrameLine& line) {
  constexpr std::string_view kEnding = " (inlined)";
  const bool is_inlined = text.ends_with(kEnding);
  if (is_inlined) text.remove_suffix(kEnding.size());
  const std::size_t colon = text.rfind(':');
  const auto number = whole_number<std::uint32_t>(text.substr(colon + 1));
  if (colon == kNone || !number) return false;
  line.is_inlined |= is_inlined;
  if (*number != 0) {
    line.frame.file = text.substr(0, colon);
    line.frame.line = *number;
  }
  return true;
}

}  // namespace sonde::import::perf_script
