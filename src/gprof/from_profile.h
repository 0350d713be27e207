#pragma once

#include <vector>

#include "gmon/data.h"
#include "model/profile.h"

namespace sonde::gprof {

// The part of a profile that a gmon.out can hold: the self time and the calls within one file.
struct Excerpt {
  gmon::Data data;
  std::vector<model::Warning> warnings;
};

// `modules` says for each of the profile's whether it is that file.
Excerpt excerpt_of(const model::Profile& profile, const std::vector<bool>& modules);

}  // namespace sonde::gprof
