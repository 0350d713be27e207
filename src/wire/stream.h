#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>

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
    if (!resume(padded(sizeof record + tail_size)) && !claim()) return false;
    put([&] { return record; }, tail_size, fill);
    return true;
  }

  // Writes the record that `make()` returns, but only if the block of the last one still takes it.
  template <typename Make>
  [[gnu::always_inline]] bool append(Make make) {
    if (!resume(padded(sizeof make()))) return false;
    put(make, 0, [](unsigned char* /*place*/) {});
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

  // Nothing here is put together in memory and then copied: loading a word whose parts were just
  // stored would stall the processor.
  template <typename Make, typename Fill>
  [[gnu::always_inline]] void put(Make make, std::size_t tail_size, Fill fill) {
    using Record = decltype(make());
    unsigned char* place = block_->records + used_;
    Header& header = (new (place) Record(make()))->header;
    header.kind = Record::kKind;
    header.size = sizeof(Record) + tail_size;
    fill(place + sizeof(Record));
    // The recorder's core read these lines last, and the next atomic step would wait for them.
    __builtin_prefetch(place + kPrefetchDistance, 1);
    used_ += padded(sizeof(Record) + tail_size);
    block_->state.store(state(false), std::memory_order_release);
  }

  BlockState state(bool is_writing) const {
    static_assert(std::endian::native == std::endian::little);
    return std::bit_cast<BlockState>(claim_ | std::uint64_t{used_} << 32 |
                                     std::uint64_t{is_writing} << 48);
  }

  [[gnu::always_inline]] bool resume(std::size_t size) {
    if (!block_ || used_ + size > Block::kCapacity) return false;
    BlockState expected = state(false);
    return block_->state.compare_exchange_strong(expected, state(true), std::memory_order_acquire);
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
        claim_ = arena_.header->draw_number();
        used_ = 0;
        return true;
      }
    }
    return false;
  }

  Arena arena_;
  std::uint32_t number_ = 0;
  Block* block_ = nullptr;
  std::uint32_t claim_ = 0;
  std::uint32_t used_ = 0;
  bool is_pressed_ = false;
};

}  // namespace sonde::wire
