#pragma once

#include <memory>
#include <string>

#include "record/engine.h"
#include "record/recording.h"
#include "record/settings.h"

namespace sonde::record {

// Those of the given options that need the preload engine, such as "--heap, --io".
std::string tracing_options(const Settings& settings);

// The engine that the settings ask for or, with `auto`, that suits the file of the command. Throws
// an Error if that engine cannot record it.
std::unique_ptr<Engine> choose_engine(const Settings& settings, const std::string& program,
                                      Recording& recording);

}  // namespace sonde::record
