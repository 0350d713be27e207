#include "binary/elf/debug_sections.h"

#include <libdeflate.h>
#include <llvm/BinaryFormat/ELF.h>
#include <sys/mman.h>
#include <zstd.h>

#include <array>
#include <memory>

#include "base/parallel.h"

namespace sonde::binary {
namespace {

namespace elf = llvm::ELF;

// Ten times the debug data of a browser. A header that claims more is damaged.
constexpr std::uint64_t kLargestSection = std::uint64_t{64} << 30;

struct Compressed {
  std::uint64_t method = 0;
  std::uint64_t size = 0;
  std::string_view data;
};

const ElfSection* find_section(const ElfFile& file, const std::string& kind) {
  const ElfSection* section = file.section(".debug_" + kind);
  if (!section) section = file.section(".zdebug_" + kind);
  return section && !section->bytes.empty() ? section : nullptr;
}

std::optional<Compressed> compression_of(const ElfSection& section, const Target& target) {
  const std::string_view bytes = section.bytes;
  const auto after = [&](std::size_t header) {
    return bytes.substr(std::min(header, bytes.size()));
  };
  if (section.flags & elf::SHF_COMPRESSED) {
    // Three words: the method, the size and the alignment.
    const unsigned word = target.word_size;
    return Compressed{target.read(bytes, 0, sizeof(std::uint32_t)), target.read(bytes, word, word),
                      after(3 * word)};
  }
  constexpr std::string_view kOldMagic = "ZLIB";
  if (section.name.starts_with(".z") && bytes.starts_with(kOldMagic)) {
    const auto size =
        Target{.big_endian = true}.read(bytes, kOldMagic.size(), sizeof(std::uint64_t));
    return Compressed{elf::ELFCOMPRESS_ZLIB, size, after(kOldMagic.size() + sizeof size)};
  }
  return std::nullopt;
}

// With libdeflate, which takes less than half the time of zlib.
bool inflate(std::string_view data, const Mapping& out) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return state && libdeflate_zlib_decompress(state.get(), data.data(), data.size(), out.data(),
                                             out.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

Mapping decompress(const Compressed& compressed) {
  if (compressed.size > kLargestSection) return {};
  Mapping out(-1, compressed.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
  if (!out) return {};
  madvise(out.data(), out.size(), MADV_HUGEPAGE);  // page faults are a third of the cost
  const std::string_view data = compressed.data;
  bool whole = false;
  if (compressed.method == elf::ELFCOMPRESS_ZLIB) whole = inflate(data, out);
  if (compressed.method == elf::ELFCOMPRESS_ZSTD) {
    whole = ZSTD_decompress(out.data(), out.size(), data.data(), data.size()) == out.size();
  }
  return whole ? std::move(out) : Mapping();
}

}  // namespace

bool has_dwarf(const ElfFile& file) { return find_section(file, "info"); }

DebugSection read_debug_section(const ElfFile& file, const std::string& kind) {
  const ElfSection* section = find_section(file, kind);
  if (!section) return {};
  const auto compressed = compression_of(*section, file.target());
  if (!compressed) return {section->bytes};
  Mapping storage = decompress(*compressed);
  return {storage.bytes(), std::move(storage)};
}

DwarfSections read_dwarf_sections(const ElfFile& file) {
  DwarfSections dwarf{.target = file.target()};
  // The largest first, so that the cores finish together.
  const std::array<std::pair<const char*, std::string_view*>, 10> wanted = {{
      {"info", &dwarf.info},
      {"line", &dwarf.line},
      {"str", &dwarf.str},
      {"abbrev", &dwarf.abbrev},
      {"rnglists", &dwarf.rnglists},
      {"ranges", &dwarf.ranges},
      {"str_offsets", &dwarf.str_offsets},
      {"addr", &dwarf.addr},
      {"aranges", &dwarf.aranges},
      {"line_str", &dwarf.line_str},
  }};
  std::vector<std::pair<Compressed, std::string_view*>> jobs;
  for (const auto& [kind, bytes] : wanted) {
    const ElfSection* section = find_section(file, kind);
    if (!section) continue;
    if (const auto compressed = compression_of(*section, file.target())) {
      jobs.emplace_back(*compressed, bytes);
    } else {
      *bytes = section->bytes;
    }
  }
  dwarf.storage.resize(jobs.size());
  parallel_for(jobs.size(), [&](std::size_t job) {
    dwarf.storage[job] = decompress(jobs[job].first);
    *jobs[job].second = dwarf.storage[job].bytes();
  });
  return dwarf;
}

}  // namespace sonde::binary
