#include "import/gprofng/packets.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "base/file.h"

namespace sonde::import::gprofng {
namespace {

constexpr std::size_t kBlockSize = 65536;  // no packet crosses the end of one
constexpr std::size_t kGapAlignment = 16384;
constexpr std::uint16_t kEmptyType = 0;
constexpr std::uint16_t kClosedType = 0xffff;

struct Header {
  std::uint16_t size;  // with the header; 0 where nothing was written
  std::uint16_t type;
};

// Returns false if the block is damaged or cut within a packet.
template <typename Visit>
bool split_block(std::string_view block, const Visit& visit) {
  for (std::size_t at = 0; at + sizeof(Header) <= block.size();) {
    Header header{};
    std::memcpy(&header, block.data() + at, sizeof header);
    if (header.size == 0) {
      at += kGapAlignment - at % kGapAlignment;
      continue;
    }
    if (header.type != kEmptyType && header.type != kClosedType) {
      if (header.size < sizeof header || header.size > block.size() - at) return false;
      visit(header.type, block.substr(at, header.size));
    }
    at += header.size;
  }
  return true;
}

struct TimedPacket {
  std::uint64_t time = 0;
  std::string_view bytes;
};

// A block whose packets are being handed out.
struct OpenBlock {
  std::uint64_t offset = 0;
  std::string bytes;
  std::vector<TimedPacket> packets;  // in order of time
  std::size_t next = 0;

  // Of two packets with one time, the earlier in the file comes first.
  std::pair<std::uint64_t, std::uint64_t> place() const { return {packets[next].time, offset}; }
};

std::unique_ptr<OpenBlock> open_block(const InputFile& file, std::uint64_t offset,
                                      const PacketShape& shape, Unread& unread) {
  auto block = std::make_unique<OpenBlock>(OpenBlock{offset, file.read(offset, kBlockSize)});
  block->packets.reserve(kBlockSize / std::max(shape.least_size, sizeof(Header)));
  const bool is_whole = split_block(block->bytes, [&](std::uint16_t type, std::string_view packet) {
    if (shape.fits(type, packet)) {
      block->packets.push_back({shape.time.number_in(packet), packet});
    } else {
      ++unread.other_packets;
    }
  });
  unread.damaged_blocks += !is_whole;
  if (!std::ranges::is_sorted(block->packets, {}, &TimedPacket::time))
    std::ranges::stable_sort(block->packets, {}, &TimedPacket::time);
  return block;
}

class BlockMerger {
 public:
  using Place = std::pair<std::uint64_t, std::uint64_t>;

  explicit BlockMerger(const std::function<void(std::string_view)>& visit) : visit_(visit) {}

  void add(std::unique_ptr<OpenBlock> block) {
    if (block->next == block->packets.size()) return;
    blocks_.push_back(std::move(block));
    std::ranges::push_heap(blocks_, comes_later);
  }

  void visit_up_to(Place bound) {
    while (!blocks_.empty() && blocks_.front()->place() <= bound) {
      std::ranges::pop_heap(blocks_, comes_later);
      std::unique_ptr<OpenBlock> block = std::move(blocks_.back());
      blocks_.pop_back();
      const Place end = blocks_.empty() ? bound : std::min(bound, blocks_.front()->place());
      for (; block->next < block->packets.size() && block->place() <= end; ++block->next)
        visit_(block->packets[block->next].bytes);
      add(std::move(block));
    }
  }

 private:
  static bool comes_later(const std::unique_ptr<OpenBlock>& a,
                          const std::unique_ptr<OpenBlock>& b) {
    return a->place() > b->place();
  }

  const std::function<void(std::string_view)>& visit_;
  std::vector<std::unique_ptr<OpenBlock>> blocks_;  // a heap
};

}  // namespace

Unread for_each_packet(const std::string& path,
                       const std::function<void(std::uint16_t, std::string_view)>& visit) {
  const InputFile file(path);
  Unread unread;
  for (std::uint64_t offset = 0; offset < file.size(); offset += kBlockSize)
    unread.damaged_blocks += !split_block(file.read(offset, kBlockSize), visit);
  return unread;
}

Unread for_each_packet_in_time(const std::string& path, const PacketShape& shape,
                               const std::function<void(std::string_view)>& visit) {
  const InputFile file(path);
  Unread unread;
  std::vector<BlockMerger::Place> starts;
  for (std::uint64_t offset = 0; offset < file.size(); offset += kBlockSize) {
    const std::unique_ptr<OpenBlock> block = open_block(file, offset, shape, unread);
    if (!block->packets.empty()) starts.push_back(block->place());
  }
  std::ranges::sort(starts);

  BlockMerger merger(visit);
  Unread counted_before;
  for (const BlockMerger::Place& start : starts) {
    merger.visit_up_to(start);
    merger.add(open_block(file, start.second, shape, counted_before));
  }
  merger.visit_up_to({UINT64_MAX, UINT64_MAX});
  return unread;
}

}  // namespace sonde::import::gprofng
