#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "wire/records.h"

namespace sonde::record {

// The records that follow one in its stream, for as long as no other stream's come between. Whoever
// takes the most frequent kinds from here spares them the way through the reader and the decoder.
class Followers {
 public:
  Followers(std::string_view bytes, std::uint64_t until_ns) : bytes_(bytes), until_ns_(until_ns) {}

  // Copies the next one, if it is of this kind and has no tail.
  template <typename Record>
  bool peek(Record& record) const {
    static_assert(sizeof record == wire::padded(sizeof record));
    if (bytes_.size() < sizeof record) return false;
    bytes_.copy(reinterpret_cast<char*>(&record), sizeof record);
    const wire::Header& header = record.header;
    return header.kind == Record::kKind && header.size == sizeof record &&
           header.time_ns < until_ns_;
  }
  template <typename Record>
  void pop(const Record& peeked) {
    bytes_.remove_prefix(sizeof peeked);
  }

  std::size_t bytes_left() const { return bytes_.size(); }

 private:
  std::string_view bytes_;
  std::uint64_t until_ns_;
};

// A copy of one record. Its size is checked, but no other part of it can be trusted.
struct RawRecord {
  std::uint32_t stream;
  wire::Header header;
  std::string_view bytes;  // from the header to the end of the tail
  Followers& followers;

  // False if it is too short for one.
  template <typename Record>
  bool copy_to(Record& record) const {
    if (bytes.size() < sizeof record) return false;
    bytes.copy(reinterpret_cast<char*>(&record), sizeof record);
    return true;
  }
};

// Empties the arena, and puts the records of all streams in an order that agrees with cause and
// effect. The program may have written anything there.
class ArenaReader {
 public:
  using Deliver = std::function<void(const RawRecord&)>;

  explicit ArenaReader(const wire::Arena& arena) : arena_(arena), taken_(arena.block_count) {}

  // Delivers the records stamped before `horizon_ns`, a time read before the call. Whatever led to
  // one of those was written before it, and so is delivered first. The rest wait for the next call.
  void read(std::uint64_t horizon_ns, const Deliver& deliver);

  bool found_damage() const { return found_damage_; }

 private:
  struct Taken {
    std::uint32_t claim = 0;
    std::uint16_t bytes = 0;
  };
  // Records of one stream, as a range of `copied_`.
  struct Piece {
    std::uint32_t stream;
    std::uint32_t claim;
    std::size_t start;
    std::size_t end;
    bool has_waited;
    std::uint64_t next_time_ns;

    bool is_later_than(const Piece& other) const {
      if (next_time_ns != other.next_time_ns) return next_time_ns > other.next_time_ns;
      return claim != other.claim ? claim > other.claim : start > other.start;
    }
  };

  void copy_blocks();
  void copy_block(std::uint32_t index);
  // Checks the header of the piece's next record. False at its end, or if it is damaged.
  bool peek(Piece& piece);
  // Delivers the piece's records that come before the rival's next. True if more are due after it.
  bool deliver_before(Piece& piece, const Piece* rival, std::uint64_t horizon_ns,
                      const Deliver& deliver);
  void keep_waiting();

  const wire::Arena arena_;
  std::vector<Taken> taken_;  // what has been copied of each block that is still being written
  std::string copied_;
  std::vector<Piece> pieces_;
  bool found_damage_ = false;
};

}  // namespace sonde::record
