#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/run.h"
#include "wire/records.h"

namespace sonde::record {

// Matches the programs that were launched with the collectors that reported, to name the rest.
class LaunchLedger {
 public:
  void note_launch(std::uint32_t pid, std::string name, wire::Obstacle obstacle);
  void note_failure(std::uint32_t pid);
  // A spawned program may report before its parent does.
  void note_start(std::uint32_t pid);

  // A program that may still be loading counts only if `is_last`.
  std::vector<model::MissedProcess> missed(bool is_last) const;

 private:
  struct Launch {
    std::string name;
    wire::Obstacle obstacle;
  };
  struct Entry {
    std::vector<Launch> launches;
    std::size_t early_starts = 0;
  };

  std::map<std::uint32_t, Entry> open_;
};

}  // namespace sonde::record
