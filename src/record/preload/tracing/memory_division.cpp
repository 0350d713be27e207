#include "record/preload/tracing/memory_division.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/file.h"
#include "record/memory_map.h"
#include "record/procfs.h"

namespace sonde::record {
namespace {

using MemoryPart = std::int64_t model::MemoryPeak::*;

struct AnonymousArea {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  ResidentPages pages;
  std::int64_t unclaimed_bytes = 0;
  MemoryPart owner;  // of what nothing claims
};

// By their starts.
std::map<std::uint64_t, std::uint64_t> read_own_mappings(const Image& image) {
  const std::string bytes = read_process_memory(image.pid, image.own_mappings,
                                                wire::kListedMappings * sizeof(wire::OwnMapping));
  std::map<std::uint64_t, std::uint64_t> ends;
  std::uint64_t entry[2];
  for (std::size_t at = 0; at + sizeof entry <= bytes.size(); at += sizeof entry) {
    std::memcpy(entry, bytes.data() + at, sizeof entry);
    if (entry[0] != 0) ends[entry[0]] = entry[0] + entry[1];
  }
  return ends;
}

bool is_shared_memory(const MemoryArea& area) {
  const auto starts = [&](std::string_view prefix) { return area.path.starts_with(prefix); };
  return area.is_shared && (area.path.empty() || starts("/dev/shm/") || starts("/dev/zero") ||
                            starts("/SYSV") || starts("/memfd:") || starts("["));
}

class Divider {
 public:
  Divider(const Image& image, HeapTracker& heap) : image_(image), heap_(heap) {}

  MemoryDivision divide() && {
    read_areas();
    std::vector<std::int64_t> by_site(heap_.site_limit());
    heap_.for_each_held(image_.process, [&](const Block& block, bool is_mapping) {
      // Where a sample stands for other blocks too, its first byte speaks for all.
      const bool is_sample = !is_mapping && block.bytes == heap_.sample_bytes();
      const std::int64_t bytes =
          claim(block.address, block.address + (is_sample ? 1 : block.bytes),
                is_mapping ? &model::MemoryPeak::mappings : &model::MemoryPeak::blocks,
                is_sample ? block.bytes : 1);
      by_site[block.site.index()] += bytes;
    });
    for (const auto& [start, end] : own_) claim(start, end, &model::MemoryPeak::collector);
    // libc keeps a thread's own data above its stack.
    const std::uint64_t page = getpagesize();
    for (const auto& [high, low] : image_.stacks)
      claim(low, (high / page + 1) * page, &model::MemoryPeak::stacks);
    for (const AnonymousArea& area : areas_) result_.parts.*area.owner += area.unclaimed_bytes;
    for (std::size_t site = 0; site < by_site.size(); ++site) {
      if (by_site[site] > 0)
        result_.rows.push_back(heap_.sample_of(HeapSiteId(site), by_site[site]));
    }
    return std::move(result_);
  }

 private:
  MemoryPart owner_of_file(const MemoryArea& area) const {
    if (own_.contains(area.start) || area.path.find("/libsonde-collector-") != std::string::npos)
      return &model::MemoryPeak::collector;
    return is_shared_memory(area) ? &model::MemoryPeak::shared : &model::MemoryPeak::files;
  }

  MemoryPart owner_of_anonymous(const MemoryArea& area, const MemoryArea* before) const {
    if (area.path == "[stack]") return &model::MemoryPeak::stacks;
    if (area.path == "[heap]" || heap_.has_had_blocks(image_.process, area.start, area.end))
      return &model::MemoryPeak::kept_by_allocator;
    if (area.path.starts_with("[v")) return &model::MemoryPeak::files;
    // A module's zeroed variables follow its file.
    const bool follows_file =
        before && before->end == area.start && !before->is_anonymous() && !before->is_shared;
    return follows_file ? owner_of_file(*before) : &model::MemoryPeak::mappings;
  }

  void read_areas() {
    const std::vector<MemoryArea> areas = parse_smaps(read_process_file(image_.pid, "smaps"));
    const Descriptor pagemap(
        open(fmt::format("/proc/{}/pagemap", image_.pid).c_str(), O_RDONLY | O_CLOEXEC));
    for (const MemoryArea& area : areas) {
      if (area.resident_bytes == 0) continue;
      if (!area.is_anonymous()) {
        result_.parts.*owner_of_file(area) += area.resident_bytes;
        continue;
      }
      const MemoryPart owner =
          owner_of_anonymous(area, &area == areas.data() ? nullptr : &area - 1);
      ResidentPages pages(pagemap.get(), area, image_.is_forked);
      // Pages that were only read are all one page of zeros, which does not count.
      if (pages.bytes() > area.resident_bytes + area.resident_bytes / 64)
        pages = ResidentPages(pagemap.get(), area, true);
      const std::int64_t inherited =
          image_.is_forked && pagemap
              ? std::max<std::int64_t>(area.resident_bytes - pages.bytes(), 0)
              : 0;
      result_.parts.shared += inherited;
      areas_.push_back(
          {area.start, area.end, std::move(pages), area.resident_bytes - inherited, owner});
    }
  }

  // Gives a part the resident bytes of a range, and returns them.
  std::int64_t claim(std::uint64_t start, std::uint64_t end, MemoryPart part,
                     std::int64_t weight = 1) {
    std::int64_t sum = 0;
    for (auto area = std::ranges::upper_bound(areas_, start, {}, &AnonymousArea::end);
         area != areas_.end() && area->start < end; ++area) {
      const std::int64_t bytes =
          std::min(area->pages.bytes_within(start, end) * weight, area->unclaimed_bytes);
      area->unclaimed_bytes -= bytes;
      sum += bytes;
    }
    result_.parts.*part += sum;
    return sum;
  }

  const Image& image_;
  HeapTracker& heap_;
  const std::map<std::uint64_t, std::uint64_t> own_ = read_own_mappings(image_);
  std::vector<AnonymousArea> areas_;
  MemoryDivision result_;
};

}  // namespace

MemoryDivision divide_memory(const Image& image, HeapTracker& heap) {
  return Divider(image, heap).divide();
}

}  // namespace sonde::record
