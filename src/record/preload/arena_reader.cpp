#include "record/preload/arena_reader.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace sonde::record {

inline bool ArenaReader::peek(Piece& piece) {
  if (piece.start == piece.end) return false;
  wire::Header header{};
  const std::size_t left = piece.end - piece.start;
  if (left >= sizeof header) std::memcpy(&header, &copied_[piece.start], sizeof header);
  if (header.size < sizeof header || wire::padded(header.size) > left) {
    found_damage_ = true;
    return false;
  }
  piece.next_time_ns = header.time_ns;
  return true;
}

void ArenaReader::read(std::uint64_t horizon_ns, const Deliver& deliver) {
  copy_blocks();
  std::erase_if(pieces_, [this](Piece& piece) { return !peek(piece); });
  const auto is_later = [](const Piece* a, const Piece* b) { return a->is_later_than(*b); };
  std::ranges::sort(pieces_, [](const Piece& a, const Piece& b) { return b.is_later_than(a); });

  // A piece joins the heap only when its turn comes, so that holds about one for each busy thread.
  std::vector<Piece*> begun;
  auto upcoming = pieces_.begin();
  const auto first = [&]() -> Piece* {
    if (upcoming == pieces_.end()) return begun.empty() ? nullptr : begun.front();
    return begun.empty() || begun.front()->is_later_than(*upcoming) ? &*upcoming : begun.front();
  };
  while (Piece* piece = first()) {
    if (!begun.empty() && piece == begun.front()) {
      std::ranges::pop_heap(begun, is_later);
      begun.pop_back();
    } else {
      ++upcoming;
    }
    if (deliver_before(*piece, first(), horizon_ns, deliver)) {
      begun.push_back(piece);
      std::ranges::push_heap(begun, is_later);
    }
  }
  keep_waiting();
}

inline bool ArenaReader::deliver_before(Piece& piece, const Piece* rival, std::uint64_t horizon_ns,
                                        const Deliver& deliver) {
  do {
    // A stamp from another time namespace, or a false one, must not wait for ever.
    if (piece.next_time_ns >= horizon_ns && !piece.has_waited) return false;
    if (rival && piece.is_later_than(*rival)) return true;
    wire::Header header;
    std::memcpy(&header, &copied_[piece.start], sizeof header);
    const std::string_view rest(&copied_[piece.start], piece.end - piece.start);
    Followers followers(rest.substr(wire::padded(header.size)),
                        rival ? std::min(horizon_ns, rival->next_time_ns) : horizon_ns);
    deliver({piece.stream, header, rest.substr(0, header.size), followers});
    piece.start = piece.end - followers.bytes_left();
  } while (peek(piece));
  piece.start = piece.end;
  return false;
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

void ArenaReader::keep_waiting() {
  std::erase_if(pieces_, [](const Piece& piece) { return piece.start == piece.end; });
  std::string kept;
  for (Piece& piece : pieces_) {
    const std::size_t start = kept.size();
    kept.append(copied_, piece.start, piece.end - piece.start);
    piece = {piece.stream, piece.claim, start, kept.size(), true};
  }
  copied_.assign(kept);  // which keeps its capacity
}

}  // namespace sonde::record
