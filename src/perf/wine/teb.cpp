#include "perf/wine/teb.h"

#include "base/bytes.h"
#include "base/text.h"

namespace sonde::perf::wine {
namespace {

// Wine takes them from the top of a reserved range down, so the newest starts a mapping.
std::uint64_t find_any_teb(Host& host, const SampledThread& thread, unsigned word_size) {
  const std::string maps = host.read_maps(thread.process->pid, thread.tid);
  for (const std::string_view line : split(maps, '\n')) {
    const CodeMapping mapping = parse_any_maps_line(line);
    if (!mapping.is_anonymous()) continue;
    for (const std::uint64_t address : {mapping.start, mapping.start + Teb::kNarrowDistance}) {
      if (Teb(host, thread.tid, word_size, address)) return address;
    }
  }
  return 0;
}

}  // namespace

Teb::Teb(Host& host, std::uint32_t tid, unsigned word_size, std::uint64_t address)
    : word_size_(word_size) {
  // This much holds Wine's own fields too.
  constexpr std::size_t kStartSize = 0x400;
  constexpr unsigned kSelfWord = 6;
  if (address == 0) return;
  bytes_ = host.read_memory(tid, address, kStartSize);
  // An empty list points to itself too.
  if (word_at(kSelfWord * word_size) != address || word_at(0) == address) bytes_.clear();
}

std::uint64_t Teb::word_at(std::uint32_t offset) const {
  return offset < bytes_.size() ? read_unsigned(std::string_view(bytes_).substr(offset, word_size_))
                                : 0;
}

// All of a process are in one ring, by their TlsLinks.
std::uint64_t find_teb(Host& host, const SampledThread& thread, unsigned word_size,
                       std::uint64_t stack_pointer) {
  constexpr int kMostThreads = 1 << 14;
  const std::uint32_t links = word_size == sizeof(std::uint64_t) ? 0x1680 : 0xf10;
  std::uint64_t& first = thread.process->wine.some_teb;
  if (!Teb(host, thread.tid, word_size, first)) first = find_any_teb(host, thread, word_size);
  std::uint64_t address = first;
  for (int count = 0; count < kMostThreads && first != 0; ++count) {
    if (Teb(host, thread.tid, word_size, address).stack().contains(stack_pointer)) return address;
    const std::uint64_t next =
        read_unsigned(host.read_memory(thread.tid, address + links, word_size));
    address = next - links;
    if (next == 0 || address == first) break;
  }
  // It may be that of a thread which has left the ring, or has not yet joined it.
  first = 0;
  return 0;
}

}  // namespace sonde::perf::wine
