#include "collector/wine/saved_frames.h"

#include "collector/kernel.h"

namespace sonde::collector::wine {
namespace {

using unwind::dwarf::Row;
using unwind::dwarf::Site;

// The lowest of a list of frames that `fits`.
template <typename Fits>
std::uint64_t find_frame(const SyscallFrame& layout, Reader& reader, std::uint64_t frame,
                         Fits fits) {
  constexpr int kMaxCallbacks = 1024;
  for (int count = 0; count < kMaxCallbacks && frame != 0; ++count) {
    if (fits(frame)) {
      const std::uint64_t stack_pointer = reader.word_at(frame + layout.stack_pointer);
      std::uintptr_t top = 0;
      const bool is_sound = reader.word_at(frame + layout.pc) >= kSmallestPage &&
                            stack_pointer % sizeof top == 0 && reader.read(stack_pointer, top);
      return is_sound ? frame : 0;
    }
    frame = reader.word_at(frame + layout.previous);
  }
  return 0;
}

}  // namespace

std::uint64_t find_frame_above(const SyscallFrame& layout, const Site& site, std::uint32_t field,
                               Reader& reader) {
  // On its way out, the dispatcher puts the stack pointer at the saved pc.
  return find_frame(layout, reader, reader.word_at(reader.teb() + field), [&](std::uint64_t frame) {
    return frame + layout.pc - site.stack_pointer < kSmallestPage;
  });
}

void leave_callback(const SyscallFrame& layout, const Site& site, Reader& reader, Row& row) {
  const std::uint64_t lowest = reader.word_at(reader.teb() + layout.field_in_teb);
  const std::uint64_t frame = find_frame(
      layout, reader, reader.word_at(lowest + layout.previous), [&](std::uint64_t candidate) {
        return reader.word_at(candidate + layout.stack_pointer) > site.stack_pointer;
      });
  if (frame == 0) return cut_stack(row);
  row = row_from(frame, layout.registers, site, true);
}

bool skip(Reader& reader, std::uint64_t& address, std::string_view code) {
  for (std::size_t i = 0; i < code.size(); ++i) {
    char byte = 0;
    if (!reader.read(address + i, byte) || byte != code[i]) return false;
  }
  address += code.size();
  return true;
}

Row row_from(std::uint64_t block, std::span<const Saved> layout, const Site& site, bool is_exact) {
  const auto distance = static_cast<std::int64_t>(block - site.stack_pointer);
  return row_of_block(machine::kIsa, distance, layout, is_exact);
}

}  // namespace sonde::collector::wine
