#include "cli/symbol_options.h"

#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"
#include "binary/debuginfod.h"
#include "binary/search.h"

namespace sonde::cli {

SymbolOptions::SymbolOptions(Options& options) {
  options.texts("--symbol-path", "FOLDER", paths_,
                "Also look here for binaries and debug files; may be repeated");
  options.flag("--debuginfod", debuginfod_,
               "Fetch what is still missing from the servers in DEBUGINFOD_URLS");
}

void SymbolOptions::apply() const {
  binary::Search search{.debuginfod = debuginfod_};
  for (const std::string& list : paths_) {
    for (const std::string_view item : split(list, ':')) {
      const std::string folder(item);
      struct stat status{};
      if (folder.empty()) continue;
      if (stat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
        throw UsageError("--symbol-path takes a folder, and {} is none", folder);
      }
      search.folders.push_back(folder);
    }
  }
  if (debuginfod_) binary::require_debuginfod();
  binary::set_search(std::move(search));
}

}  // namespace sonde::cli
