#pragma once

#include "import/inputs.h"
#include "model/profile.h"

namespace sonde::import {

// Gives the metric `cpu` with inferred stacks, `calls` with stacks of a caller and a callee, and
// `executions` if the file counts basic blocks.
model::Profile read_gmon(const Input& input);

}  // namespace sonde::import
