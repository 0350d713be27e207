#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime/function_sink.h"
#include "runtime/python/interpreter.h"
#include "unwind/frame.h"

namespace sonde::runtime::python {

// What one reading of a thread's frames works with.
struct Reading {
  const Interpreter& python;
  Memory& memory;
  FunctionSink& functions;
};

// What a frame says of the instruction that it is at.
struct CodePosition {
  std::uint64_t code;
  std::uint64_t position;       // an address from 3.11 on, and before that an index
  std::uint32_t bytecode_copy;  // without the GIL, each thread may run a copy of its own
};

// Turns code objects and positions into functions and lines, and remembers the answers. The address
// of a freed code object is reused at once, so each answer is checked against the object.
//
// It is for one thread at a time, and must start in zeroed memory.
class CodeCache {
 public:
  enum class Answer : std::uint8_t {
    kFrame,
    kThreadRoot,  // a frame too: the one in which `threading` starts each thread
    kUnstarted,   // CPython shows no frame that has not come to its first real instruction
    kNoCode,      // the address holds no live code object
    kRefused,     // by the FunctionSink
  };

  // Once for each stack. `is_settled` promises that the interpreter is not in the middle of a call
  // or a return, so that all its frames are alive. `generation` changes whenever a code object is
  // freed, or is 0 if that is not watched.
  void begin_stack(bool is_settled, std::uint64_t generation) {
    ++stacks_;
    is_settled_ = is_settled;
    const bool is_same = std::exchange(generation_, generation) == generation && generation != 0;
    stacks_in_generation_ = is_same ? std::min(stacks_in_generation_ + 1, kLongestTrust) : 0;
  }

  // The address of PyCode_Type, or 0 until a code object has been seen.
  std::uint64_t code_type() const { return code_type_; }

  // Between samples all this leaves the processor's cache. These two fetch what look_up() will
  // need, for many frames at once. The second needs what the first has fetched.
  void prefetch_code(const Layout& layout, std::uint64_t address);
  void prefetch_line(const Reading& reading, const CodePosition& at);

  Answer look_up(const Reading& reading, const CodePosition& at, unwind::Frame& frame);

 private:
  struct Code {
    std::uint64_t address;
    std::uint64_t header_hash;
    std::uint64_t function : unwind::Frame::kFunctionBits;  // 0 until the sink has it
    std::uint64_t is_thread_root : 1;
    std::uint64_t checks_passed : 8;  // by its text, in a row
    std::uint64_t checks_to_skip : 8;
    std::uint32_t text_hash;
    std::uint32_t last_stack;
  };

  static constexpr std::uint32_t kLongestTrust = 1 << 24;  // far from where `stacks_` wraps
  static constexpr std::size_t kWays = 4;
  static constexpr unsigned kSetBits = 9;
  static constexpr unsigned kLineSlotBits = 13;

  static std::uint64_t line_key(const Code& code, const CodePosition& at);
  static Answer answer(const Code& code, std::uint32_t line, unwind::Frame& frame);
  static bool check_text(const Reading& reading, const Fields& header, Code& code);
  bool is_unreplaced(const Code& code) const;
  Answer read_code(const Reading& reading, const CodePosition& at, unwind::Frame& frame);
  Code& find_or_evict(std::uint64_t address);
  bool is_code(const Reading& reading, const Fields& header);
  bool define(const Reading& reading, const Fields& header, Code& code);

  std::uint32_t stacks_;
  bool is_settled_;
  std::uint32_t stacks_in_generation_;  // before this one
  std::uint64_t generation_;
  std::uint64_t code_type_;
  alignas(64) Code codes_[1 << kSetBits][kWays];
  std::uint64_t lines_[1 << kLineSlotBits];  // a hash of code and position, above the line
  char name_[512];
  char file_[3072];
};

}  // namespace sonde::runtime::python
