#pragma once

#include <string>
#include <vector>

#include "cli/options.h"
#include "symbolize/sources.h"

namespace sonde::cli {

// Where a command looks for sources that have moved.
class SourceMapOption {
 public:
  explicit SourceMapOption(Options& options);
  SourceMapOption(const SourceMapOption&) = delete;
  SourceMapOption& operator=(const SourceMapOption&) = delete;

  // After parsing. Throws a UsageError for a malformed mapping.
  std::vector<symbolize::SourceMapping> mappings() const;

 private:
  std::vector<std::string> texts_;
};

}  // namespace sonde::cli
