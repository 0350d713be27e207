#include "runtime/v8/sites.h"

#include <algorithm>

#include "runtime/v8/x86_frames.h"

namespace sonde::runtime::v8 {
namespace {

// Other code can come to the same address only after a full collection and a compilation, which
// take some milliseconds. The longer a closure has been seen to stay where it is, the less likely
// it is that both it and its code are replaced in a given time. So most frames of a stack cost no
// read.
std::uint64_t trusted_for_ns(const Vm::SeenSite& seen) {
  constexpr std::uint64_t kShortestNs = 2'500'000;
  constexpr std::uint64_t kLongestNs = 1'000'000'000;
  return std::clamp((seen.last_ns - seen.first_ns) / 2, kShortestNs, kLongestNs);
}

// Each is a SourcePosition of the call, and then the callee's index among the literals.
constexpr std::uint64_t kInlinedCallSize = 16;

void add_frame(Site& site, unwind::Frame frame) {
  if (site.count == Site::kMaxFrames) site.frames[--site.count - 1] = unwind::Frame::omitted();
  site.frames[site.count++] = frame;
}

}  // namespace

bool Sites::recall(std::uint64_t place, std::uint64_t detail, std::uint64_t closure, Site& site) {
  Vm::SeenSite seen;
  if (closure == 0 || !vm_.sites.find(place + detail, detail, seen)) return false;
  const std::uint64_t unseen_ns = now_ns_ - seen.last_ns;
  const bool is_same_closure = seen.closure == closure;
  site = seen.site;
  if (is_same_closure && unseen_ns <= trusted_for_ns(seen) / 4) return true;
  if (!is_same_closure || unseen_ns > trusted_for_ns(seen)) {
    Function function;
    if (!functions_.find_closure(closure, function) || function.identity != site.owner)
      return false;
  }
  vm_.sites.insert(place + detail, detail,
                   {site, closure, is_same_closure ? seen.first_ns : now_ns_, now_ns_});
  return true;
}

void Sites::remember(std::uint64_t place, std::uint64_t detail, std::uint64_t closure,
                     const Site& site) {
  vm_.sites.insert(place + detail, detail, {site, closure, now_ns_, now_ns_});
}

// Bytecode does not lead to its function. In another process the closure may have moved since the
// stack was copied, and another may be in its place. In this one, a debugger may run a copy of the
// bytecode.
bool Sites::find_runner(Object bytecode, std::uint64_t closure, Function& function) {
  return bytecode && functions_.find_closure(closure, function) && function.script &&
         (memory_.is_own() || functions_.bytecode_of(function).address == bytecode.address);
}

bool Sites::find_interpreted(const FrameWords& frame, Site& site) {
  if (!is_object(frame.bytecode) || frame.offset == 0 || !is_small_integer(frame.offset))
    return false;
  const std::uint32_t from_tag = to_integer(frame.offset);
  if (recall(frame.bytecode, from_tag, frame.closure, site)) return true;
  const Object bytecode = heap_.object(frame.bytecode, heap_.types().bytecode);
  Function function;
  if (!find_runner(bytecode, frame.closure, function)) return false;
  // The check of the stack at a function's entry has an offset of -1.
  const std::uint32_t offset = from_tag + 1 - heap_.offsets().bytecode_start;
  site = {.owner = function.identity};
  add_frame(site, offset < heap_.length(bytecode)
                      ? functions_.frame_in_bytecode(function, bytecode, offset)
                      : unwind::Frame::of_runtime(function.number, function.first_line));
  remember(frame.bytecode, from_tag, frame.closure, site);
  return true;
}

bool Sites::read_baseline(const CompiledCode& code, std::uint64_t pc, const FrameWords& frame,
                          Site& site) {
  const Offsets& offsets = heap_.offsets();
  const Object bytecode = functions_.unwrap_bytecode(heap_.field(code.code, offsets.code_metadata));
  Function function;
  if (bytecode.address != heap_.locate(frame.bytecode) ||
      !find_runner(bytecode, frame.closure, function)) {
    return false;
  }
  const AddressRange table =
      heap_.bytes_of(heap_.object(heap_.field(code.code, offsets.code_positions)));
  const std::optional<std::uint32_t> offset =
      find_bytecode_offset(vm_.layout, heap_.reader(), table,
                           bytecode.address + offsets.bytecode_start, pc - code.start);
  site = {.owner = function.identity};
  const std::uint32_t line_of_entry = vm_.layout.knows_bytecode_sizes() ? function.first_line : 0;
  add_frame(site, offset ? functions_.frame_in_bytecode(function, bytecode, *offset)
                         : unwind::Frame::of_runtime(function.number, line_of_entry));
  return true;
}

bool Sites::read_optimised(const CompiledCode& code, std::uint64_t pc, Site& site) {
  const Offsets& offsets = heap_.offsets();
  const Object metadata = heap_.object(heap_.field(code.code, offsets.code_metadata));
  std::uint64_t shared = heap_.element(metadata, offsets.shared_index);
  if (offsets.is_shared_wrapped) shared = heap_.field(heap_.object(shared), kWord);
  Function outer;
  if (!functions_.find_shared(shared, outer) || !outer.script) return false;
  site = {.owner = outer.identity,
          .is_before_frame = is_before_frame(heap_.reader(), code.start, pc)};

  const Object table = heap_.object(heap_.field(code.code, offsets.code_positions));
  // Maglev's code has an empty one in Node 24.
  if (heap_.length(table) == 0) {
    add_frame(site, unwind::Frame::of_runtime(outer.number, 0));
    return true;
  }
  SourcePosition position =
      find_position(vm_.layout, heap_.reader(), heap_.bytes_of(table), pc - code.start);
  for (std::uint32_t callee = UINT32_MAX; position.inlined_call() != 0;) {
    const AddressRange calls =
        heap_.bytes_of(heap_.object(heap_.element(metadata, offsets.shared_index + 1)));
    const std::uint64_t call = calls.start + (position.inlined_call() - 1) * kInlinedCallSize;
    // A call has a lower number than those in its callee, so the chain ends.
    if (position.inlined_call() >= callee || !calls.holds(call, kInlinedCallSize)) return false;
    callee = position.inlined_call();
    const auto index = heap_.reader().read<std::int32_t>(call + kWord);
    const Object literals = heap_.object(heap_.element(metadata, offsets.literals_index));
    Function inlined = outer;
    if (index >= 0 && !functions_.find_shared(heap_.element(literals, index), inlined))
      return false;
    if (inlined.script) add_frame(site, functions_.frame_at(inlined, position));
    position = {heap_.reader().read(call)};
  }
  add_frame(site, position.character() ? functions_.frame_at(outer, position)
                                       : unwind::Frame::of_runtime(outer.number, outer.first_line));
  return true;
}

bool Sites::find_compiled(std::uint64_t pc, const FrameWords& frame, Site& site) {
  if (recall(pc, 0, frame.closure, site)) return true;
  const std::uint64_t instructions = heap_.reader().read(pc / kWord * kWord);
  if (bool is_other = false; vm_.other_code.find(pc, instructions, is_other)) return false;
  const CompiledCode code = find_compiled_code(vm_.layout, heap_, memory_, pc);
  if (!code.code) {
    vm_.other_code.insert(pc, instructions, true);
    return false;
  }
  if (!(code.is_baseline ? read_baseline(code, pc, frame, site) : read_optimised(code, pc, site)))
    return false;
  remember(pc, 0, frame.closure, site);
  return true;
}

}  // namespace sonde::runtime::v8
