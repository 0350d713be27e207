#include "record/kernel/events.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/durations.h"
#include "record/clock.h"
#include "record/perf_event.h"
#include "unwind/isas.h"

namespace sonde::record::kernel {
namespace {

// Every event asks for these, and some for PERF_SAMPLE_PERIOD too.
constexpr std::uint64_t kSampleFields =
    kOriginFields | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;

std::uint64_t best_read_format() {
  perf_event_attr event = disabled_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  event.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_LOST;
  return open_event(event, kOwnThread, kAnyCpu) ? event.read_format
                                                : std::uint64_t{PERF_FORMAT_TOTAL_TIME_RUNNING};
}

Error counter_refusal(const Counter& counter, int error) {
  if (error == EINVAL && counter.period == 0) {
    return Error(
        "the kernel will not sample {} at this rate; lower --rate, or raise "
        "kernel.perf_event_max_sample_rate",
        counter.name);
  }
  if (error == EBUSY) return Error("another profiler holds the counters; end it, and try again");
  if (error != ENOENT && error != EOPNOTSUPP && error != ENODEV && error != EINVAL) {
    return refusal(error);
  }
  return Error(
      "this machine cannot sample on {}; virtual machines often have no hardware counters. "
      "sonde record --counter list shows what it has",
      counter.name);
}

}  // namespace

perf::Layout SampledEvent::layout() const { return {event, &unwind::kOwnIsa}; }

Events::Events(RingSet& rings, std::uint32_t rate_hz, const std::vector<Counter>& counters,
               bool wants_kernel_frames, bool wake_at_each_sample)
    : rings_(rings),
      sees_kernel_(may_sample_kernel()),
      wake_at_each_sample_(wake_at_each_sample),
      read_format_(best_read_format()) {
  add_clock(rate_hz, wants_kernel_frames);
  for (const Counter& counter : counters) add_counter(counter, rate_hz);
}

perf_event_attr Events::sampling_event(std::uint32_t type, std::uint64_t config) const {
  perf_event_attr event = disabled_event(type, config);
  event.exclude_kernel = !sees_kernel_;
  event.inherit = 1;
  event.read_format = read_format_;
  event.wakeup_events = wake_at_each_sample_;
  event.sample_id_all = 1;
  event.sample_type = kSampleFields | PERF_SAMPLE_PERIOD;
  event.exclude_callchain_kernel = 1;
  event.sample_regs_user = unwind::kOwnIsa.perf_register_mask();
  event.sample_stack_user = rings_.stack_size();
  return event;
}

// A stopped event reports nothing, so the clocks that take turns leave that to a third one.
void Events::add_clock(std::uint32_t rate_hz, bool wants_kernel_frames) {
  perf_event_attr event = sampling_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  tracker_ = event;
  tracker_.sample_type = kOriginFields;
  tracker_.task = 1;
  tracker_.comm = 1;
  tracker_.comm_exec = 1;
  tracker_.mmap = 1;
  tracker_.mmap2 = 1;
  event.sample_period = kSecond / rate_hz;
  event.exclude_callchain_kernel = !wants_kernel_frames;
  if (!open_event(event, kOwnThread, kAnyCpu)) throw refusal(errno);
  sources_.push_back({.event = event});
}

void Events::add_counter(const Counter& counter, std::uint32_t rate_hz) {
  perf_event_attr event = sampling_event(counter.type, counter.config);
  if (counter.counts_context_switches() && !sees_kernel_) {
    event.config = PERF_COUNT_SW_DUMMY;
    event.context_switch = 1;
  } else if (counter.period == 0) {
    event.freq = 1;
    event.sample_freq = rate_hz;
  } else {
    // With the period among its fields, a software event is sampled every time that it occurs.
    event.sample_type = kSampleFields;
    event.sample_period = counter.period;
  }
  if (!open_event(event, kOwnThread, kAnyCpu)) throw counter_refusal(counter, errno);
  sources_.push_back({counter, event});
}

Events::OpenEvent Events::open_on(perf_event_attr event, std::uint32_t tid,
                                  std::size_t ring) const {
  OpenEvent opened = {open_event(event, tid, rings_.rings()[ring].cpu())};
  const int fd = opened.descriptor.get();
  // A CPU may have gone offline, or be of a kind that lacks a counter.
  if (fd < 0 && (errno == ESRCH || errno == ENODEV || errno == ENOENT)) return opened;
  if (fd < 0 && (errno == EACCES || errno == EPERM)) {
    throw Error(
        "process {} may not be sampled, since it is another user's or has changed its "
        "privileges; record as root, or with CAP_SYS_PTRACE",
        tid);
  }
  if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &opened.id) != 0 ||
      ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, rings_.descriptor(ring)) != 0) {
    throw refusal(errno);
  }
  return opened;
}

