#include "record/kernel/go_stacks.h"

#include <algorithm>

#include "base/bytes.h"

namespace sonde::record::kernel {
namespace {

constexpr std::size_t kEntrySize = sizeof(std::uint64_t);

std::optional<binary::GoFrame> go_frame_at(const Region& region, std::uint64_t address) {
  if (!region.file->is_go) return std::nullopt;
  return region.file->binary->go_frame_at(region.to_link_time(address));
}

// The last two never return: they hand the goroutine to the scheduler, and it may run elsewhere.
bool ends_stack(const binary::GoFrame& frame) {
  return frame.is_outermost || frame.function == "runtime.mcall" ||
         frame.function == "runtime.morestack";
}

// The address within the next instruction of the chain: the sampled one, or a call.
std::uint64_t take_address(std::string_view& chain, bool is_return_address) {
  const std::uint64_t address = read_unsigned(chain.substr(0, kEntrySize));
  chain.remove_prefix(std::min(kEntrySize, chain.size()));
  return address - is_return_address;
}

}  // namespace

std::vector<unwind::Frame> frames_of_goroutine(Snapshot& snapshot, unwind::Frame outermost,
                                               std::string_view chain) {
  const Region* region = snapshot.region();
  if (!region || !region->file->is_go || !region->file->is_readable()) return {};
  const std::uint64_t switch_pc = region->start + outermost.offset();
  const std::optional<binary::GoFrame> switcher = go_frame_at(*region, switch_pc);
  if (!switcher || !switcher->switches_stack || ends_stack(*switcher)) return {};

  for (bool is_caller = false; !chain.empty(); is_caller = true) {
    if (take_address(chain, is_caller) == switch_pc) break;
  }
  std::vector<unwind::Frame> frames;
  // A function without a frame leaves its caller out of the chain.
  if (switcher->size == 0) frames.push_back(unwind::Frame::omitted());
  for (bool is_whole = false; !is_whole;) {
    if (chain.empty()) return {};
    const std::uint64_t pc = take_address(chain, true);
    unwind::Code code;
    if (!snapshot.find_code(pc, code)) return {};
    frames.push_back(unwind::Frame::in_module(code.module, pc - code.start));
    const std::optional<binary::GoFrame> frame = go_frame_at(*snapshot.region(), pc);
    is_whole = frame && ends_stack(*frame);
  }
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace sonde::record::kernel
