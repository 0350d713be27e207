#pragma once

#include <cstdint>
#include <map>

namespace sonde::record::kernel {

struct CodeFile;

// A range of executable memory.
struct Region {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  CodeFile* file = nullptr;  // null for generated code
  std::uint64_t link_address = 0;
  std::uint32_t number = 0;  // the unwinder's; 0 until a stack of this process has been here

  std::uint64_t to_link_time(std::uint64_t address) const { return address - start + link_address; }
};

// The code of one process. The kernel reports no unmapping, so a region stays until another one
// takes its place.
class AddressSpace {
 public:
  void add(const Region& region);
  // Null if there is none. Valid until the next add().
  Region* find(std::uint64_t address);
  // What a forked child starts with.
  AddressSpace copy_for_child() const;

 private:
  void split_at(std::uint64_t address);

  std::map<std::uint64_t, Region> regions_;  // by start; none overlaps another
};

}  // namespace sonde::record::kernel
