#include "import/perf_script.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/words.h"
#include "import/lines.h"
#include "import/perf_events.h"
#include "import/perf_script_lines.h"
#include "model/warnings/inputs.h"

namespace sonde::import::perf_script {
namespace {

class Reader {
 public:
  explicit Reader(ForeignProfile& profile) : profile_(profile) {}

  void take(std::string_view line) {
    const std::string_view text = trim(line);
    if (line.starts_with('#')) return;
    if (text.empty()) return end_sample();
    if (line.starts_with('\t') && take_frame(text)) return;
    if (const std::optional<Head> head = parse_head(text)) return begin_sample(*head);
    const bool is_indented = line.starts_with(' ') || line.starts_with('\t');
    if (is_indented && !frames_.empty() && parse_source_line(text, frames_.back())) return;
    if (is_indented && head_ && take_frame(text)) return;
    if (is_indented && head_ && !frames_.empty()) return;
    // A sample whose only field is its frame, or a head without time and event.
    if (is_indented && parse_frame(text)) {
      begin_sample({.rest = text});
      return end_sample();
    }
    Head head;
    parse_thread(text, head);
    begin_sample(head);
  }

  void end_sample() {
    if (head_ && !head_->event.starts_with("PERF_RECORD_")) add_sample(*head_);
    head_.reset();
    frames_.clear();
  }

  bool is_within_stack() const { return !frames_.empty(); }
  bool has_seen_callers() const { return has_seen_callers_; }

 private:
  void begin_sample(const Head& head) {
    end_sample();
    head_ = head;
  }

  bool take_frame(std::string_view text) {
    const std::optional<FrameLine> frame = parse_frame(text);
    if (!frame) return false;
    if (!head_) head_.emplace();
    if (frames_.size() <= ForeignProfile::kMostFrames) frames_.push_back(*frame);
    return true;
  }

  // Inlined functions come before their host, at the same address.
  model::StackId read_stack() {
    locations_.clear();
    for (std::size_t at = 0; at < frames_.size(); ++at) {
      const FrameLine& line = frames_[at];
      group_.push_back(line.frame);
      if (line.is_inlined && at + 1 < frames_.size() && frames_[at + 1].address == line.address) {
        continue;
      }
      for (NamedFrame& frame : group_) frame.module = line.frame.module;
      locations_.push_back(location_of_group());
      group_.clear();
    }
    has_seen_callers_ |= locations_.size() > 1;
    return profile_.stack_from_leaf(locations_);
  }

  model::LocationId location_of_group() {
    const NamedFrame& frame = group_.front();
    if (group_.size() > 1 || !frame.file.empty()) return profile_.location(group_);
    model::LocationId& known = plain_locations_[frame.module][frame.name];
    return known ? known : known = profile_.location(frame);
  }

  void add_sample(const Head& head) {
    if (frames_.empty()) {
      const std::optional<FrameLine> only = parse_frame(head.rest);
      if (only) frames_.push_back(*only);
      if (!only && !head.time_ns && head.event.empty()) return;
    }
    auto [event, is_new] = events_.try_emplace(head.event);
    if (is_new) event->second = metrics_.add(head.event, head.period.has_value());
    const bool is_in_kernel = !frames_.empty() && frames_.front().is_in_kernel();
    const std::string_view process = names_.try_emplace(head.pid, head.name).first->second;
    const model::ThreadId thread =
        profile_.thread(head.pid, head.tid, head.name, head.pid == head.tid ? head.name : process);
    if (head.pid == head.tid) names_[head.pid] = head.name;
    profile_.add(
        is_in_kernel ? *event->second.in_kernel : *event->second.in_user,
        {read_stack(), thread, head.time_ns.value_or(0), head.period.value_or(1), head.cpu});
  }

  using LocationByName = std::unordered_map<std::string_view, model::LocationId>;

  ForeignProfile& profile_;
  EventMetrics metrics_{profile_};
  std::map<std::string_view, EventTables> events_;
  std::unordered_map<std::uint32_t, std::string_view> names_;             // by pid
  std::unordered_map<std::string_view, LocationByName> plain_locations_;  // by module
  std::optional<Head> head_;
  std::vector<FrameLine> frames_;
  std::vector<NamedFrame> group_;
  std::vector<model::LocationId> locations_;
  bool has_seen_callers_ = false;
};

}  // namespace

// perf's own messages may come first.
bool recognises(std::string_view start) {
  constexpr int kLinesToTry = 8;
  if (start.find('\0') != std::string_view::npos) return false;
  Lines lines(start);
  for (int tried = 0; tried < kLinesToTry && !lines.at_end();) {
    const std::string_view line = lines.next_whole();
    if (trim(line).empty() || line.starts_with('#')) continue;
    ++tried;
    const std::optional<Head> head = parse_head(line);
    if (head && head->time_ns && (!head->event.empty() || head->tid != 0)) return true;
    // perf pads an address to 16 columns.
    constexpr std::size_t kAddressEnd = 17;
    std::string_view rest = line;
    const std::string_view word = take_word(rest);
    const bool is_padded = word.data() + word.size() == line.data() + kAddressEnd;
    if (is_padded && trim(line.substr(0, 1)).empty() && parse_frame(line)) return true;
    const std::optional<FrameLine> only = head ? parse_frame(head->rest) : std::nullopt;
    if (only && (head->period || head->tid != 0) && !only->frame.name.empty()) return true;
  }
  return false;
}

void read(std::string_view text, ForeignProfile& profile) {
  profile.run().engine = "perf script";
  Reader reader(profile);
  Lines lines(text);
  bool is_cut = false;
  while (!lines.at_end()) {
    const std::string_view line = lines.next_whole();
    // An editor may have removed the last line feed, but then the line is whole.
    is_cut = !lines.was_ended() && !trim(line).empty() && !trim(line).ends_with(')');
    if (!is_cut) reader.take(line);
    profile.note_read(line.size());
  }
  if (is_cut) profile.note_cut();
  if (!profile.origin().is_cut_short || !reader.is_within_stack()) reader.end_sample();
  if (!reader.has_seen_callers()) {
    profile.warn(model::warnings::kNoStacks(profile.origin().name,
                                            "For stacks, record with 'perf record -g'."));
  }
}

}  // namespace sonde::import::perf_script
