#pragma once

#include <functional>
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

// Records the running process of the settings until it ends, the duration is over or sonde gets a
// signal. The process gets none. Throws an Error.
Result attach(Settings settings, const std::function<void()>& on_attached);

}  // namespace sonde::record
