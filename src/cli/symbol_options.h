#pragma once

#include <string>
#include <vector>

#include "cli/options.h"

namespace sonde::cli {

// Where a command looks for binaries and debug files that are not where they were.
class SymbolOptions {
 public:
  explicit SymbolOptions(Options& options);
  SymbolOptions(const SymbolOptions&) = delete;
  SymbolOptions& operator=(const SymbolOptions&) = delete;

  // After parsing, and before any binary is opened. Throws an Error if a place cannot be used.
  void apply() const;

 private:
  std::vector<std::string> paths_;
  bool debuginfod_ = false;
};

}  // namespace sonde::cli
