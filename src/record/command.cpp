#include "record/command.h"

#include <fcntl.h>

#include "inject/emulator.h"

namespace sonde::record {

std::vector<char*> to_arguments(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  return arguments;
}

inject::Program inspect_command(const std::string& path, const std::vector<std::string>& command) {
  return inject::inspect_command(AT_FDCWD, path.c_str(), to_arguments(command).data(),
                                 wire::kOwnAbi);
}

}  // namespace sonde::record
