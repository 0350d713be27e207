#include "cli/commands.h"

#include <vector>

namespace sonde::cli {

std::span<const Command> commands() {
  static const std::vector<Command> all = {};
  return all;
}

}  // namespace sonde::cli
