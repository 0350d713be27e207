#pragma once

#include "ingest/label_sets.h"
#include "record/preload/arena_reader.h"
#include "record/preload/call_counters.h"
#include "record/preload/cpu_samples.h"
#include "record/preload/departures.h"
#include "record/preload/launch_ledger.h"
#include "record/preload/module_files.h"
#include "record/preload/precautions.h"
#include "record/preload/tasks.h"
#include "record/preload/tracing/tracing.h"

namespace sonde::record {

// Checks each record, which the program may have damaged, and hands it to whatever it concerns.
class Decoder {
 public:
  struct Targets {
    Recording& recording;
    Tasks& tasks;
    CpuSamples& samples;
    LaunchLedger& launches;
    Departures& departures;
    Precautions& precautions;
    std::optional<CallCounters>& calls;
    Tracing& tracing;
    ModuleFiles& files;
  };

  Decoder(const Targets& targets, std::int64_t period_ns) : to_(targets), period_ns_(period_ns) {}

  // `now_ns` is the profile's time, which no record can be later than.
  void decode(const RawRecord& record, std::int64_t now_ns);

  bool found_damage() const { return found_damage_; }

 private:
  // Each of these returns false if the record makes no sense.
  template <typename Record>
  bool unpack(const RawRecord& raw);
  bool take(const wire::ImageStart& record, std::string_view tail);
  bool take(const wire::ThreadStart& record, std::string_view tail);
  bool take(const wire::SideStream& record, std::string_view tail);
  bool take(const wire::Launch& record, std::string_view tail);
  bool take(const wire::LaunchFailed& record, std::string_view tail);
  bool take(const wire::Notice& record, std::string_view tail);
  bool take(const wire::Withdrawal& record, std::string_view tail);
  bool take(const wire::Pause& record, std::string_view tail);
  bool take(const wire::CodeName& record, std::string_view tail);
  bool take(const wire::Mark& record, std::string_view tail);
  bool take(const wire::ThreadEnd& record, std::string_view tail, StreamState& stream);
  bool take(const wire::Module& record, std::string_view tail, StreamState& stream);
  static bool take(const wire::ModuleBytes& record, std::string_view tail, StreamState& stream);
  bool take(const wire::StackFrames& record, std::string_view tail, StreamState& stream);
  bool take(const wire::Sample& record, std::string_view tail, StreamState& stream);
  bool take(const wire::CallCounter& record, std::string_view tail, StreamState& stream);
  bool take(const wire::PythonFunction& record, std::string_view tail, StreamState& stream);
  bool take(const wire::UnknownPython& record, std::string_view tail);
  bool take(const wire::JavaMethod& record, std::string_view tail, StreamState& stream);
  bool take(const wire::UnknownJvm& record, std::string_view tail);
  bool take(const wire::JavaScriptFunction& record, std::string_view tail, StreamState& stream);
  bool take(const wire::UnknownV8& record, std::string_view tail);
  bool take(const wire::ThreadName& record, std::string_view tail, StreamState& stream);
  bool take(const wire::Labels& record, std::string_view tail, StreamState& stream);

  bool is_possible(std::uint64_t cpu_ns) const;

  const Targets to_;
  const std::int64_t period_ns_;
  ingest::LabelSets labels_{to_.recording};
  // Of the record at hand.
  std::uint32_t stream_ = 0;
  std::int64_t time_ns_ = 0;
  bool found_damage_ = false;
};

}  // namespace sonde::record
