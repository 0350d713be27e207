#include "perf/wine/running_thread.h"

#include <algorithm>
#include <bit>

#include "base/bytes.h"
#include "unwind/x86/isa.h"

namespace sonde::perf::wine {
namespace {

// The next call may be somewhat deeper than this one.
binary::AddressRange part_to_copy(const Teb& teb, const std::optional<Call>& call) {
  constexpr std::uint64_t kSlack = 1 << 10;
  constexpr std::uint64_t kLargestCopy = 128 << 10;
  const binary::AddressRange stack = teb.stack();
  if (!call || !stack.contains(call->stack_pointer)) return {};
  const std::uint64_t start =
      call->stack_pointer - std::min(kSlack, call->stack_pointer - stack.address);
  return {start, stack.end() - start <= kLargestCopy ? stack.end() - start : 0};
}

}  // namespace

RunningThread::RunningThread(Host& host, SampledThread& thread, const unwind::Isa& isa)
    : host_(host),
      thread_(thread),
      state_(*thread.wine),
      isa_(isa),
      frame_field_(thread.process->wine.frame_field != 0 ? thread.process->wine.frame_field
                                                         : frame_layout(isa).field_in_teb) {}

void RunningThread::find_by_stack(std::uint64_t windows_stack_pointer) {
  // A search is slow, so one that fails is repeated ever more seldom.
  if (state_.teb == 0 && std::has_single_bit(++state_.searches_for_teb))
    state_.teb = find_teb(host_, thread_, isa_.word_size, windows_stack_pointer);
}

std::optional<Call> RunningThread::read_calls(const Teb& teb) {
  constexpr int kMostCallbacks = 64;
  if (!teb) return std::nullopt;
  host_.note_live_read();
  if (state_.causes_of_callbacks.size() > CallPaths::kMostPlaces)
    state_.causes_of_callbacks.clear();
  std::optional<Call> latest;
  std::uint64_t frame = teb.word_at(frame_field_);
  for (int depth = 0; depth < kMostCallbacks && frame != 0; ++depth) {
    const std::string block = host_.read_memory(thread_.tid, frame, kBlockSize);
    const std::optional<Call> call = parse_syscall_frame(isa_, block);
    if (depth == 0) latest = call;
    if (depth > 0 && call) state_.causes_of_callbacks[call->stack_pointer] = *call;
    frame = Excerpt{isa_, 0, block}.word_at(frame_layout(isa_).previous);
  }
  return latest;
}

std::uint64_t RunningThread::find_narrow_context() {
  constexpr std::uint32_t kFieldInTeb = 0x1488;
  constexpr std::uint64_t kHeaderSize = 4;
  if (state_.teb == 0 || !thread_.process->wine.is_wow64) return 0;
  return kHeaderSize +
         read_unsigned(host_.read_memory(thread_.tid, state_.teb + kFieldInTeb, isa_.word_size));
}

// A call may last less than a microsecond. So the stacks are read in one go, between two reads of
// the saved registers.
std::optional<RunningThread::Snapshot> RunningThread::take_snapshot() {
  enum Range : std::uint8_t {
    kFrame,
    kContext,
    kStack,
    kNarrowStack,
    kContextAfter,
    kFrameAfter,
    kField
  };
  const std::uint64_t context = find_narrow_context();
  const Teb narrow_teb(host_, thread_.tid, unwind::kI386.word_size,
                       context != 0 ? state_.teb + Teb::kNarrowDistance : 0);
  const binary::AddressRange context_block = {context, narrow_teb ? kBlockSize : 0};
  const auto narrow_before =
      narrow_teb ? parse_narrow_context(host_.read_memory(thread_.tid, context, kBlockSize))
                 : std::nullopt;
  const Teb teb = read_teb();
  const std::optional<Call> before = read_calls(teb);
  if (!before) return std::nullopt;
  const binary::AddressRange frame = {teb.word_at(frame_field_), kBlockSize};
  const binary::AddressRange ranges[] = {frame,
                                         context_block,
                                         part_to_copy(teb, before),
                                         part_to_copy(narrow_teb, narrow_before),
                                         context_block,
                                         frame,
                                         {state_.teb + frame_field_, isa_.word_size}};
  std::vector<std::string> copies = host_.read_at_once(thread_.tid, ranges);
  if (copies.empty() || read_unsigned(copies[kField]) != frame.address) return std::nullopt;
  const auto side = [&](const std::optional<Call>& call, const std::optional<Call>& after,
                        Range stack) {
    return call && after && call->is_at_place_of(*after)
               ? std::optional(Side{*call, ranges[stack].address, std::move(copies[stack])})
               : std::nullopt;
  };
  std::optional<Side> own = side(parse_syscall_frame(isa_, copies[kFrame]),
                                 parse_syscall_frame(isa_, copies[kFrameAfter]), kStack);
  if (!own) return std::nullopt;
  return Snapshot{std::move(*own), side(parse_narrow_context(copies[kContext]),
                                        parse_narrow_context(copies[kContextAfter]), kNarrowStack)};
}

}  // namespace sonde::perf::wine
