#pragma once

#include <memory>
#include <string>

#include "inject/program.h"
#include "record/engine.h"
#include "record/recording.h"
#include "wire/records.h"

namespace sonde::record {

// What keeps the collector out of the program, if anything.
wire::Obstacle preload_obstacle(const inject::Program& program);

// Samples from within, through the collector. Throws an Error if it cannot be preloaded into the
// file `program`.
std::unique_ptr<Engine> make_preload_engine(const Settings& settings, const std::string& program,
                                            Recording& recording);

}  // namespace sonde::record
