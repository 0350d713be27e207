#include "runtime/python/chain.h"

#include <algorithm>

namespace sonde::runtime::python {
namespace {

using unwind::Frame;
using End = Chain::End;

constexpr std::size_t kMaxLinks = 1 << 24;
constexpr std::uint64_t kLargestChunk = 1 << 26;
constexpr std::uint8_t kOwnedByThread = 0;
constexpr std::uint8_t kFirstEntryOwner = 3;  // an entry frame lies on the C stack, and has no code
constexpr std::uint8_t kLastEntryOwner = 4;
constexpr std::uint64_t kReferenceTags = 3;

// A sample may fall between the stores that link a frame, and then the innermost links hold
// whatever was there before. So a frame is read in place only where memory is known to be mapped,
// or once enough frames have proved real: their callers are alive, and cannot change while this
// thread stands still.
class ChainReader {
 public:
  ChainReader(const Reading& reading, const ThreadView& thread, CodeCache& codes,
              unwind::Trace& frames)
      : reading_(reading),
        layout_(reading.python.layout),
        thread_(thread),
        codes_(codes),
        frames_(frames) {}

  Chain read(std::span<const std::uint64_t> states) {
    for (const std::uint64_t state : states) {
      chain_.end = read_state(state);
      if (chain_.end != End::kWhole) break;
    }
    const bool has_gap = chain_.end == End::kBroken || chain_.end == End::kTooDeep;
    if (has_gap && tally_.count > 0) frames_.push(tally_, Frame::omitted());
    frames_.finish(tally_);
    return chain_;
  }

 private:
  // Before 3.11 a frame is complete before anything points to it.
  bool is_past_doubt() const { return real_frames_ >= (layout_.frame_owner == 0 ? 1 : 2); }
  bool is_mapped(std::uint64_t address, std::size_t size) const {
    return is_past_doubt() || thread_.certain_state != 0 || chunk_.holds(address, size) ||
           thread_.stack.holds(address, size);
  }

  End read_state(std::uint64_t address) {
    const std::size_t size = state_bytes_used(layout_);
    // The first thread's state is part of the runtime.
    const Fields state(
        reading_.memory, address, size,
        address == thread_.certain_state ||
            (thread_.has_permanent_runtime && reading_.python.runtime.holds(address, size)));
    if (!state || !is_state_of(layout_, state, thread_.identity)) return End::kWhole;
    state_ = {address, address + layout_.state_size};
    real_frames_ = 0;
    chunk_ = {};
    if (layout_.state_chunk != 0) {
      const AddressRange chunk = {state.at(layout_.state_chunk), state.at(layout_.state_chunk_top)};
      if (chunk.start != 0 && chunk.end - chunk.start <= kLargestChunk) chunk_ = chunk;
    }

    const unwind::Trace::Tally before = tally_;
    const std::uint64_t innermost = state.at(layout_.state_frame);
    if (reading_.memory.is_own() && !thread_.is_read_often) prefetch_frames(innermost);
    const End end = layout_.cframe_previous != 0 ? read_runs(innermost) : read_frames(innermost, 0);
    if (end == End::kBroken && !is_past_doubt()) tally_ = before;
    return end;
  }

  std::size_t frame_size() const {
    return std::max(
        {layout_.frame_position + 8, layout_.frame_owner + 1, layout_.frame_bytecode_copy + 4});
  }

  // Of the inner frames, as far as they are certainly mapped. Nothing depends on what they hold.
  void prefetch_frames(std::uint64_t address) {
    constexpr std::size_t kMostFrames = 64;
    if (layout_.frame_owner == 0) return;
    if (std::uint64_t outer = 0;
        layout_.cframe_previous != 0 && !read_cframe(address, address, outer))
      return;
    CodePosition positions[kMostFrames];
    std::size_t count = 0;
    const std::size_t size = frame_size();
    while (count < kMostFrames &&
           (chunk_.holds(address, size) || thread_.stack.holds(address, size))) {
      const Fields frame(reading_.memory, address, size, true);
      positions[count] = position_of(frame);
      codes_.prefetch_code(layout_, positions[count++].code);
      address = frame.at(layout_.frame_previous);
    }
    for (const CodePosition& at : std::span(positions, count)) codes_.prefetch_line(reading_, at);
  }

  // In 3.11 and 3.12 each call of the eval loop has a C frame, which points to its innermost frame.
  End read_runs(std::uint64_t cframe) {
    std::uint64_t frame = 0;
    std::uint64_t outer = 0;
    if (!read_cframe(cframe, frame, outer)) return End::kBroken;
    for (bool is_first = true; outer != 0; is_first = false) {
      std::uint64_t outer_frame = 0;
      std::uint64_t next_outer = 0;
      if (++links_ > kMaxLinks || !read_cframe(outer, outer_frame, next_outer)) return End::kBroken;
      const unwind::Trace::Tally before = tally_;
      const End end = read_frames(frame, outer_frame);
      if (end != End::kWhole && (end != End::kBroken || !is_first)) return end;
      if (end == End::kBroken) {
        // The loop publishes its C frame before it has filled it in.
        tally_ = before;
        real_frames_ = 0;
      } else if (tally_.count != before.count) {
        end_run(cframe);
      }
      cframe = outer;
      frame = outer_frame;
      outer = next_outer;
    }
    return End::kWhole;
  }

