#include "cli/source_map_option.h"

#include "base/error.h"

namespace sonde::cli {
namespace {

symbolize::SourceMapping parse_mapping(const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == text.npos || sign + 1 == text.size()) {
    throw UsageError("--source-map takes two folders as OLD=NEW, not '{}'", text);
  }
  return {text.substr(0, sign), text.substr(sign + 1)};
}

}  // namespace

SourceMapOption::SourceMapOption(Options& options) {
  options.texts("--source-map", "OLD=NEW", texts_,
                "Sources that were in folder OLD are in NEW; may be repeated");
}

std::vector<symbolize::SourceMapping> SourceMapOption::mappings() const {
  std::vector<symbolize::SourceMapping> mappings;
  mappings.reserve(texts_.size());
  for (const std::string& text : texts_) mappings.push_back(parse_mapping(text));
  return mappings;
}

}  // namespace sonde::cli
