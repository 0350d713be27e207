#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace sonde {

// A failure that the user can act on. Its text names the object, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A wrong call: an unknown option, a missing operand, a value out of range.
class UsageError : public Error {
 public:
  using Error::Error;
};

// The system's text for an errno value.
std::string errno_text(int code);

}  // namespace sonde
