#pragma once

// The variables that carry the collector across exec. The collector takes them out again before
// any of the program's code runs.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "inject/program.h"
#include "inject/text.h"

namespace sonde::inject {

// Tells a collector where the arena is.
struct Ticket {
  int arena_id = -1;
  std::uint64_t token = 0;
  wire::Abi host = wire::kOwnAbi;  // one that runs without an emulator
};

// The value of a variable, or null. `environment` may be null.
const char* find_variable(char* const* environment, std::string_view name);

// What it takes to preload into one program. It is large, so keep it off small stacks.
class Injection {
 public:
  // This may change errno.
  Injection(const Program& program, char* const* environment, std::string_view collector_folder,
            Ticket ticket);

  wire::Obstacle obstacle() const { return obstacle_; }

  static std::size_t memory_needed(char* const* environment);
  // The environment with our variables, built in memory_needed() bytes.
  char** environment(void* memory) const;

 private:
  void write_preload(Text& text) const;

  char* const* const environment_;
  const Program program_;
  const Ticket ticket_;
  wire::Obstacle obstacle_;
  char collector_[wire::kMaxFolder + 64];
};

// Makes the environment that a process started with what it would have been without sonde.
// Returns no arena id if it has none of our variables.
Ticket take_back(char** environment);

}  // namespace sonde::inject
