#include "collector/elf_image.h"

#include <algorithm>
#include <string_view>

#include "collector/kernel.h"

namespace sonde::collector {

ElfImage ElfImage::at(std::uintptr_t header) {
  const auto& file = *reinterpret_cast<const ElfW(Ehdr)*>(header);
  if (std::string_view(reinterpret_cast<const char*>(header), SELFMAG) != ELFMAG) return {};
  // Only the first page is sure to be readable.
  if (file.e_phoff + file.e_phnum * sizeof(ElfW(Phdr)) > kSmallestPage) return {};
  ElfImage image = {0, {reinterpret_cast<const ElfW(Phdr)*>(header + file.e_phoff), file.e_phnum}};
  image.bias = header - image.start();
  return image;
}

std::uintptr_t ElfImage::start() const {
  return address_of(PT_LOAD) / kSmallestPage * kSmallestPage;
}

std::uintptr_t ElfImage::end() const {
  std::uintptr_t end = 0;
  for (const auto& segment : segments) {
    if (segment.p_type == PT_LOAD) end = std::max(end, bias + segment.p_vaddr + segment.p_memsz);
  }
  return end;
}

std::uintptr_t ElfImage::address_of(std::uint32_t type) const {
  for (const auto& segment : segments) {
    if (segment.p_type == type) return bias + segment.p_vaddr;
  }
  return 0;
}

std::span<const std::uint8_t> ElfImage::build_id() const {
  for (const auto& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    const std::uintptr_t alignment = segment.p_align == 8 ? 8 : 4;
    const auto aligned = [&](std::uintptr_t at) { return (at + alignment - 1) & -alignment; };
    const std::uintptr_t end = bias + segment.p_vaddr + segment.p_memsz;
    for (std::uintptr_t at = bias + segment.p_vaddr; at + sizeof(ElfW(Nhdr)) <= end;) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(at);
      const std::string_view owner(reinterpret_cast<const char*>(&note + 1), note.n_namesz);
      const std::uintptr_t content = aligned(at + sizeof note + note.n_namesz);
      if (content + note.n_descsz > end) break;
      if (note.n_type == NT_GNU_BUILD_ID && owner.starts_with(ELF_NOTE_GNU)) {
        return {reinterpret_cast<const std::uint8_t*>(content), note.n_descsz};
      }
      at = aligned(content + note.n_descsz);
    }
  }
  return {};
}

}  // namespace sonde::collector
