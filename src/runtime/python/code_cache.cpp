#include "runtime/python/code_cache.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "runtime/python/line_table.h"
#include "runtime/python/strings.h"
#include "unwind/trace.h"

namespace sonde::runtime::python {
namespace {

using unwind::extend_hash;
using unwind::Frame;

constexpr std::uint64_t kLineMask = (1 << Frame::kLineBits) - 1;
constexpr std::uint32_t kUnstartedLine = kLineMask;

// A stale frame may name a code object whose memory is gone. One that a stack has held lately is
// read in place, and any other is copied.
constexpr std::uint32_t kRecentStacks = 256;

std::uint64_t top_bits(std::uint64_t hash, unsigned bits) {
  return hash * 0x9e3779b97f4a7c15 >> (64 - bits);
}

// It cannot fault.
[[gnu::always_inline]] inline void prefetch(std::uint64_t address, std::size_t size) {
  constexpr std::uint64_t kCacheLine = 64;
  for (std::uint64_t offset = 0; offset < address % kCacheLine + size; offset += kCacheLine)
    __builtin_prefetch(
        reinterpret_cast<const void*>(static_cast<std::uintptr_t>(address + offset)));
  asm volatile("");  // or GCC drops the calls of a function that only prefetches
}

std::size_t code_header_size(const Layout& layout) {
  return layout.code_bytecode != 0 ? layout.code_bytecode : layout.code_lines + 8;
}

std::uint64_t hash_header(const Layout& layout, const Fields& header) {
  std::uint64_t numbers = header.at<std::uint32_t>(layout.code_first_line);
  if (layout.code_version != 0) {
    numbers |= std::uint64_t{header.at<std::uint32_t>(layout.code_version)} << 32;
  }
  const std::uint64_t names = extend_hash(header.at(layout.code_name) << 16, numbers);
  const std::uint64_t rest =
      extend_hash(header.at(layout.code_file) << 16, header.at(layout.code_lines));
  return extend_hash(names + header.at(layout.object_type), rest);
}

// A freed object has a pointer or a zero where its count of references was.
bool has_references(const Fields& header) { return header.at(0) - 1 < UINT32_MAX; }

// Objects are aligned to words, so the last word of their data can be read whole.
bool add_characters(std::uint64_t& hash, Memory& memory, const Characters& text, bool is_certain) {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  // The end of a path says more than its start.
  const std::uint64_t skipped =
      text.size() > Fields::kMaxSize ? ((text.size() - Fields::kMaxSize) / kWord + 1) * kWord : 0;
  const std::size_t size = text.size() - skipped;
  const Fields words(memory, text.address + skipped, (size + kWord - 1) / kWord * kWord,
                     is_certain);
  if (text.address == 0 || !words) return false;
  // Apart from `hash`, so that the processor works on several strings at once.
  std::uint64_t own = text.count;
  std::size_t at = 0;
  for (; at + kWord <= size; at += kWord) own = extend_hash(own, words.at(at));
  if (at < size) own = extend_hash(own, words.at(at) << 8 * (at + kWord - size));
  hash = extend_hash(hash, own);
  return true;
}

// Before 3.12 a code object has no serial number, and its strings reuse their addresses too. It is
// 0 if they cannot be read.
std::uint32_t hash_text(const Reading& reading, const Fields& header, bool is_certain) {
  const Layout& layout = reading.python.layout;
  Memory& memory = reading.memory;
  std::uint64_t hash = 1;
  for (const Characters& text :
       {find_text(layout, memory, header.at(layout.code_name), is_certain),
        find_text(layout, memory, header.at(layout.code_file), is_certain),
        find_bytes(layout, memory, header.at(layout.code_lines), is_certain)}) {
    if (!add_characters(hash, memory, text, is_certain)) return 0;
  }
  return top_bits(hash, 32) | 1;
}

std::int64_t bytecode_offset(const Reading& reading, const Fields& header, const CodePosition& at) {
  const Layout& layout = reading.python.layout;
  if (layout.code_bytecode == 0) {
    const auto index = static_cast<std::int32_t>(at.position);
    return reading.python.minor_version() == 9 ? index : std::int64_t{2} * index;
  }
  std::uint64_t start = at.code + layout.code_bytecode;
  if (at.bytecode_copy != 0) {
    // The array has its length first. Another thread may replace it at any time.
    const std::uint64_t copies = header.at(layout.code_bytecode_copies);
    start = reading.memory.read(copies + 8 + std::uint64_t{8} * at.bytecode_copy);
  }
  return static_cast<std::int64_t>(at.position - start);
}

std::uint32_t find_line(const Reading& reading, const Fields& header, const CodePosition& at,
                        bool is_known) {
  const Layout& layout = reading.python.layout;
  const std::int64_t offset = bytecode_offset(reading, header, at);
  if (layout.code_first_traceable != 0 &&
      offset < std::int64_t{2} * header.at<std::int32_t>(layout.code_first_traceable)) {
    return kUnstartedLine;
  }
  const Characters bytes =
      find_bytes(layout, reading.memory, header.at(layout.code_lines), is_known);
  ByteStream table(reading.memory, bytes.address, bytes.size(), is_known);
  const std::int64_t line = header.at<std::int32_t>(layout.code_first_line) +
                            lines_past_first(reading.python.minor_version(), table, offset);
  return line > 0 && line < kUnstartedLine ? line : 0;
}

std::uint64_t number_of(const FunctionText& function) {
  const std::uint64_t hash = hash_of_function({function.name, function.file}, function.first_line);
  return std::max<std::uint64_t>(top_bits(hash, Frame::kFunctionBits), 1);
}

}  // namespace

CodeCache::Code& CodeCache::find_or_evict(std::uint64_t address) {
  auto& set = codes_[top_bits(address, kSetBits)];
  for (Code& code : set) {
    if (code.address == address) return code;
  }
  return *std::ranges::max_element(set, {},
                                   [&](const Code& code) { return stacks_ - code.last_stack; });
}

std::uint64_t CodeCache::line_key(const Code& code, const CodePosition& at) {
  return extend_hash(extend_hash(code.header_hash, code.text_hash), at.position);
}

void CodeCache::prefetch_code(const Layout& layout, std::uint64_t address) {
  prefetch(reinterpret_cast<std::uintptr_t>(codes_[top_bits(address, kSetBits)]), sizeof codes_[0]);
  prefetch(address, code_header_size(layout));
}

void CodeCache::prefetch_line(const Reading& reading, const CodePosition& at) {
  constexpr std::size_t kUsualString = 96;
  const Layout& layout = reading.python.layout;
  const Code& code = find_or_evict(at.code);
  if (at.code == 0 || code.address != at.code || stacks_ - code.last_stack > kRecentStacks) return;
  prefetch(reinterpret_cast<std::uintptr_t>(&lines_[top_bits(line_key(code, at), kLineSlotBits)]),
           1);
  if (layout.code_version != 0) return;
  const Fields header(reading.memory, at.code, code_header_size(layout), true);
  for (const std::int32_t field : {layout.code_name, layout.code_file, layout.code_lines})
    prefetch(header.at(field), kUsualString);
}

// By the type's name, since a program that embeds Python may hold its own copy of PyCode_Type.
bool CodeCache::is_code(const Reading& reading, const Fields& header) {
  const Layout& layout = reading.python.layout;
  const std::uint64_t type = header.at(layout.object_type);
  if (code_type_ == 0) {
    constexpr std::string_view kName("code\0", 5);
    char name[kName.size()];
    if (reading.memory.copy(name, reading.memory.read(type + layout.type_name), sizeof name) &&
        std::string_view(name, sizeof name) == kName) {
      code_type_ = type;
    }
  }
  return type != 0 && type == code_type_ && (layout.code_version != 0 || has_references(header));
}

bool CodeCache::define(const Reading& reading, const Fields& header, Code& code) {
  const Layout& layout = reading.python.layout;
  const auto read = [&](std::int32_t field, std::span<char> buffer) {
    const std::string_view text = read_string(layout, reading.memory, header.at(field), buffer);
    return text.empty() ? "[unknown]" : text;
  };
  const FunctionText function = {read(layout.code_name, name_), read(layout.code_file, file_),
                                 header.at<std::uint32_t>(layout.code_first_line)};
  const std::uint64_t number = number_of(function);
  if (!reading.functions.define(number, function)) return false;
  code.function = number;
  code.is_thread_root =
      function.name.ends_with("_bootstrap") && function.file.ends_with("threading.py");
  return true;
}

// False if it cannot be read. From outside, that takes two thirds of all copies. So there the
// longer a code object has stayed the same, the more often its header alone must do.
bool CodeCache::check_text(const Reading& reading, const Fields& header, Code& code) {
  constexpr unsigned kPassesForOneSkip = 8;
  if (code.checks_to_skip > 0) {
    --code.checks_to_skip;
    return true;
  }
  // A live code object keeps its strings, so they are read in place once a copy has found them.
  const std::uint32_t text_hash = hash_text(reading, header, code.text_hash != 0);
  if (std::exchange(code.text_hash, text_hash) != text_hash) {
    code.function = code.checks_passed = 0;
  } else if (text_hash != 0 && !reading.memory.is_own()) {
    code.checks_passed += code.checks_passed < UINT8_MAX;
    code.checks_to_skip = code.checks_passed / kPassesForOneSkip;
  }
  return text_hash != 0;
}

inline CodeCache::Answer CodeCache::answer(const Code& code, std::uint32_t line, Frame& frame) {
  if (line == kUnstartedLine) return Answer::kUnstarted;
  frame = Frame::of_runtime(code.function, line);
  return code.is_thread_root ? Answer::kThreadRoot : Answer::kFrame;
}

inline bool CodeCache::is_unreplaced(const Code& code) const {
  return code.function != 0 && stacks_ - code.last_stack <= stacks_in_generation_ &&
         generation_ != 0;
}

CodeCache::Answer CodeCache::look_up(const Reading& reading, const CodePosition& at, Frame& frame) {
  for (Code& code : codes_[top_bits(at.code, kSetBits)]) {
    if (code.address != at.code) continue;
    if (!is_settled_ || !is_unreplaced(code)) break;
    const std::uint64_t key = line_key(code, at);
    const std::uint64_t slot = lines_[top_bits(key, kLineSlotBits)];
    if ((slot ^ key) > kLineMask) break;
    code.last_stack = stacks_;
    return answer(code, slot & kLineMask, frame);
  }
  return read_code(reading, at, frame);
}

[[gnu::noinline]] CodeCache::Answer CodeCache::read_code(const Reading& reading,
                                                         const CodePosition& at, Frame& frame) {
  const Layout& layout = reading.python.layout;
  Code& code = find_or_evict(at.code);
  const bool was_seen = at.code != 0 && code.address == at.code;
  const Fields header(reading.memory, at.code, code_header_size(layout),
                      was_seen && (is_settled_ || stacks_ - code.last_stack <= kRecentStacks));
  if (!header || !is_code(reading, header)) return Answer::kNoCode;

  const std::uint64_t header_hash = hash_header(layout, header);
  const bool has_same_header = was_seen && code.header_hash == header_hash;
  if (!has_same_header) code = {.address = at.code, .header_hash = header_hash};
  const bool may_be_other = layout.code_version == 0 && !is_unreplaced(code);
  code.last_stack = stacks_;
  if (may_be_other && !check_text(reading, header, code)) return Answer::kNoCode;

  const std::uint64_t key = line_key(code, at);
  std::uint64_t& slot = lines_[top_bits(key, kLineSlotBits)];
  if ((slot ^ key) > kLineMask) {
    slot = (key & ~kLineMask) | find_line(reading, header, at, has_same_header);
  }
  const std::uint32_t line = slot & kLineMask;
  const bool lacks_function = line != kUnstartedLine && code.function == 0;
  return lacks_function && !define(reading, header, code) ? Answer::kRefused
                                                          : answer(code, line, frame);
}

}  // namespace sonde::runtime::python
