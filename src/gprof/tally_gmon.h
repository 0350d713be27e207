#pragma once

#include "binary/binary.h"
#include "gmon/data.h"
#include "gprof/tally.h"

namespace sonde::gprof {

struct TallyOptions {
  bool by_line = false;
  bool hide_local = false;    // a local function counts as part of the global one before it
  bool with_sources = false;  // else only local functions that ran get a file and a line
};

// `unmade_calls` are arcs with a count of 0.
Tally tally_gmon(const binary::Binary& binary, const gmon::Data& data,
                 const std::vector<gmon::Arc>& unmade_calls, const TallyOptions& options);

}  // namespace sonde::gprof
