#pragma once

// The steps that are the same for a command and for a running process.

#include <functional>

#include "record/engine.h"
#include "record/recording.h"
#include "record/recording_file.h"
#include "record/settings.h"

namespace sonde::record {

// If sonde was started with stderr closed, the recording must not become its stderr. The program
// still finds them closed.
void occupy_standard_descriptors();
void allow_many_descriptors();

// Collects and writes until `is_over()` or the end of the duration.
void collect_until(const std::function<bool()>& is_over, const Settings& settings, Engine& engine,
                   Recording& recording, RecordingFile& file);

// Names the code and closes the file, once the engine has finished.
void complete(const Settings& settings, Recording& recording, RecordingFile& file);

}  // namespace sonde::record
