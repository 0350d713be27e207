#pragma once

#include <cstddef>
#include <cstdint>

#include "wire/arena.h"
#include "wire/records.h"

namespace sonde::wire {

// Appends records to the arena. It is safe in a signal handler, and for one writer at a time.
class Stream {
 public:
  // Also starts afresh after a fork, when the current block is the parent's.
  void open(const Arena& arena) { *this = Stream(arena); }
  Stream() = default;

  // Fills in the header but for its time. False if the arena is full. The tail must fit a block.
  template <typename Record>
  bool write(Record record, const void* tail = nullptr, std::size_t tail_size = 0) {
    return write_with(record, tail_size, [&](unsigned char* place) {
      if (tail_size != 0) __builtin_memcpy(place, tail, tail_size);
    });
  }

  // The same, with a tail that `fill(place)` writes in place.
  template <typename Record, typename Fill>
  bool write_with(Record record, std::size_t tail_size, Fill fill) {
    record.header.kind = Record::kKind;
    record.header.size = sizeof record + tail_size;
    const std::size_t size = padded(record.header.size);
    if (!resume(size) && !claim()) return false;
    unsigned char* place = block_->records + state_.used;
    __builtin_memcpy(place, &record, sizeof record);
    fill(place + sizeof record);
    // The recorder's core read these lines last, and the next atomic step would wait for them.
    __builtin_prefetch(place + kPrefetchDistance, 1);
    // Not by way of `state_`: loading it after a change to one field would wait likewise.
    const BlockState written = {state_.claim, static_cast<std::uint16_t>(state_.used + size)};
    block_->state.store(written, std::memory_order_release);
    state_.used = written.used;
    return true;
  }

  // True once after a write has found the arena filling up: time to wake the recorder.
  bool take_pressure() {
    const bool was_pressed = is_pressed_;
    is_pressed_ = false;
    return was_pressed;
  }

 private:
  static constexpr std::size_t kPrefetchDistance = 256;

  explicit Stream(const Arena& arena) : arena_(arena), number_(arena.header->draw_number()) {}

  bool resume(std::size_t size) {
    if (!block_ || state_.used + size > Block::kCapacity) return false;
    BlockState expected = {state_.claim, state_.used};
    return block_->state.compare_exchange_strong(expected, {state_.claim, state_.used, 1},
                                                 std::memory_order_acquire);
  }

  // Takes the lowest free block, so that a process touches few pages of the arena.
  bool claim() {
    constexpr std::uint32_t kRelaxedWords = 8;
    block_ = nullptr;
    for (std::uint32_t word = 0; word < arena_.block_count / 32; ++word) {
      std::atomic<std::uint32_t>& claimed = arena_.header->claimed[word];
      std::uint32_t bits = claimed.load(std::memory_order_relaxed);
      while (bits != UINT32_MAX) {
        const unsigned bit = __builtin_ctz(~bits);
        if (!claimed.compare_exchange_weak(bits, bits | 1U << bit)) continue;
        is_pressed_ |= word >= kRelaxedWords && bit == 0;
        block_ = &arena_.block(word * 32 + bit);
        block_->stream = number_;
        state_ = {.claim = arena_.header->draw_number()};
        return true;
      }
    }
    return false;
  }

  Arena arena_;
  std::uint32_t number_ = 0;
  Block* block_ = nullptr;
  BlockState state_;
  bool is_pressed_ = false;
};

}  // namespace sonde::wire
