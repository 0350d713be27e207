#pragma once

#include <regex.h>

#include <string>

#include "base/error.h"

namespace sonde::compat {

// A POSIX extended regular expression between ^ and $. As in gprofng nothing else encloses it, so
// `a|b` matches what starts with `a` or ends with `b`.
class Pattern {
 public:
  explicit Pattern(const std::string& text) {
    if (regcomp(&compiled_, ("^" + text + "$").c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
      throw Error("'{}' is not a regular expression", text);
    }
  }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() { regfree(&compiled_); }

  bool matches(const std::string& name) const {
    return regexec(&compiled_, name.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

}  // namespace sonde::compat