// Two that differ, so that a program in step with one is not in step with the other.
std::array<std::int64_t, 2> Events::draw_periods() {
  constexpr double kLeastSpread = 0.02;
  constexpr double kMostSpread = 0.06;
  const auto mean_ns = static_cast<std::int64_t>(clock().event.sample_period);
  const auto spread_ns = static_cast<std::int64_t>(
      std::uniform_real_distribution(kLeastSpread, kMostSpread)(random_) * mean_ns);
  return {mean_ns - spread_ns, mean_ns + spread_ns};
}

bool Events::attach(std::uint32_t tid, Start start) {
  Attachment attachment;
  const auto open_started = [&](perf_event_attr event, std::size_t ring) {
    event.enable_on_exec = start == Start::kAtExec;
    OpenEvent opened = open_on(event, tid, ring);
    if (opened.descriptor && start == Start::kNow) {
      ioctl(opened.descriptor.get(), PERF_EVENT_IOC_ENABLE, 0);
    }
    return opened;
  };
  for (std::size_t ring = 0; ring < rings_.rings().size(); ++ring) {
    for (const SampledEvent& source : sources_) {
      OpenEvent opened = open_started(source.counter ? source.event : tracker_, ring);
      if (!opened.descriptor && errno == ESRCH) return false;
      opened.source = &source;
      if (opened.descriptor) attachment.events.push_back(std::move(opened));
    }
    const auto [first_ns, second_ns] = draw_periods();
    perf_event_attr event = clock().event;
    event.sample_period = second_ns;
    OpenEvent second = open_on(event, tid, ring);
    event.sample_period = first_ns;
    OpenEvent first = open_started(event, ring);
    if (!first.descriptor && errno == ESRCH) return false;
    if (!first.descriptor || !second.descriptor) continue;
    attachment.clocks.push_back(
        AlternatingClock({{{std::move(first.descriptor), first.id, first_ns},
                           {std::move(second.descriptor), second.id, second_ns}}}));
  }
  // Where a child has inherited all events, the kernel may swap its copies with the originals, and
  // once that child has ended the period can no longer be changed. So one event is not inherited.
  attachment.uninherited =
      open_event(disabled_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY), tid, kAnyCpu);
  for (const OpenEvent& event : attachment.events) source_of_event_[event.id] = event.source;
  for (AlternatingClock& sampler : attachment.clocks) {
    for (const AlternatingClock::Half& half : sampler.halves()) {
      source_of_event_[half.id] = &clock();
      clock_of_event_[half.id] = &sampler;
    }
  }
  // The id is in use again, while descendants of its former thread may live on.
  if (auto former = attachments_.extract(tid)) {
    former.key() = next_spare_key_++;
    attachments_.insert(std::move(former));
  }
  attachments_[tid] = std::move(attachment);
  return true;
}

void Events::detach(std::uint32_t tid) {
  const auto entry = attachments_.extract(tid);
  if (!entry) return;
  for (const OpenEvent& event : entry.mapped().events) {
    add_count(event.descriptor, detached_[event.source]);
    source_of_event_.erase(event.id);
  }
  add_losses(entry.mapped(), detached_[&clock()]);
  for (AlternatingClock& sampler : entry.mapped().clocks) {
    std::erase(due_clocks_, &sampler);
    for (const AlternatingClock::Half& half : sampler.halves()) {
      source_of_event_.erase(half.id);
      clock_of_event_.erase(half.id);
    }
  }
}

std::vector<std::uint32_t> Events::list_ended() {
  std::vector<std::uint32_t> ended;
  events_at_last_look_ = 0;
  for (const auto& [tid, attachment] : attachments_) {
    if (attachment.events.empty()) continue;
    pollfd request = {attachment.events.front().descriptor.get()};
    if (poll(&request, 1, 0) > 0 && (request.revents & POLLHUP) != 0) {
      ended.push_back(tid);
    } else {
      events_at_last_look_ += attachment.events.size() + 2 * attachment.clocks.size();
    }
  }
  return ended;
}

