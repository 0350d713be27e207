#pragma once

#include "model/run.h"
#include "wire/records.h"

namespace sonde::record {

// Why a program cannot be sampled from within, and what to do.
model::Warning explain(wire::Obstacle obstacle);

}  // namespace sonde::record
