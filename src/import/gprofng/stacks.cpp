#include "import/gprofng/stacks.h"

#include <ranges>

#include "base/bytes.h"

namespace sonde::import::gprofng {
namespace {

constexpr std::uint16_t kFramePacket = 11;
constexpr std::uint16_t kStackPacket = 17;

// Both packets, and the records within a frame's, start with 16 bytes that end in an id.
constexpr std::size_t kHeadSize = 16;
constexpr Field kId = {8, 8};
constexpr Field kFrameHeadSize = {4, 4};
constexpr Field kRecordSize = {0, 4};
constexpr Field kKind = {4, 4};
constexpr std::uint64_t kCompressed = 1U << 31;
constexpr std::uint64_t kNativeKind = 1;
constexpr std::uint64_t kJavaKind = 2;

// Words that are no addresses, counted down from the largest.
enum Special : std::uint8_t { kLeafCheck = 0, kTruncated = 1, kUnwindFailed = 2 };

}  // namespace

void Stacks::add_packet(std::uint16_t type, std::string_view packet) {
  if (packet.size() < kHeadSize) return;
  if (type == kFramePacket) add_frame(packet);
  if (type == kStackPacket) {
    add_piece(kId.number_in(packet), kKind.number_in(packet) & kCompressed,
              packet.substr(kHeadSize));
  }
}

void Stacks::add_frame(std::string_view packet) {
  std::string_view rest = packet.substr(std::min(kFrameHeadSize.number_in(packet), packet.size()));
  while (true) {
    const std::size_t size = kRecordSize.number_in(rest);
    if (size < kHeadSize || size > rest.size()) return;
    const std::uint64_t kind = kKind.number_in(rest);
    has_java_ |= (kind & ~kCompressed) == kJavaKind;
    if ((kind & ~kCompressed) == kNativeKind) {
      const std::uint64_t id = kId.number_in(rest);
      add_piece(id, kind & kCompressed, rest.substr(kHeadSize, size - kHeadSize));
      frames_[kId.number_in(packet)] = &pieces_[id];
    }
    rest.remove_prefix(size);
  }
}

void Stacks::add_piece(std::uint64_t id, bool is_compressed, std::string_view body) {
  std::uint64_t outer = 0;
  if (is_compressed && body.size() >= sizeof outer) {
    outer = read_unsigned(body.substr(body.size() - sizeof outer));
    body.remove_suffix(sizeof outer);
  }
  Piece& piece = pieces_[id];
  if (piece.word_count != 0) return;
  piece = {words_.size(), body.size() / word_size_, outer};
  for (; body.size() >= word_size_; body.remove_prefix(word_size_))
    words_.push_back(read_unsigned(body.substr(0, word_size_)));
}

CallStack Stacks::only(model::Marker marker) {
  const model::StackId stack = builder_.stack({}, builder_.marker(marker));
  return {stack, stack};
}

const CallStack& Stacks::of_frame(std::uint64_t frame, std::int64_t time_ns) {
  if (const auto found = frames_.find(frame); found != frames_.end()) {
    Piece& piece = *found->second;
    const std::size_t epoch = space_.epoch_at(time_ns);
    if (piece.epoch != epoch) resolve(piece, epoch, time_ns);
    if (piece.resolved.whole) return piece.resolved;
  }
  if (!unplaced_.whole) unplaced_ = only(model::Marker::kUnplaced);
  return unplaced_;
}

void Stacks::resolve(Piece& innermost, std::size_t epoch, std::int64_t time_ns) {
  std::vector<Piece*> chain;
  CallStack stack;
  for (Piece* piece = &innermost;;) {
    piece->epoch = epoch;
    piece->resolved = {};
    chain.push_back(piece);
    if (piece->outer == 0) break;
    piece = &pieces_[piece->outer];
    if (piece->epoch != epoch && piece->word_count != 0) continue;
    // It has no stack if it was never written, or if the chain is a circle.
    stack = piece->resolved.whole ? piece->resolved : only(model::Marker::kCutStack);
    break;
  }
  for (Piece* piece : std::views::reverse(chain)) {
    for (std::size_t word = piece->word_count; word-- > 0;)
      add_callee(stack, words_[piece->first_word + word], time_ns);
    piece->resolved = stack;
  }
}

// A caller's word is the address of its call instruction, as the model wants it.
void Stacks::add_callee(CallStack& stack, std::uint64_t word, std::int64_t time_ns) {
  const std::uint64_t special = (word_size_ == sizeof word ? UINT64_MAX : UINT32_MAX) - word;
  if (special == kLeafCheck) return;
  AddressSpace::Code code;
  if (special == kTruncated) {
    code.location = builder_.marker(model::Marker::kOmittedFrames);
    stack.is_truncated = true;
  } else if (special == kUnwindFailed) {
    code.location = builder_.marker(model::Marker::kCutStack);
  } else {
    code = space_.code_at(word, time_ns);
  }

  const bool enters_tracer = stack.whole == stack.outside_tracer;
  stack.whole = builder_.stack(stack.whole, code.location);
  if (!code.file || !code.file->is_tracer) {
    stack.outside_tracer = stack.whole;
    stack.traced_function = {};
    return;
  }
  // gprofng's walk may fail before it has left its own code.
  if (!stack.outside_tracer) stack.outside_tracer = only(model::Marker::kCutStack).whole;
  if (enters_tracer && code.file->binary) {
    const binary::Function* function =
        code.file->binary->function_at(builder_.profile().locations[code.location].address);
    if (function) stack.traced_function = function->symbol;
  }
}

}  // namespace sonde::import::gprofng
