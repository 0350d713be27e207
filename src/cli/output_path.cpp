#include "cli/output_path.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "store/reader.h"

namespace sonde::cli {

void refuse_to_replace_input(const std::string& path, std::span<const import::Input> inputs) {
  struct stat output{};
  if (stat(path.c_str(), &output) != 0) return;
  for (const import::Input& input : inputs) {
    for (const std::string& source : {input.path, input.program}) {
      struct stat status{};
      if (stat(source.c_str(), &status) == 0 && status.st_dev == output.st_dev &&
          status.st_ino == output.st_ino) {
        throw Error("{} is both an input and the output; give -o another name", path);
      }
    }
  }
}

bool holds_recording(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
         access(path.c_str(), R_OK) == 0 && store::is_recording(map_file(path).bytes());
}

}  // namespace sonde::cli
