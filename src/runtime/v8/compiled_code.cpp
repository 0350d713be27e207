#include "runtime/v8/compiled_code.h"

namespace sonde::runtime::v8 {
namespace {

constexpr std::uint64_t kCodeInInstructions = 8;
constexpr std::uint32_t kKindInFlags = 15;
constexpr std::uint64_t kInstructionAlignment = 32;

constexpr std::uint64_t kLongestCode = 1 << 20;
// Instructions seldom look like the two pointers that a header starts with. Other objects do.
constexpr int kMostFalseHeaders = 4;

// None unless instructions start after this header.
Object code_of_header(Heap& heap, std::uint64_t header) {
  const Offsets& offsets = heap.offsets();
  if (!offsets.has_separate_code) return heap.object(header | 1, heap.types().code);
  const Object code = heap.object(heap.field({header}, kCodeInInstructions), heap.types().code);
  return heap.field(code, offsets.code_start) == header + offsets.instructions_start ? code
                                                                                     : Object();
}

}  // namespace

CompiledCode find_compiled_code(const Layout& layout, Heap& heap, Memory& memory,
                                std::uint64_t pc) {
  const Offsets& offsets = layout.offsets;
  constexpr std::uint64_t kPiece = 2048;
  std::uint64_t words[kPiece / kWord];
  std::uint64_t piece = 0;
  int false_headers = 0;
  for (std::uint64_t start = pc / kInstructionAlignment * kInstructionAlignment;
       pc - start < kLongestCode && false_headers < kMostFalseHeaders;
       start -= kInstructionAlignment) {
    const std::uint64_t header = start - offsets.instructions_start;
    if (piece == 0 || header < piece) {
      piece = header / kPiece * kPiece;
      if (piece == 0 || !memory.copy(words, piece, kPiece)) break;
    }
    const std::uint64_t* first = &words[(header - piece) % kPiece / kWord];
    const bool is_jump_table = first[0] - pc + kLongestCode < 2 * kLongestCode;
    if (!is_object(first[0]) || !is_object(first[1]) || is_jump_table) continue;
    const Object code = code_of_header(heap, header);
    if (!code) {
      ++false_headers;
      continue;
    }
    Reader& reader = heap.reader();
    const auto kind = reader.read<std::uint32_t>(code.address + offsets.code_flags) & kKindInFlags;
    const auto size = reader.read<std::uint32_t>(code.address + offsets.code_size);
    if (kind < layout.baseline_kind || pc - start >= size) break;
    return {code, start, kind == layout.baseline_kind};
  }
  return {};
}

}  // namespace sonde::runtime::v8
