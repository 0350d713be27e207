#include "import/gprofng/address_space.h"

#include <algorithm>
#include <tuple>

#include "symbolize/frame_writer.h"

namespace sonde::import::gprofng {
namespace {

bool contains(const MapEvent& code, std::uint64_t address) {
  return address >= code.address && address - code.address < code.size;
}

}  // namespace

AddressSpace::AddressSpace(const std::vector<MapEvent>& events, Archive& archive,
                           model::Builder& builder)
    : archive_(archive), builder_(builder) {
  replay(events);
  std::ranges::stable_sort(placements_, {}, [](const Placement& row) { return row.code.address; });
  std::uint64_t highest_end = 0;
  for (Placement& placement : placements_) {
    highest_end = std::max(highest_end, placement.code.address + placement.code.size);
    placement.highest_end = highest_end;
  }
}

void AddressSpace::replay(const std::vector<MapEvent>& events) {
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::string>, std::size_t> known;
  std::map<std::uint64_t, std::size_t> loaded;  // by address
  const auto unload = [&](auto entry, std::int64_t time_ns) {
    placements_[entry->second].unloaded_ns.back() = time_ns;
    unloads_ns_.push_back(time_ns);
    return loaded.erase(entry);
  };
  for (const MapEvent& event : events) {
    auto next = loaded.lower_bound(event.address);
    if (event.kind == MapEvent::Kind::kFunction) {
      functions_[event.address] = event;
    } else if (event.kind == MapEvent::Kind::kUnmap) {
      if (next != loaded.end() && next->first == event.address) unload(next, event.time_ns);
    } else {
      // Code replaces whatever it overlaps.
      if (next != loaded.begin() &&
          contains(placements_[std::prev(next)->second].code, event.address)) {
        unload(std::prev(next), event.time_ns);
      }
      while (next != loaded.end() && contains(event, next->first))
        next = unload(next, event.time_ns);
      const auto [entry, is_new] = known.try_emplace(
          {event.address, event.size, event.file_offset, event.name}, placements_.size());
      if (is_new) placements_.push_back({event});
      placements_[entry->second].unloaded_ns.push_back(INT64_MAX);
      loaded[event.address] = entry->second;
    }
  }
}

std::size_t AddressSpace::epoch_at(std::int64_t time_ns) const {
  return std::ranges::lower_bound(unloads_ns_, time_ns) - unloads_ns_.begin();
}

// gprofng notes a library only after its constructors have run. So the time of loading says little,
// and the code at an address is whichever is unloaded next.
AddressSpace::Placement* AddressSpace::placement_at(std::uint64_t address, std::int64_t time_ns) {
  Placement* best = nullptr;
  std::int64_t best_unloaded_ns = INT64_MAX;
  auto after = std::ranges::upper_bound(placements_, address, {},
                                        [](const Placement& row) { return row.code.address; });
  for (; after != placements_.begin() && after[-1].highest_end > address; --after) {
    Placement& candidate = after[-1];
    const auto unloaded = std::ranges::lower_bound(candidate.unloaded_ns, time_ns);
    if (!contains(candidate.code, address) || unloaded == candidate.unloaded_ns.end()) continue;
    if (*unloaded > best_unloaded_ns) continue;
    best = &candidate;
    best_unloaded_ns = *unloaded;
  }
  return best;
}

model::LocationId AddressSpace::generated(std::uint64_t address, const MapEvent* code) {
  if (!generated_)
    generated_ = builder_.module({.kind = model::ModuleKind::kGenerated, .path = "[generated]"});
  if (const auto after = functions_.upper_bound(address);
      after != functions_.begin() && contains(std::prev(after)->second, address)) {
    code = &std::prev(after)->second;
  }
  const model::LocationId location = builder_.location(generated_, address);
  if (code && builder_.profile().frames_of(location).empty())
    symbolize::FrameWriter(builder_, generated_).write(location, code->name);
  return location;
}

AddressSpace::Code AddressSpace::code_at(std::uint64_t address, std::int64_t time_ns) {
  Placement* placement = placement_at(address, time_ns);
  if (!placement) return {generated(address, nullptr)};
  const MapEvent& code = placement->code;
  if (code.kind == MapEvent::Kind::kGeneratedCode) return {generated(address, &code)};
  if (!placement->file) placement->file = &archive_.code_file(code.name);
  const std::uint64_t linked =
      placement->file->address_of(address - code.address + code.file_offset);
  placement->bias = address - linked;
  return {builder_.location(placement->file->module, linked), placement->file};
}

std::optional<model::Location> AddressSpace::variable_at(std::uint64_t address) const {
  // A file's data follows its code.
  const auto after = std::ranges::upper_bound(
      placements_, address, {}, [](const Placement& row) { return row.code.address; });
  if (after == placements_.begin()) return std::nullopt;
  const Placement& below = after[-1];
  if (!below.file || !below.file->binary) return std::nullopt;
  for (const binary::Segment& segment : below.file->binary->layout().segments) {
    if (segment.contains(address - below.bias))
      return model::Location{below.file->module, address - below.bias};
  }
  return std::nullopt;
}

}  // namespace sonde::import::gprofng
