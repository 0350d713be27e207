#pragma once

#include <link.h>

#include <cstddef>
#include <cstdint>
#include <span>

// The linker puts this at the collector's own ELF header.
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): nothing initialises it
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[];

namespace sonde::collector {

// An ELF file as it lies in this process's memory. All of this is safe in a signal handler.
struct ElfImage {
  std::uintptr_t bias = 0;  // load address minus link address
  std::span<const ElfW(Phdr)> segments;

  // Has no segments unless an ELF header is at `header`, which must be readable.
  static ElfImage at(std::uintptr_t header);

  std::uintptr_t start() const;
  std::uintptr_t end() const;
  // Of the segments up to the first gap between their pages.
  std::uintptr_t end_of_first_run() const;
  // The address of the first segment of this type, or 0.
  std::uintptr_t address_of(std::uint32_t type) const;
  std::span<const std::uint8_t> build_id() const;

  // Changes a part of the image, even one that is read-only. False if the kernel refuses.
  template <typename Value>
  bool overwrite(const Value& place, const Value& value) const {
    return overwrite_bytes(reinterpret_cast<std::uintptr_t>(&place),
                           static_cast<const void*>(&value), sizeof value);
  }
  bool overwrite_bytes(std::uintptr_t address, const void* bytes, std::size_t size) const;
};

}  // namespace sonde::collector
