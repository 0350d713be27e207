#include "collector/wine/pe_modules.h"

#include <fcntl.h>

#include <atomic>

#include "collector/kernel.h"
#include "collector/session.h"
#include "collector/wine/wine.h"
#include "unwind/trace.h"

namespace sonde::collector::wine {
namespace {

// These offsets are those of Windows itself, and so are the same in every Wine.
constexpr std::uint64_t kLoaderDataInPeb = by_width(0x18, 0x0c);
constexpr std::uint64_t kListInLoaderData = by_width(0x10, 0x0c);

// An LDR_DATA_TABLE_ENTRY. Another thread may change the list at any time.
class Entry {
 public:
  Entry(Reader& reader, std::uint64_t address) : reader_(reader), address_(address) {}

  std::uint64_t next() const { return field(kNext); }
  std::uint64_t base() const { return field(kBase); }
  std::uint32_t size() const { return field(kSize); }

  // An entry that was taken off the list keeps its own links, but not its neighbour's.
  bool holds(std::uint64_t address) const {
    return address - base() < size() && Entry(reader_, next()).field(kPrevious) == address_;
  }

  std::uint64_t fingerprint() const {
    std::uint64_t hash = unwind::extend_hash(size(), static_cast<std::uint32_t>(field(kTimeStamp)));
    for_each_letter([&](char16_t letter) { hash = unwind::extend_hash(hash, letter); });
    return hash | 1;
  }

  // Of its Windows path.
  template <typename Visit>
  void for_each_letter(Visit visit) const {
    const std::uint64_t start = field(kPathText);
    const auto bytes = static_cast<std::uint16_t>(field(kPathBytes));
    char16_t letter = 0;
    for (std::uint32_t at = 0; at < bytes && reader_.read(start + at, letter);
         at += sizeof letter) {
      visit(letter);
    }
  }

 private:
  enum Field : std::uint8_t {
    kNext = 0x00,
    kPrevious = by_width(0x08, 0x04),
    kBase = by_width(0x30, 0x18),
    kSize = by_width(0x40, 0x20),
    kPathBytes = by_width(0x48, 0x24),
    kPathText = by_width(0x50, 0x28),
    kTimeStamp = by_width(0x80, 0x44),
  };

  std::uint64_t field(Field offset) const { return reader_.word_at(address_ + offset); }

