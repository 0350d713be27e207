#include "collector/wine/reader.h"

#include <asm/prctl.h>

#include "collector/kernel.h"
#include "collector/own_process.h"

namespace sonde::collector::wine {

bool Reader::read_word(void* reader, std::uint64_t address, std::uint64_t& word) {
  const auto page = static_cast<std::uintptr_t>(address / kSmallestPage * kSmallestPage);
  std::uintptr_t& known = static_cast<Reader*>(reader)->readable_[page / kSmallestPage % kPages];
  if (page == 0 || (known != page && !is_readable(page))) return false;
  known = page;
  word = *reinterpret_cast<const volatile std::uint64_t*>(address);
  return true;
}

std::uint64_t Reader::teb() {
  constexpr std::uint64_t kSelfField = 0x30;
  if (teb_ != 0) return teb_;
  std::uint64_t base = 0;
  kernel(SYS_arch_prctl, ARCH_GET_GS, &base);
  if (word_at(base + kSelfField) == base) teb_ = base;
  return teb_;
}

}  // namespace sonde::collector::wine
