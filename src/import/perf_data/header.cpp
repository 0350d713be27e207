#include "import/perf_data/header.h"

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "base/text.h"
#include "import/foreign_profile.h"
#include "unwind/isas.h"

namespace sonde::import::perf_data {
namespace {

using perf::Fields;

constexpr std::size_t kPipeHeaderSize = 16;
constexpr std::size_t kFeatureCount = 256;
constexpr std::size_t kSectionSize = 16;

enum Feature : std::uint8_t {
  kBuildIds = 2,
  kHost = 3,
  kKernelRelease = 4,
  kCpu = 6,
  kCommand = 11,
  kEventNames = 12,
  kFolderVersion = 24,
  kClock = 29,
};

struct Section {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  explicit Section(Fields& fields) : offset(fields.next()), size(fields.next()) {}
  std::string_view of(std::string_view file) const {
    return file.substr(std::min<std::uint64_t>(offset, file.size()), size);
  }
};

std::string take_text(Fields& fields) {
  return std::string(Fields(fields.bytes(fields.next<std::uint32_t>())).text());
}

// Its size grows with the kernel. Members that a file lacks are 0.
perf_event_attr parse_attributes(std::string_view bytes, std::endian order) {
  Fields fields(bytes, order);
  perf_event_attr event{};
  event.type = fields.next<std::uint32_t>();
  fields.next<std::uint32_t>();  // its size
  event.config = fields.next();
  event.sample_period = fields.next();
  event.sample_type = fields.next();
  event.read_format = fields.next();
  const std::string_view flags = fields.words(1);
  const auto flag = [&](unsigned number) {
    const unsigned bit = order == std::endian::little ? number % 8 : 7 - number % 8;
    return number / 8 < flags.size() && (flags[number / 8] >> bit & 1) != 0;
  };
  event.inherit = flag(1);
  event.freq = flag(10);
  event.sample_id_all = flag(18);
  event.use_clockid = flag(25);
  fields.words(3);  // for wake-ups and breakpoints
  event.branch_sample_type = fields.next();
  event.sample_regs_user = fields.next();
  event.sample_stack_user = fields.next<std::uint32_t>();
  event.clockid = fields.next<std::int32_t>();
  fields.bytes(12);  // for interrupted registers and hardware traces
  event.sample_max_stack = fields.next<std::uint16_t>();
  return event;
}

// For a file that lacks the names.
std::string usual_name(const perf_event_attr& event) {
  constexpr std::string_view kHardware[] = {"cycles",       "instructions", "cache-references",
                                            "cache-misses", "branches",     "branch-misses"};
  constexpr std::string_view kSoftware[] = {"cpu-clock",        "task-clock",     "page-faults",
                                            "context-switches", "cpu-migrations", "minor-faults",
                                            "major-faults"};
  if (event.type == PERF_TYPE_HARDWARE && event.config < std::size(kHardware)) {
    return std::string(kHardware[event.config]);
  }
  if (event.type == PERF_TYPE_SOFTWARE && event.config < std::size(kSoftware)) {
    return std::string(kSoftware[event.config]);
  }
  return fmt::format("event-{}-{:#x}", event.type, event.config);
}

}  // namespace

Header::Header(std::string_view file)
    : order(file.starts_with(kMagic) ? std::endian::little : std::endian::big) {
  Fields fields(file, order);
  fields.bytes(kMagic.size());
  if (fields.next() == kPipeHeaderSize) {
    records = fields.rest();
    return;
  }
  const std::uint64_t event_size = fields.next();
  const Section event_table(fields);
  Section data(fields);
  fields.bytes(kSectionSize);
  const std::string_view bitmap = fields.bytes(kFeatureCount / 8);
  if (bitmap.size() < kFeatureCount / 8) throw Error("it is cut short within its header");
  read_events(file, event_table.of(file), event_size);

  // perf writes the size, and the features after the records, only when it ends.
  if (data.size == 0) data.size = UINT64_MAX;
  records = data.of(file);
  is_cut_short = records.size() < data.size;
  if (!is_cut_short) read_features(file, bitmap, {records.end(), file.end()});
}

void Header::read_events(std::string_view file, std::string_view table, std::uint64_t entry_size) {
  if (entry_size < PERF_ATTR_SIZE_VER0 + kSectionSize || entry_size > table.size()) {
    throw Error("its list of events is damaged");
  }
  std::uint64_t id_bytes = 0;
  for (Fields entries(table, order); entries.rest().size() >= entry_size;) {
    const std::string_view attributes = entries.bytes(entry_size - kSectionSize);
    const std::string_view ids = Section(entries).of(file);
    id_bytes += ids.size();
    if (id_bytes > file.size()) throw Error("its list of events is damaged");
    add_event(attributes, ids);
  }
}

void Header::add_event(std::string_view attributes, std::string_view ids) {
  if (events.size() == ForeignProfile::kMostMetrics) {
    throw Error("it has more than {} events", ForeignProfile::kMostMetrics);
  }
  for (Fields list(ids, order); !list.empty();) event_of_id_[list.next()] = events.size();
  const perf_event_attr event = parse_attributes(attributes, order);
  events.push_back({event, perf::Layout(event, kernel_isa(), order), usual_name(event)});
}

void Header::read_features(std::string_view file, std::string_view bitmap, std::string_view table) {
  const auto is_set = [&](std::size_t number, std::size_t word_size) {
    const std::size_t byte = number / 8;
    return (bitmap[order == std::endian::little ? byte : byte ^ (word_size - 1)] >> number % 8 &
            1) != 0;
  };
  // The bitmap has the writer's words, whose size shows in where the host's bit is.
  const std::size_t word_size = is_set(kHost, 8) ? 8 : 4;
  Fields sections(table, order);
  for (std::size_t number = 0; number < kFeatureCount; ++number) {
    if (!is_set(number, word_size)) continue;
    is_cut_short |= sections.rest().size() < kSectionSize;
    const Section section(sections);
    is_cut_short |= section.of(file).size() < section.size;
    if (!is_cut_short) take_feature(number, Fields(section.of(file), order));
  }
}

// A file that does not name its CPU is taken to be of this machine.
const unwind::Isa* Header::kernel_isa() const {
  if (order != std::endian::native) return nullptr;
  if (cpu.empty()) return &unwind::kOwnIsa;
  const bool is_i386 = cpu.size() == 4 && cpu.starts_with('i') && cpu.ends_with("86");
  return unwind::isa_of(is_i386 ? wire::Abi::kI386 : wire::abi_of_cpu(cpu));
}

void Header::take_feature(std::uint64_t number, Fields content) {
  switch (number) {
    case kBuildIds:
      while (!content.empty()) {
        content.next<std::uint32_t>();  // a type
        const auto misc = content.next<std::uint16_t>();
        const std::size_t size = content.next<std::uint16_t>() - sizeof(perf_event_header);
        take_build_id(Fields(content.bytes(size), order), misc);
      }
      break;
    case kHost:
      host = take_text(content);
      break;
    case kKernelRelease:
      kernel_release = take_text(content);
      break;
    case kCpu:
      cpu = take_text(content);
      for (Event& event : events) event.layout.isa = kernel_isa();
      break;
    case kCommand:
      command.clear();
      for (auto left = content.next<std::uint32_t>(); left > 0 && !content.empty(); --left) {
        command.push_back(take_text(content));
      }
      break;
    case kEventNames:
      take_event_names(content);
      break;
    case kFolderVersion:
      is_in_folder = true;
      break;
    case kClock: {
      content.words(1);  // a version, and which clock it is
      const std::uint64_t unix_ns = content.next();
      unix_minus_clock_ns = static_cast<std::int64_t>(unix_ns - content.next());
      break;
    }
    default:
      break;
  }
}

void Header::take_event_names(Fields content) {
  const auto count = content.next<std::uint32_t>();
  const auto attributes_size = content.next<std::uint32_t>();
  for (std::size_t index = 0; index < std::min<std::size_t>(count, events.size()); ++index) {
    content.bytes(attributes_size);
    const auto ids = content.next<std::uint32_t>();
    if (std::string name = take_text(content); !name.empty()) events[index].name = std::move(name);
    content.words(ids);
  }
}

void Header::take_build_id(Fields body, std::uint16_t misc) {
  constexpr std::uint16_t kHasSize = 1 << 15;
  constexpr std::size_t kLongestId = 20;
  constexpr std::string_view kPadding("\0\0\0\0", 4);
  body.next<std::int32_t>();  // a pid, for guests
  std::string_view id = body.bytes(kLongestId);
  const std::size_t size = body.next<std::uint8_t>();
  body.bytes(3);
  if (misc & kHasSize) id = id.substr(0, size);
  while ((misc & kHasSize) == 0 && id.ends_with(kPadding)) id.remove_suffix(kPadding.size());
  build_ids_[std::string(body.text())] = to_hex(id);
}

void Header::take(const perf::Record& record) {
  constexpr std::uint64_t kNewName = 2;
  Fields body = record.body();
  if (record.type == kEventRecord) {
    Fields start = body;
    start.next<std::uint32_t>();
    const std::string_view attributes = body.bytes(start.next<std::uint32_t>());
    add_event(attributes, body.rest());
  } else if (record.type == kBuildIdRecord) {
    take_build_id(body, record.misc);
  } else if (record.type == kFeatureRecord) {
    const std::uint64_t number = body.next();
    if (!body.empty()) take_feature(number, body);
  } else if (record.type == kEventUpdateRecord && !events.empty() && body.next() == kNewName) {
    Event& event = events[index_of_event(body.next())];
    event.name = body.text();
  }
}

std::size_t Header::index_of_event(std::uint64_t id) const {
  if (events.size() == 1) return 0;
  const auto found = event_of_id_.find(id);
  return found == event_of_id_.end() ? 0 : found->second;
}

std::string Header::build_id_of(std::string_view path) const {
  const auto found = build_ids_.find(path);
  return found == build_ids_.end() ? "" : found->second;
}

}  // namespace sonde::import::perf_data