void Events::stop() const {
  for (const auto& [tid, attachment] : attachments_) {
    for (const OpenEvent& event : attachment.events)
      ioctl(event.descriptor.get(), PERF_EVENT_IOC_DISABLE, 0);
    for (const AlternatingClock& sampler : attachment.clocks) {
      for (const auto& half : sampler.halves()) ioctl(half.event.get(), PERF_EVENT_IOC_DISABLE, 0);
    }
  }
}

const SampledEvent* Events::find_source(std::uint64_t event) const {
  const auto found = source_of_event_.find(event);
  return found == source_of_event_.end() ? nullptr : found->second;
}

void Events::add_count(const Descriptor& event, Count& sum) {
  Count count;
  if (::read(event.get(), &count, sizeof count) <= 0) return;
  sum = {sum.value + count.value, sum.running_ns + count.running_ns, sum.lost + count.lost};
}

void Events::add_losses(const Attachment& attachment, Count& sum) {
  Count of_clocks;
  for (const AlternatingClock& sampler : attachment.clocks) {
    for (const AlternatingClock::Half& half : sampler.halves()) add_count(half.event, of_clocks);
  }
  sum.lost += of_clocks.lost;
}

std::uint64_t Events::read_losses() const {
  Count sum;
  for (const SampledEvent& source : sources_) sum.lost += read(source).lost;
  for (const auto& [tid, attachment] : attachments_) add_losses(attachment, sum);
  return sum.lost;
}

Count Events::read(const SampledEvent& source) const {
  const auto detached = detached_.find(&source);
  Count sum = detached == detached_.end() ? Count() : detached->second;
  for (const auto& [tid, attachment] : attachments_) {
    for (const OpenEvent& event : attachment.events) {
      if (event.source == &source) add_count(event.descriptor, sum);
    }
  }
  return sum;
}

void Events::set_clock_period(std::int64_t period_ns) {
  sources_.front().event.sample_period = period_ns;
  for (auto& [tid, attachment] : attachments_) {
    for (AlternatingClock& sampler : attachment.clocks) sampler.set_periods(draw_periods());
  }
}

void Events::alternate_clocks() {
  // A change interrupts each thread that has the clock, so with many threads it comes more seldom.
  constexpr std::int64_t kRestPerWork = 100;
  if (due_clocks_.empty() || monotonic_ns() < next_turn_ns_) return;
  const std::int64_t before_ns = *read_clock(CLOCK_THREAD_CPUTIME_ID);
  for (AlternatingClock* sampler : std::exchange(due_clocks_, {}))
    sampler->change_turns(clock_offset_ns_);
  next_turn_ns_ =
      monotonic_ns() + kRestPerWork * (*read_clock(CLOCK_THREAD_CPUTIME_ID) - before_ns);
}

std::int64_t Events::maintain_clocks() {
  std::int64_t unsampled_ns = 0;
  for (auto& [tid, attachment] : attachments_) {
    for (AlternatingClock& sampler : attachment.clocks) {
      sampler.repeat_last_change();
      if (!sampler.has_kept_periods_long()) continue;
      sampler.set_periods(draw_periods());
      unsampled_ns += static_cast<std::int64_t>(clock().event.sample_period);
    }
  }
  return unsampled_ns;
}

std::int64_t Events::count_events(const SampledEvent& source, const perf::Record& record,
                                  const perf::Sample& sample) {
  if (!source.has_period()) return static_cast<std::int64_t>(source.event.sample_period);
  const auto period = static_cast<std::int64_t>(sample.period);
  if (source.event.type != PERF_TYPE_SOFTWARE) return period;
  // A software event tells the period that begins with the sample, and may never run out.
  return std::exchange(next_periods_[record.tid].try_emplace(record.instance, period).first->second,
                       period);
}

std::int64_t Events::count_sample(const SampledEvent& source, const perf::Record& record,
                                  const perf::Sample& sample) {
  const auto found = clock_of_event_.find(record.event);
  if (found == clock_of_event_.end()) return count_events(source, record, sample);
  AlternatingClock& sampler = *found->second;
  const bool was_due = sampler.has_had_its_turn();
  const std::int64_t time_ns = sampler.count_sample(record, sample);
  if (!was_due && sampler.has_had_its_turn()) due_clocks_.push_back(&sampler);
  return time_ns;
}

}  // namespace sonde::record::kernel
