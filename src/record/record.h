#pragma once

#include <string>

#include "record/settings.h"

namespace sonde::record {

struct Result {
  std::string path;
  int exit_status = 0;    // the program's
  bool is_whole = false;  // if not, stderr has been told why
};

// Runs the command to its end and writes the recording. Throws an Error, perhaps CannotRun, only
// before the program has started.
Result record(const Settings& settings);

}  // namespace sonde::record
