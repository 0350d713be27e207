#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "unwind/frame.h"
#include "unwind/trace.h"

namespace sonde::runtime {

// A function of a runtime, as its frames name it.
struct FunctionText {
  std::string_view name;
  std::string_view file;
  std::uint32_t first_line = 0;
};

// It depends on the text alone, so that a function has one number in all threads and runs.
inline std::uint64_t hash_of_function(std::initializer_list<std::string_view> names,
                                      std::uint32_t first_line) {
  std::uint64_t hash = first_line;
  for (const std::string_view name : names) {
    for (const std::uint8_t letter : name) hash = unwind::extend_hash(hash, letter);
    hash = unwind::extend_hash(hash, name.size());
  }
  return hash;
}

// The function that stands for a function's machine code, in the machine's stack.
constexpr std::uint64_t compiled_form_of(std::uint64_t function) {
  return function | std::uint64_t{1} << (unwind::Frame::kFunctionBits - 1);
}

// Hears of each function before the first frame that has its number. It may hear of it again.
class FunctionSink {
 public:
  // False if it cannot take the function now.
  virtual bool define(std::uint64_t number, const FunctionText& function) = 0;

 protected:
  ~FunctionSink() = default;
};

}  // namespace sonde::runtime
