#include "record/preload/arena_reader.h"

#include <algorithm>
#include <bit>

namespace sonde::record {

void ArenaReader::read(std::uint64_t horizon_ns,
                       const std::function<void(const RawRecord&)>& deliver) {
  copy_blocks();
  std::erase_if(pieces_, [this](Piece& piece) { return !peek(piece); });
  const auto is_later = [](const Piece& a, const Piece& b) {
    if (a.next_time_ns != b.next_time_ns) return a.next_time_ns > b.next_time_ns;
    return a.claim != b.claim ? a.claim > b.claim : a.start > b.start;
  };
  std::ranges::make_heap(pieces_, is_later);

  std::vector<Piece> waiting;
  while (!pieces_.empty()) {
    std::ranges::pop_heap(pieces_, is_later);
    Piece piece = pieces_.back();
    pieces_.pop_back();
    while (const std::optional<wire::Header> header = peek(piece)) {
      // A stamp from another time namespace, or a false one, must not wait for ever.
      if (header->time_ns >= horizon_ns && !piece.has_waited) {
        waiting.push_back(piece);
        break;
      }
      if (!pieces_.empty() && is_later(piece, pieces_.front())) {
        pieces_.push_back(piece);
        std::ranges::push_heap(pieces_, is_later);
        break;
      }
      deliver({piece.stream, *header, std::string_view(copied_).substr(piece.start, header->size)});
      piece.start += wire::padded(header->size);
    }
  }
  keep_waiting(waiting);
}

void ArenaReader::copy_blocks() {
  for (std::uint32_t word = 0; word < arena_.block_count / 32; ++word) {
    for (std::uint32_t bits = arena_.header->claimed[word]; bits != 0; bits &= bits - 1) {
      copy_block(word * 32 + std::countr_zero(bits));
    }
  }
}

void ArenaReader::copy_block(std::uint32_t index) {
  wire::Block& block = arena_.block(index);
  wire::BlockState state = block.state.load(std::memory_order_acquire);
  if (state == wire::BlockState()) return;  // claimed this moment
  Taken& taken = taken_[index];
  if (taken.claim != state.claim) taken = {state.claim};

  const bool is_sound =
      state.used <= wire::Block::kCapacity && state.used >= taken.bytes && state.is_writing <= 1;
  found_damage_ |= !is_sound;
  if (is_sound && state.used > taken.bytes) {
    const std::size_t start = copied_.size();
    copied_.append(reinterpret_cast<const char*>(block.records) + taken.bytes,
                   state.used - taken.bytes);
    pieces_.push_back({block.stream, state.claim, start, copied_.size()});
    taken.bytes = state.used;
  }
  if ((!is_sound || !state.is_writing) && block.state.compare_exchange_strong(state, {})) {
    taken = {};
    arena_.header->claimed[index / 32] &= ~(1U << index % 32);
  }
}

std::optional<wire::Header> ArenaReader::peek(Piece& piece) {
  if (piece.start == piece.end) return std::nullopt;
  wire::Header header{};
  const std::size_t left = piece.end - piece.start;
  if (left >= sizeof header) std::memcpy(&header, &copied_[piece.start], sizeof header);
  if (header.size < sizeof header || wire::padded(header.size) > left) {
    found_damage_ = true;
    return std::nullopt;
  }
  piece.next_time_ns = header.time_ns;
  return header;
}

void ArenaReader::keep_waiting(const std::vector<Piece>& pieces) {
  std::string kept;
  for (const Piece& piece : pieces) {
    const std::size_t start = kept.size();
    kept.append(copied_, piece.start, piece.end - piece.start);
    pieces_.push_back({piece.stream, piece.claim, start, kept.size(), true});
  }
  copied_.assign(kept);  // which keeps its capacity
}

}  // namespace sonde::record
