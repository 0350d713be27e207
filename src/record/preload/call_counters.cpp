#include "record/preload/call_counters.h"

#include <fmt/core.h>
#include <sys/shm.h>

#include <atomic>

#include "record/preload/shared_arena.h"

namespace sonde::record {
namespace {

// Days of nothing but calls. Only a stray write adds so many between two readings.
constexpr std::uint64_t kImpossibleRise = std::uint64_t{1} << 48;

}  // namespace

CallCounters::CallCounters(Recording& recording)
    : recording_(recording),
      samples_(recording.builder().samples({"calls"})),
      shared_(static_cast<wire::Counters*>(make_shared_memory(sizeof(wire::Counters), id_))) {}

CallCounters::~CallCounters() { shmdt(shared_); }

bool CallCounters::add(const wire::CallCounter& record, std::uint32_t stream, StreamState& state) {
  if (record.index >= wire::Counters::kLimit) return false;
  model::StackId stack;
  for (const std::uint64_t frame : {record.caller, record.callee}) {
    stack = state.image->frames.extend(recording_.builder(), stack, unwind::Frame(frame));
  }
  if (!stack) return false;
  counters_[{stream, state.thread}].push_back({record.index, stack});
  has_counted_ = true;
  return true;
}

void CallCounters::read(Tasks& tasks, bool is_last) {
  for (auto entry = counters_.begin(); entry != counters_.end();) {
    const auto [number, thread] = entry->first;
    const std::int64_t time_ns = recording_.profile().threads[thread].end_ns;
    for (Counter& counter : entry->second) {
      // A 32-bit thread adds to the halves in turn, so the count may seem to fall for a moment.
      const std::uint64_t rise =
          std::atomic_ref(shared_->counts[counter.index]).load(std::memory_order_relaxed) -
          counter.seen;
      if (rise == 0 || rise >= kImpossibleRise) continue;
      samples_.add({counter.stack, thread, time_ns, static_cast<std::int64_t>(rise)});
      counter.seen += rise;
    }
    const StreamState* stream = tasks.find_stream(number);
    entry = stream && stream->thread == thread ? std::next(entry) : counters_.erase(entry);
  }
  if (is_last) warn_of_gaps();
}

void CallCounters::warn_of_gaps() {
  if (!has_counted_) {
    recording_.warn({"No calls were counted: no code that ran was compiled with -pg.",
                     "Compile with -pg, by gcc, clang or winegcc. MinGW's -pg cannot be counted."});
  }
  if (shared_->uncounted == 0) return;
  const std::string cause = fmt::format("At least {} calls were not counted", shared_->uncounted);
  if (shared_->taken >= wire::Counters::kLimit) {
    recording_.warn({fmt::format("{}: all {} counters were in use, one for each pair of call site "
                                 "and callee in each thread.",
                                 cause, wire::Counters::kLimit),
                     "Record fewer processes or threads, or compile less code with -pg."});
  } else {
    recording_.warn({cause + ": memory ran out, or the recorder fell behind.",
                     "Read the counts as lower bounds."});
  }
}

}  // namespace sonde::record