  Reader& reader_;
  std::uint64_t address_;
};

// The entry that last held an address, by the 64 KiB that modules are aligned to. Only a hint.
constexpr std::uint64_t kModuleAlignment = 0x10000;
constexpr std::uint32_t kHints = 1021;
std::atomic<std::uintptr_t> hints[kHints];

template <typename Matches>
std::uint64_t search_list(Reader& reader, Matches matches) {
  constexpr int kMaxModules = 4096;
  const std::uint64_t head = reader.word_at(reader.peb() + kLoaderDataInPeb) + kListInLoaderData;
  std::uint64_t entry = reader.word_at(head);
  for (int count = 0; count < kMaxModules && entry != 0 && entry != head; ++count) {
    if (matches(Entry(reader, entry))) return entry;
    entry = Entry(reader, entry).next();
  }
  return 0;
}

std::uint64_t find_entry(std::uint64_t address, Reader& reader) {
  std::atomic<std::uintptr_t>& hint = hints[address / kModuleAlignment % kHints];
  const std::uint64_t hinted = hint.load(std::memory_order_relaxed);
  if (Entry(reader, hinted).holds(address)) return hinted;
  const std::uint64_t found =
      search_list(reader, [&](const Entry& entry) { return entry.holds(address); });
  if (found != 0) hint.store(found, std::memory_order_relaxed);
  return found;
}

// ntdll.dll runs before it has put the program and itself on the list. Empty at any other time.
unwind::Code find_unlisted_image(std::uint64_t address, Reader& reader) {
  constexpr int kListedWithNtdll = 2;
  constexpr std::uint64_t kLargestNtdll = 8 << 20;
  constexpr std::uint16_t kMagic = 'M' | 'Z' << 8;
  constexpr std::uint64_t kImageSizeField = 0x50;
  int listed = 0;
  if (search_list(reader, [&](const Entry&) { return ++listed == kListedWithNtdll; })) return {};
  for (std::uint64_t base = address / kModuleAlignment * kModuleAlignment;
       base != 0 && address - base < kLargestNtdll; base -= kModuleAlignment) {
    std::uint16_t magic = 0;
    std::uint32_t header = 0;
    std::uint32_t size = 0;
    if (!reader.read(base, magic)) break;
    if (magic == kMagic && reader.read(base + unwind::pe::kHeaderOffsetField, header) &&
        reader.read(base + header + kImageSizeField, size) && address - base < size) {
      return {base, size, number_of_module(unwind::extend_hash(size, base) | 1)};
    }
  }
  return {};
}

void write_hex(std::uint64_t value, inject::Text& text) {
  if (value >= 16) write_hex(value / 16, text);
  text << "0123456789abcdef"[value % 16];
}

// The page of the headers is mapped from the file. That names it better than its Windows path,
// which for Wine's own libraries leads to a copy, and this way takes no descriptor.
bool write_mapped_path(std::uint64_t base, char* path, std::size_t room) {
  char memory[64];
  inject::Text link(memory, sizeof memory);
  write_hex(base, link << "/proc/self/map_files/");
  write_hex(base + kSmallestPage, link << '-');
  const long size = kernel(SYS_readlinkat, AT_FDCWD, link.c_str(), path, room - 1);
  if (size > 0) path[size] = 0;
  return size > 0;
}

void write_path_in_prefix(const Entry& entry, inject::Text path) {
  constexpr char16_t kLastAscii = 0x7f;
  int index = 0;
  entry.for_each_letter([&](char16_t letter) {
    if (index == 0) write_drive(static_cast<char>(letter), path);
    if (++index <= 2) return;
    path << (letter == '\\' ? '/' : letter > kLastAscii ? '?' : static_cast<char>(letter));
  });
}

[[gnu::noinline]] bool send(wire::Stream& stream, const Entry& entry, const unwind::Code& code) {
  constexpr std::size_t kRoom = wire::kMaxTail<wire::Module>;
  const wire::Module record = {.header = {.time_ns = now()},
                               .load_address = code.start,
                               .module = code.module,
                               .role = wire::Module::kPe};
  return stream.write_with(record, kRoom, [&](unsigned char* tail) {
    char* path = reinterpret_cast<char*>(tail);
    if (!write_mapped_path(code.start, path, kRoom)) write_path_in_prefix(entry, {path, kRoom});
  });
}

}  // namespace

unwind::Code find_pe_module_named(std::u16string_view name, Reader& reader) {
  const std::uint64_t found = search_list(reader, [&](const Entry& entry) {
    std::size_t length = 0;
    bool is_alike = false;
    entry.for_each_letter([&](char16_t letter) {
      is_alike = letter == u'\\' || (is_alike && length < name.size() && letter == name[length]);
      length = letter == u'\\' ? 0 : length + 1;
    });
    return is_alike && length == name.size();
  });
  return found != 0 ? unwind::Code{Entry(reader, found).base(), Entry(reader, found).size()}
                    : unwind::Code();
}

Lookup find_pe_module(std::uint64_t address, Reader& reader, wire::Stream& stream,
                      RecentPeModules* recent, unwind::Code& code) {
  if (recent && recent->find(address, code)) return Lookup::kFound;
  const std::uint64_t found = find_entry(address, reader);
  const Entry entry(reader, found);
  code = found != 0
             ? unwind::Code{entry.base(), entry.size(), number_of_module(entry.fingerprint())}
             : find_unlisted_image(address, reader);
  if (code.module == 0 || address - code.start >= code.size) return Lookup::kNoModule;
  if (!is_described(code.module) && !send(stream, entry, code)) return Lookup::kArenaFull;
  note_described(code.module);
  if (recent && found != 0) recent->add(code);
  return Lookup::kFound;
}

}  // namespace sonde::collector::wine
