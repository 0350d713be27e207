#include "record/preload/decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/durations.h"
#include "base/text.h"
#include "model/warnings/java.h"
#include "model/warnings/preload_engine.h"
#include "model/warnings/tracing.h"
#include "record/java/functions.h"
#include "record/node/functions.h"
#include "record/python/functions.h"
#include "record/wine.h"
#include "unwind/trace.h"

namespace sonde::record {
namespace {

constexpr std::size_t kLargestModuleBytes = 1 << 20;

}  // namespace

void Decoder::decode(const RawRecord& record, std::int64_t now_ns) {
  stream_ = record.stream;
  time_ns_ =
      std::min(to_.recording.since_start(static_cast<std::int64_t>(record.header.time_ns)), now_ns);
  bool is_sound = false;
  switch (record.header.kind) {
    case wire::Kind::kUnset:
      break;
    case wire::Kind::kImageStart:
      is_sound = unpack<wire::ImageStart>(record);
      break;
    case wire::Kind::kThreadStart:
      is_sound = unpack<wire::ThreadStart>(record);
      break;
    case wire::Kind::kThreadEnd:
      is_sound = unpack<wire::ThreadEnd>(record);
      break;
    case wire::Kind::kModule:
      is_sound = unpack<wire::Module>(record);
      break;
    case wire::Kind::kModuleBytes:
      is_sound = unpack<wire::ModuleBytes>(record);
      break;
    case wire::Kind::kStackFrames:
      is_sound = unpack<wire::StackFrames>(record);
      break;
    case wire::Kind::kSample:
      is_sound = unpack<wire::Sample>(record);
      break;
    case wire::Kind::kCallCounter:
      is_sound = unpack<wire::CallCounter>(record);
      break;
    case wire::Kind::kSideStream:
      is_sound = unpack<wire::SideStream>(record);
      break;
    case wire::Kind::kLaunch:
      is_sound = unpack<wire::Launch>(record);
      break;
    case wire::Kind::kLaunchFailed:
      is_sound = unpack<wire::LaunchFailed>(record);
      break;
    case wire::Kind::kNotice:
      is_sound = unpack<wire::Notice>(record);
      break;
    case wire::Kind::kWithdrawal:
      is_sound = unpack<wire::Withdrawal>(record);
      break;
    case wire::Kind::kPause:
      is_sound = unpack<wire::Pause>(record);
      break;
    case wire::Kind::kCodeName:
      is_sound = unpack<wire::CodeName>(record);
      break;
    case wire::Kind::kMark:
      is_sound = unpack<wire::Mark>(record);
      break;
    case wire::Kind::kPythonFunction:
      is_sound = unpack<wire::PythonFunction>(record);
      break;
    case wire::Kind::kUnknownPython:
      is_sound = unpack<wire::UnknownPython>(record);
      break;
    case wire::Kind::kJavaMethod:
      is_sound = unpack<wire::JavaMethod>(record);
      break;
    case wire::Kind::kUnknownJvm:
      is_sound = unpack<wire::UnknownJvm>(record);
      break;
    case wire::Kind::kJavaScriptFunction:
      is_sound = unpack<wire::JavaScriptFunction>(record);
      break;
    case wire::Kind::kUnknownV8:
      is_sound = unpack<wire::UnknownV8>(record);
      break;
    case wire::Kind::kThreadName:
      is_sound = unpack<wire::ThreadName>(record);
      break;
    case wire::Kind::kLabels:
      is_sound = unpack<wire::Labels>(record);
      break;
    default:
      is_sound = to_.tracing.decode(record, time_ns_);
      break;
  }
  found_damage_ |= !is_sound;
}

template <typename Record>
bool Decoder::unpack(const RawRecord& raw) {
  Record record;
  if (!raw.copy_to(record)) return false;
  const std::string_view tail = raw.bytes.substr(sizeof record);
  if constexpr (requires { record.cpu_ns; }) {
    if (!is_possible(record.cpu_ns)) return false;
  }
  if constexpr (requires { take(record, tail); }) {
    return take(record, tail);
  } else {
    StreamState* stream = to_.tasks.find_stream(raw.stream);
    return stream && take(record, tail, *stream);
  }
}

// No thread is older than the recording.
bool Decoder::is_possible(std::uint64_t cpu_ns) const {
  return cpu_ns <= static_cast<std::uint64_t>(2 * time_ns_ + 8 * period_ns_ + kSecond);
}

bool Decoder::take(const wire::ImageStart& record, std::string_view tail) {
  if (record.forked_from == 0) to_.launches.note_start(record.pid);
  if (is_foreign(record.abi, wire::kOwnAbi)) {
    to_.recording.warn(model::warnings::kEmulated(name_of(record.abi)));
  }
  to_.tasks.begin_image(record, tail, time_ns_);
  return true;
}

bool Decoder::take(const wire::ThreadStart& record, std::string_view /*tail*/) {
  to_.tasks.begin_thread(stream_, record, time_ns_);
  if (const StreamState* stream = to_.tasks.find_stream(stream_))
    to_.tracing.begin_thread(*stream, time_ns_);
  return true;
}

bool Decoder::take(const wire::SideStream& record, std::string_view /*tail*/) {
  to_.tasks.begin_side_stream(stream_, record.image);
  return true;
}

bool Decoder::take(const wire::Launch& record, std::string_view tail) {
  std::string name(base_name(tail));
  to_.tasks.note_exec(record, time_ns_);
  if (record.obstacle == wire::Obstacle::kNone) {
    to_.launches.note_launch(record.pid, std::move(name));
  } else {
    to_.departures.take(record, std::move(name));
  }
  return true;
}

bool Decoder::take(const wire::LaunchFailed& record, std::string_view /*tail*/) {
  to_.departures.take(record);
  return true;
}

bool Decoder::take(const wire::Notice& record, std::string_view /*tail*/) {
  return to_.precautions.take(record);
}

bool Decoder::take(const wire::Withdrawal& record, std::string_view /*tail*/) {
  return to_.precautions.take(record);
}

bool Decoder::take(const wire::Pause& record, std::string_view /*tail*/) {
  to_.recording.pauses().note(time_ns_, record.is_paused != 0);
  if (record.is_for_good) to_.recording.pauses().end();
  return true;
}

bool Decoder::take(const wire::CodeName& record, std::string_view tail) {
  const Image* image = to_.tasks.find_image(record.image);
  if (image)
    to_.recording.generated_code().declare(image->process, record.address, record.size, tail);
  return image != nullptr;
}

bool Decoder::take(const wire::Mark& record, std::string_view tail) {
  const Image* image = to_.tasks.find_image(record.image);
  if (!image) return false;
  if (to_.recording.sink().has_room_for_mark()) {
    to_.tracing.note_mark(*image, time_ns_);
    to_.recording.sink().add(model::Mark{image->process, time_ns_, std::string(tail)});
  } else {
    to_.recording.warn(model::warnings::kTooManyMarks());
  }
  return true;
}

bool Decoder::take(const wire::ThreadEnd& record, std::string_view /*tail*/, StreamState& stream) {
  to_.tracing.end_thread(stream, record.ends_process != 0, time_ns_);
  to_.tasks.end_thread(stream, record, time_ns_);
  return true;
}

bool Decoder::take(const wire::Module& record, std::string_view tail, StreamState& stream) {
  if (record.build_id_size > sizeof record.build_id || record.module == 0) return false;
  model::Module module = {
      .path = std::string(tail.substr(0, tail.find('\0'))),
      .build_id = to_hex({reinterpret_cast<const char*>(record.build_id), record.build_id_size})};
  Image& image = *stream.image;
  if (record.role == wire::Module::kVdso) {
    module.path = "[vdso]";
    module.image = std::move(stream.module_bytes);
  }
  const std::uint64_t link_address =
      record.role == wire::Module::kPe ? read_pe_identity(module) : record.link_address;
  model::ModuleId id;
  if (record.role == wire::Module::kVdso || record.role == wire::Module::kPe) {
    id = to_.recording.add_module(module);
  } else if (record.role != wire::Module::kCollector) {
    id = to_.files.add(module, record, image);
  }
  image.frames.define_module(record.module, id, link_address);
  image.load_biases[id] = record.load_address - link_address;
  return true;
}

bool Decoder::take(const wire::PythonFunction& record, std::string_view tail, StreamState& stream) {
  if (record.name_size > tail.size()) return false;
  Image& image = *stream.image;
  if (image.frames.knows_function(record.number)) return true;
  const runtime::FunctionText function = {tail.substr(0, record.name_size),
                                          tail.substr(record.name_size), record.first_line};
  image.frames.define_function(
      record.number,
      python::add_function(to_.recording.code(), function, image.is_reachable ? image.pid : 0));
  return true;
}

bool Decoder::take(const wire::UnknownPython& record, std::string_view /*tail*/) {
  to_.recording.warn(python::warning_of_unknown_build(record.version));
  return true;
}

bool Decoder::take(const wire::JavaMethod& record, std::string_view tail, StreamState& stream) {
  std::string_view parts[std::extent_v<decltype(record.sizes)>];
  for (std::size_t index = 0; index < std::size(parts); ++index) {
    if (record.sizes[index] > tail.size()) return false;
    parts[index] = tail.substr(0, record.sizes[index]);
    tail.remove_prefix(record.sizes[index]);
  }
  Image& image = *stream.image;
  java::define_method(record.number, {parts[0], parts[1], parts[2], parts[3], record.first_line},
                      image.is_reachable ? image.pid : 0, image.frames, to_.recording.code());
  return true;
}

bool Decoder::take(const wire::UnknownJvm& /*record*/, std::string_view /*tail*/) {
  to_.recording.warn(model::warnings::kJvmUnknown());
  return true;
}

bool Decoder::take(const wire::JavaScriptFunction& record, std::string_view tail,
                   StreamState& stream) {
  if (record.name_size > tail.size()) return false;
  node::define_function(
      record.number,
      {tail.substr(0, record.name_size), tail.substr(record.name_size), record.first_line},
      stream.image->frames, to_.recording.code());
  return true;
}

bool Decoder::take(const wire::UnknownV8& record, std::string_view /*tail*/) {
  to_.recording.warn(node::warning_of_unknown_version(record.major, record.minor));
  return true;
}

bool Decoder::take(const wire::ThreadName& /*record*/, std::string_view tail, StreamState& stream) {
  ingest::TaskRegistry& tasks = to_.recording.tasks();
  if (tasks.knows(stream.thread)) tasks.name_by_runtime(stream.thread, tail);
  return true;
}

bool Decoder::take(const wire::Labels& /*record*/, std::string_view tail, StreamState& stream) {
  stream.labels = labels_.intern(tail);
  return true;
}

bool Decoder::take(const wire::ModuleBytes& record, std::string_view tail, StreamState& stream) {
  if (record.offset > std::min(stream.module_bytes.size(), kLargestModuleBytes)) return false;
  stream.module_bytes.resize(record.offset);
  stream.module_bytes += tail;
  return true;
}

bool Decoder::take(const wire::StackFrames& record, std::string_view tail, StreamState& stream) {
  ingest::StackInterner& stack = stream.working_stack;
  if (record.depth > std::min(stack.depth(), unwind::Trace::kMaxDepth + 1)) return false;
  const model::StackId whole =
      stack.replace_from(record.depth, tail, stream.image->frames, to_.recording.code());
  const Image& image = *stream.image;
  to_.recording.generated_code().watch(image.frames, image.process, image.is_reachable);
  if (record.slot == wire::StackFrames::kUnfinished) return true;
  if (record.slot >= wire::kMostStackSlots || stack.depth() == 0) return false;
  if (record.slot >= stream.slots.size()) stream.slots.resize(std::bit_ceil(record.slot + 1));
  stream.slots[record.slot] =
      whole ? whole : to_.recording.code().marker_stack(model::Marker::kUnplaced);
  return true;
}

bool Decoder::take(const wire::CallCounter& record, std::string_view /*tail*/,
                   StreamState& stream) {
  return to_.calls && to_.calls->add(record, stream_, stream);
}

bool Decoder::take(const wire::Sample& record, std::string_view /*tail*/, StreamState& stream) {
  if (record.slot >= stream.slots.size() || !stream.slots[record.slot] ||
      !is_possible(record.user_ns) || !is_possible(record.system_ns)) {
    return false;
  }
  to_.samples.take(record, stream, time_ns_);
  return true;
}

}  // namespace sonde::record
