#pragma once

// The binary files of an experiment: packets in blocks that several threads fill at once.

#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>

namespace sonde::import::gprofng {

// Where a number or a string lies in a packet.
struct Field {
  std::uint16_t offset = 0;
  std::uint16_t size = 0;  // 4 or 8; 0 for a string

  // 0 if the packet ends before it.
  std::uint64_t number_in(std::string_view packet) const {
    if (std::size_t{offset} + size > packet.size()) return 0;
    if (size == sizeof(std::uint64_t)) return load<std::uint64_t>(packet);
    return size == sizeof(std::uint32_t) ? load<std::uint32_t>(packet) : 0;
  }
  std::string_view text_in(std::string_view packet) const {
    if (offset == 0 || offset >= packet.size()) return {};
    packet.remove_prefix(offset);
    return packet.substr(0, packet.find('\0'));
  }

 private:
  template <typename Number>
  Number load(std::string_view packet) const {
    Number number = 0;
    std::memcpy(&number, packet.data() + offset, sizeof number);
    return number;
  }
};

// What a file held beside the packets that were wanted.
struct Unread {
  std::uint64_t damaged_blocks = 0;
  std::uint64_t other_packets = 0;
};

// Visits every packet, with its header, in the order of the file.
Unread for_each_packet(const std::string& path,
                       const std::function<void(std::uint16_t type, std::string_view)>& visit);

struct PacketShape {
  std::uint16_t type = 0;
  std::size_t least_size = 0;
  Field time;

  bool fits(std::uint16_t its_type, std::string_view packet) const {
    return its_type == type && packet.size() >= least_size;
  }
};

// Visits the packets of one type in order of time. Only the blocks that overlap in time are in
// memory at once.
Unread for_each_packet_in_time(const std::string& path, const PacketShape& shape,
                               const std::function<void(std::string_view)>& visit);

}  // namespace sonde::import::gprofng