  bool read_cframe(std::uint64_t address, std::uint64_t& frame, std::uint64_t& outer) {
    frame = outer = 0;
    if (state_.holds(address)) return true;  // the outermost one, which runs nothing
    const std::size_t size = layout_.cframe_previous + sizeof outer;
    const Fields cframe(reading_.memory, address, size, thread_.stack.holds(address, size));
    if (!cframe) return false;
    frame = cframe.at(layout_.cframe_frame);
    outer = cframe.at(layout_.cframe_previous);
    return outer != address;
  }

  // Follows the callers from `address` until it comes to `last`.
  End read_frames(std::uint64_t address, std::uint64_t last) {
    const std::size_t size = frame_size();
    // Brent's test for a cycle compares with the frame at each power of two.
    std::uint64_t earlier = 0;
    for (std::size_t count = 1; address != last; ++count) {
      if (state_.holds(address)) return End::kWhole;  // 3.15 ends each chain there
      if (address == 0 || address == earlier || ++links_ > kMaxLinks) return End::kBroken;
      if (tally_.count >= thread_.most_frames) return End::kTooDeep;
      if ((count & (count - 1)) == 0) earlier = address;  // std::has_single_bit is a call
      const Fields frame(reading_.memory, address, size, is_mapped(address, size));
      if (!frame) return End::kBroken;
      const std::uint64_t previous = frame.at(layout_.frame_previous);
      const std::uint8_t owner =
          layout_.frame_owner != 0 ? frame.at<std::uint8_t>(layout_.frame_owner) : kOwnedByThread;
      if (owner > kLastEntryOwner) return End::kBroken;
      if (owner < kFirstEntryOwner) {
        if (const End end = add_frame(address, frame); end != End::kWhole) return end;
      } else if (layout_.cframe_previous == 0) {
        end_run(address);
      } else if (previous != last) {
        return End::kBroken;
      }
      address = previous;
    }
    return End::kWhole;
  }

  CodePosition position_of(const Fields& frame) const {
    return {frame.at(layout_.frame_code) & ~kReferenceTags,
            layout_.frame_owner == 0 ? frame.at<std::uint32_t>(layout_.frame_position)
                                     : frame.at(layout_.frame_position),
            layout_.frame_bytecode_copy != 0 ? frame.at<std::uint32_t>(layout_.frame_bytecode_copy)
                                             : 0};
  }

  End add_frame(std::uint64_t address, const Fields& fields) {
    const bool is_object = layout_.frame_owner == 0;
    const CodePosition at = position_of(fields);
    Frame frame;
    const CodeCache::Answer answer = codes_.look_up(reading_, at, frame);
    if (answer == CodeCache::Answer::kNoCode) return End::kBroken;
    if (answer == CodeCache::Answer::kRefused) return End::kRefused;
    ++real_frames_;
    if (answer == CodeCache::Answer::kUnstarted) return End::kWhole;
    if (answer == CodeCache::Answer::kThreadRoot) chain_.thread_root = address;
    if (tally_.count == 0) {
      chain_.innermost_frame = address;
      chain_.innermost = at;
    }
    frames_.push(tally_, frame);
    chain_.runs += is_object;
    return End::kWhole;
  }

  void end_run(std::uint64_t marker) {
    if (tally_.count > 0) frames_.push(tally_, Frame::outside_modules(marker));
    ++chain_.runs;
  }

  const Reading& reading_;
  const Layout& layout_;
  const ThreadView& thread_;
  CodeCache& codes_;
  unwind::Trace& frames_;
  unwind::Trace::Tally tally_;
  Chain chain_;
  AddressRange state_;
  AddressRange chunk_;  // the part of the interpreter's own stack that holds the latest frames
  std::size_t real_frames_ = 0;
  std::size_t links_ = 0;
};

}  // namespace

Chain read_chain(const Reading& reading, const ThreadView& thread, ThreadStates& states,
                 CodeCache& codes, unwind::Trace& frames) {
  codes.begin_stack(thread.certain_state != 0, thread.code_generation);
  const auto read = [&](std::span<const std::uint64_t> addresses) {
    return ChainReader(reading, thread, codes, frames).read(addresses);
  };
  const bool knows_enough = thread.certain_state != 0 && states.known().size() <= 1;
  const Chain chain = read(knows_enough ? std::span(&thread.certain_state, 1) : states.known());
  // A state that is still to be found has at least one of the missing runs.
  if (chain.runs >= thread.expected_runs || chain.end == End::kRefused ||
      chain.end == End::kTooDeep ||
      !states.search(reading.python, reading.memory, thread.identity,
                     chain.runs == 0 ? 1 : SIZE_MAX)) {
    return chain;
  }
  return read(states.known());
}

}  // namespace sonde::runtime::python
