#include "cli/output_path.h"

#include <filesystem>

#include "base/error.h"
#include "import/formats.h"

namespace sonde::cli {

void refuse_to_replace_profile(const std::string& path, std::span<const import::Input> inputs) {
  for (const import::Input& input : inputs) {
    for (const std::string& source : {input.path, input.program}) {
      if (std::error_code error; std::filesystem::equivalent(source, path, error)) {
        throw Error("{} is both an input and the output; give -o another name", path);
      }
    }
  }
  import::refuse_to_replace_recording(path);
}

}  // namespace sonde::cli
