#pragma once

#include "model/run.h"

namespace sonde::model {

// Marks a run whose CPU time has stacks that nobody measured. Its call counts are exact.
inline Warning inferred_stacks_warning() {
  return {"Stacks are inferred from call counts, as if all calls of a function took equally long.",
          "'sonde record' measures real stacks."};
}

}  // namespace sonde::model
