// usage: symbolize FILE [BUILD_ID] < HEX_ADDRESSES
// Prints a line for each frame: address, function row, name, signature, file, line and body.
// Warnings go to stdout too, so that anything on stderr is a fault.

#include <fmt/core.h>

#include <iostream>

#include "base/text.h"
#include "symbolize/symbolizer.h"

// NOLINTNEXTLINE(bugprone-exception-escape): an exception is a failed test
int main(int argc, char** argv) {
  using namespace sonde::model;
  if (argc < 2) return 2;
  Profile profile;
  Builder builder(profile);
  const RunId run = profile.runs.add({});
  const ModuleId module = builder.module({.path = argv[1], .build_id = argc > 2 ? argv[2] : ""});
  for (std::uint64_t address = 0; std::cin >> std::hex >> address;) {
    builder.location(module, address);
  }

  sonde::symbolize::Symbolizer().run(builder);

  for (const Warning& warning : profile.runs[run].audit.warnings) {
    fmt::print("# {} {}\n", sonde::printable(warning.cause), warning.remedy);
  }
  for (const LocationId location : profile.locations.ids()) {
    for (const Frame& frame : profile.frames_of(location)) {
      const Function& function = profile.functions[frame.function];
      fmt::print("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", profile.locations[location].address,
                 frame.function.index(), sonde::printable(function.name),
                 sonde::printable(function.signature),
                 frame.file ? sonde::printable(profile.files[frame.file].path) : "", frame.line,
                 function.address);
    }
  }
}
