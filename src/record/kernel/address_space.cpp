#include "record/kernel/address_space.h"

#include <iterator>

namespace sonde::record::kernel {

void AddressSpace::add(const Region& region) {
  if (region.start >= region.end) return;
  split_at(region.start);
  split_at(region.end);
  regions_.erase(regions_.lower_bound(region.start), regions_.lower_bound(region.end));
  regions_[region.start] = region;
}

void AddressSpace::split_at(std::uint64_t address) {
  Region* whole = find(address);
  if (!whole || whole->start == address) return;
  regions_[address] = {address, whole->end, whole->file, whole->to_link_time(address)};
  whole->end = address;
}

Region* AddressSpace::find(std::uint64_t address) {
  const auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) return nullptr;
  Region& region = std::prev(after)->second;
  return address < region.end ? &region : nullptr;
}

AddressSpace AddressSpace::copy_for_child() const {
  AddressSpace copy = *this;
  for (auto& [start, region] : copy.regions_) region.number = 0;
  return copy;
}

}  // namespace sonde::record::kernel
