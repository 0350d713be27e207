#include "binary/elf/plt.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <optional>

namespace sonde::binary {
namespace {

using namespace std::string_view_literals;

constexpr std::uint64_t kWord = 4;

// Finds where each entry of one section starts, and the slot that it reads.
class PltScanner {
 public:
  PltScanner(const ElfFile& file, const Got& got, const ElfSection& section)
      : file_(file), got_(got), section_(section), code_(section.bytes) {}

  std::vector<PltEntry> scan(const std::vector<ElfSymbol>& dynamic) {
    if (section_.name == ".MIPS.stubs") {
      find_mips_lazy_stubs(dynamic);
    } else if (file_.target().is_x86()) {
      scan_x86();
    } else {
      scan_words();
    }
    if (entries_.empty() || entries_[0].address != section_.address) {
      entries_.insert(entries_.begin(), {{section_.address}, std::string(section_.name)});
    }
    std::uint64_t end = section_.end();
    for (PltEntry& entry : llvm::reverse(entries_)) {
      entry.size = end - entry.address;
      end = entry.address;
    }
    return std::move(entries_);
  }

 private:
  void add(std::uint64_t offset, std::uint64_t slot) {
    slot = file_.target().wrap(slot);
    const Got::Entry* entry = got_.at(slot);
    if (!entry || entry->symbol.empty() || is_taken(offset)) return;
    entries_.push_back({{section_.address + offset}, std::string(entry->symbol) + "@plt", slot});
  }

  bool is_taken(std::uint64_t offset) const {
    return !entries_.empty() && entries_.back().address >= section_.address + offset;
  }

  // Instructions are little-endian, whatever the data is, except on MIPS.
  std::uint32_t word_at(std::uint64_t offset) const {
    const Target order = file_.target().is_mips() ? file_.target() : Target();
    return order.read(code_, offset, kWord);
  }

  // An entry has 16 bytes, or 8 if it is a bare jump. What precedes the jump depends on the linker.
  void scan_x86() {
    constexpr std::uint64_t kLongEntry = 16;
    constexpr std::uint64_t kShortEntry = 8;
    constexpr std::uint64_t kJumpSize = 6;
    const std::vector<ElfRelocation> lazy = file_.relocations(".plt");
    for (std::uint64_t at = 0; at + kJumpSize <= code_.size(); ++at) {
      const std::string_view rest = code_.substr(at);
      if (at % kLongEntry == 0) add_x86_lazy_half(at, lazy);
      const std::int64_t operand = static_cast<std::int32_t>(word_at(at + 2));
      const std::uint64_t start =
          llvm::alignDown(at, at % kShortEntry == 0 ? kShortEntry : kLongEntry);
      if (rest.starts_with("\xff\x25"sv)) {  // jmp *slot, or jmp *slot(%rip)
        const bool relative = file_.target().isa == Isa::kAmd64;
        add(start, operand + (relative ? section_.address + at + kJumpSize : 0));
      } else if (rest.starts_with("\xff\xa3"sv)) {  // jmp *slot(%ebx)
        add(start, operand + file_.layout().slot_base);
      }
    }
  }

  // With branch tracking the jumps are in .plt.sec, and .plt holds `endbr; push RELOCATION`.
  void add_x86_lazy_half(std::uint64_t at, const std::vector<ElfRelocation>& lazy) {
    constexpr std::uint64_t kOperandOffset = 5;
    constexpr std::uint64_t kI386RelocationSize = 8;
    const std::string_view rest = code_.substr(at);
    const bool i386 = rest.starts_with("\xf3\x0f\x1e\xfb\x68"sv);
    if (!i386 && !rest.starts_with("\xf3\x0f\x1e\xfa\x68"sv)) return;
    const std::uint64_t index = word_at(at + kOperandOffset) / (i386 ? kI386RelocationSize : 1);
    if (index < lazy.size()) add(at, lazy[index].address);
  }

  // One instruction makes the high part of the slot's address, and the next loads from it.
  void scan_words() {
    constexpr std::uint32_t kAArch64BtiC = 0xd503245f;
    for (std::uint64_t at = 0; at + 2 * kWord <= code_.size(); at += kWord) {
      const auto slot = slot_loaded_by(word_at(at), word_at(at + kWord), section_.address + at);
      if (slot) add(word_at(at - kWord) == kAArch64BtiC ? at - kWord : at, *slot);
    }
  }

  std::optional<std::uint64_t> slot_loaded_by(std::uint32_t high, std::uint32_t load,
                                              std::uint64_t pc) const {
    const Isa isa = file_.target().isa;
    if (isa == Isa::kAArch64 && (high & 0x9f00001f) == 0x90000010) {  // adrp x16; ldr x17
      const std::int64_t pages =
          llvm::SignExtend64<21>((high >> 5 & 0x7ffff) << 2 | (high >> 29 & 3));
      return (pc & ~0xfffULL) + pages * 0x1000 + (load >> 10 & 0xfff) * sizeof(std::uint64_t);
    }
    if (isa == Isa::kRiscv64 && (high & 0xfff) == 0xe17) {  // auipc t3; ld t3
      return pc + llvm::SignExtend64<32>(high & 0xfffff000) + llvm::SignExtend64<12>(load >> 20);
    }
    if (file_.target().is_mips() && high >> 16 == 0x3c0f) {  // lui t7; lw t9
      return llvm::SignExtend64<32>(high << 16) + llvm::SignExtend64<16>(load);
    }
    return std::nullopt;
  }

  // The value of an undefined symbol is the address of its stub.
  void find_mips_lazy_stubs(const std::vector<ElfSymbol>& dynamic) {
    for (const ElfSymbol& symbol : dynamic) {
      if (symbol.defined || !section_.contains(symbol.address)) continue;
      entries_.push_back({{symbol.address}, std::string(symbol.name) + "@plt"});
    }
    sort_by_address(entries_);
  }

  const ElfFile& file_;
  const Got& got_;
  const ElfSection& section_;
  std::string_view code_;
  std::vector<PltEntry> entries_;  // by address
};

}  // namespace

bool is_plt_section(std::string_view name) {
  return name == ".plt" || name == ".plt.sec" || name == ".plt.got" || name == ".iplt" ||
         name == ".MIPS.stubs";
}

std::vector<PltEntry> read_plt(const ElfFile& file, const Got& got,
                               const std::vector<ElfSymbol>& dynamic) {
  std::vector<PltEntry> all;
  for (const ElfSection& section : file.sections()) {
    if (!is_plt_section(section.name)) continue;
    std::ranges::move(PltScanner(file, got, section).scan(dynamic), std::back_inserter(all));
  }
  return all;
}

}  // namespace sonde::binary
