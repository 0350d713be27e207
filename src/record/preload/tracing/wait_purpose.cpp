#include "record/preload/tracing/wait_purpose.h"

#include <algorithm>
#include <cctype>

namespace sonde::record {
namespace {

// `RawRwLock::lock_slow` has raw, rw, lock, lock and slow.
std::vector<std::string> words_of_name(std::string_view name) {
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < name.size(); ++at) {
    const auto letter = static_cast<unsigned char>(name[at]);
    const bool begins_word = std::isupper(letter) && at + 1 < name.size() &&
                             std::islower(static_cast<unsigned char>(name[at + 1]));
    if ((!std::isalpha(letter) || begins_word) && !words.back().empty()) words.emplace_back();
    if (std::isalpha(letter)) words.back() += static_cast<char>(std::tolower(letter));
  }
  return words;
}

// Python builds its conditions, events and queues from locks.
WaitPurpose purpose_of_python(const model::Function& function, std::string_view file,
                              WaitPurpose below) {
  const bool is_waiting =
      file.ends_with("/threading.py") &&
      (function.name.ends_with("wait") || function.name.ends_with("join") ||
       function.name.ends_with("_wait_for_tstate_lock") || function.name == "_shutdown");
  const bool is_pool =
      file.ends_with("/concurrent/futures/thread.py") || file.ends_with("/multiprocessing/pool.py");
  return is_waiting || is_pool ? WaitPurpose::kWork : below;
}

}  // namespace

WaitPurpose purpose_of_function(std::string_view name) {
  constexpr std::string_view kOfLocks[] = {"mutex", "lock", "rwlock", "spinlock", "critical"};
  constexpr std::string_view kOfWork[] = {"condvar", "cond", "condition", "await",
                                          "future",  "recv", "channel",   "notification"};
  for (const std::string& word : words_of_name(name)) {
    if (std::ranges::count(kOfWork, word) > 0) return WaitPurpose::kWork;
    if (std::ranges::count(kOfLocks, word) > 0) return WaitPurpose::kLock;
  }
  return WaitPurpose::kUnknown;
}

// Python's own function comes last, but knows best.
WaitPurpose WaitPurposes::search(model::StackId stack) {
  constexpr int kNativeLevels = 5;
  constexpr int kLevels = 12;
  const ingest::CodeTables& code = recording_.code();
  WaitPurpose purpose = WaitPurpose::kUnknown;
  int native_levels = 0;
  for (int level = 0; stack && level < kLevels; ++level, stack = code.stacks()[stack].caller) {
    const model::LocationId location = code.stacks()[stack].location;
    const auto frames = code.frames_of(location);
    const model::Function* function =
        frames.empty() ? nullptr : &code.functions()[frames.front().function];
    if (function && function->language == model::Language::kPython)
      return purpose_of_python(*function, function->file ? code.files()[function->file].path : "",
                               purpose);
    if (purpose != WaitPurpose::kUnknown || native_levels >= kNativeLevels) continue;
    const model::Location& place = code.locations()[location];
    const std::string name =
        recording_.symbolizer().function_at(code.modules()[place.module], place.address);
    purpose = purpose_of_function(name);
    // Windows passes a wait through several of these.
    native_levels += name.find("WaitFor") == std::string::npos;
  }
  return purpose;
}

WaitPurpose WaitPurposes::of_stack(model::StackId stack) {
  const auto [entry, is_new] = by_stack_.try_emplace(stack);
  if (is_new) entry->second = search(stack);
  return entry->second;
}

bool WaitPurposes::is_futex_of_lock(model::StackId stack, bool looks_like_lock) {
  if (const WaitPurpose purpose = of_stack(stack); purpose != WaitPurpose::kUnknown)
    return purpose == WaitPurpose::kLock;
  bool& always = has_looked_like_lock_.try_emplace(recording_.code().stacks()[stack].location, true)
                     .first->second;
  always &= looks_like_lock;
  return always;
}

}  // namespace sonde::record
