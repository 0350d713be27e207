#pragma once

#include <cstdint>
#include <vector>

#include "perf/host.h"
#include "unwind/frame.h"

namespace sonde::perf {

// Gives the code at an address the number by which the unwinder and its frames know it.
class CodeFinder {
 public:
  explicit CodeFinder(Host& host) : host_(host) {}

  Host& host() const { return host_; }
  // Null, with `code` as it was, unless the address lies in a file.
  const Region* find(SampledProcess& process, std::uint64_t address, unwind::Code& code);

  // Where a frame lay in the process that was last found to have its module. 0 for other frames.
  std::uint64_t address_of(unwind::Frame frame) const;
  // The frame at the start of its function, or else itself.
  unwind::Frame function_of(unwind::Frame frame) const;

 private:
  struct Mapping {
    const CodeFile* file = nullptr;
    std::uint64_t link_address = 0;
    std::uint64_t latest_start = 0;
  };

  // 0 once the numbers have run out.
  std::uint32_t number(CodeFile& file, std::uint64_t link_address);

  Host& host_;
  std::vector<Mapping> mappings_ = {Mapping()};  // by number
};

}  // namespace sonde::perf
