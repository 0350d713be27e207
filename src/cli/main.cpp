#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <exception>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"

namespace sonde::cli {
namespace {

constexpr int kWrongCall = 2;

void print_overview(std::FILE* out) {
  fmt::print(out,
             "Usage: sonde COMMAND [OPTIONS] [ARG...]\n\n"
             "Shows where an unmodified Linux program spends its time.\n\nCommands:\n");
  for (const Command& command : commands()) {
    fmt::print(out, "  {:<12}{}\n", command.name, command.summary);
  }
  fmt::print(out,
             "\nExamples:\n"
             "  sonde record ./app input.txt\n"
             "  sonde report\n"
             "  sonde report --help\n");
}

int run(const Command& command, const Arguments& arguments) {
  try {
    const int status = command.run(arguments);
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
      throw Error("cannot write the output: {}", errno_text(errno));
    }
    return status;
  } catch (const UsageError& error) {
    fmt::print(stderr, "sonde: {}\nSee 'sonde {} --help'.\n", printable_lines(error.what()),
               command.name);
    return command.usage_status;
  } catch (const std::exception& error) {
    fmt::print(stderr, "sonde: {}\n", printable_lines(error.what()));
    return command.failure_status;
  }
}

int dispatch(const Arguments& words) {
  if (words.empty()) {
    print_overview(stderr);
    return kWrongCall;
  }
  const std::string& name = words.front();
  if (name == "help" && words.size() > 1) return dispatch({words[1], "--help"});
  if (name == "help" || name == "--help" || name == "-h") {
    print_overview(stdout);
    return 0;
  }
  if (name == "--version") {
    fmt::print("sonde {}\n", SONDE_VERSION);
    return 0;
  }
  for (const Command& command : commands()) {
    if (command.name == name) return run(command, {words.begin() + 1, words.end()});
  }
  fmt::print(stderr, "sonde: unknown command '{}'\nSee 'sonde --help'.\n", printable(name));
  return kWrongCall;
}

}  // namespace
}  // namespace sonde::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only if stderr itself fails
int main(int argc, char** argv) {
  sonde::cli::Arguments words(argv + 1, argv + argc);
  // A link may have a cross toolchain's name, such as mips-linux-gnu-gprof.
  if (std::string_view(argv[0]).ends_with("gprof")) words.insert(words.begin(), "gprof");
  return sonde::cli::dispatch(words);
}
