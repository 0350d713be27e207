#include "compat/display/interpreter.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "base/error.h"
#include "base/file.h"
#include "base/lines.h"
#include "base/text.h"

namespace sonde::compat::display {
namespace {

constexpr std::size_t kMostOpenScripts = 32;

void check_count(const Command& command, std::size_t count) {
  bool fits = true;
  switch (command.takes) {
    case Takes::kNothing:
      fits = count == 0;
      break;
    case Takes::kWord:
      fits = count == 1;
      break;
    case Takes::kTwoWords:
      fits = count == 2;
      break;
    case Takes::kText:
    case Takes::kNameAndNumber:
      fits = count >= 1;
      break;
    case Takes::kExperiment:
      fits = count <= 1;
      break;
    case Takes::kTextOrNothing:
      break;
  }
  if (fits) return;
  throw Error("'{}' takes {}{}", command.name,
              command.operands.empty() ? "no value" : command.operands,
              count > 1 ? "; put a value with spaces in quotes" : "");
}

}  // namespace

void Interpreter::read_rc_files() {
  const std::string local = ".gprofng.rc";
  Words paths = {local};
  if (const char* home = std::getenv("HOME")) {
    const std::string personal = fmt::format("{}/{}", home, local);
    if (std::error_code error; !std::filesystem::equivalent(personal, local, error))
      paths.insert(paths.begin(), personal);
  }
  for (const std::string& path : paths) {
    if (access(path.c_str(), F_OK) != 0) continue;
    // The first to name a metric decides, so the later file's go first.
    const std::string earlier = std::exchange(session_.settings.default_metrics, "");
    run_file(path, Place::kRcFile);
    session_.settings.default_metrics += earlier;
  }
}

void Interpreter::run(const Command& command, const Words& words, const std::string& origin) {
  try {
    if (!has_quit_) execute(command, words, Place::kSession);
  } catch (const Error& error) {
    report(origin, error);
  }
}

void Interpreter::run_input() {
  const bool is_typed = isatty(STDIN_FILENO) != 0;
  const bool had_failed = has_failed_;
  std::string line;
  for (std::size_t number = 1; !has_quit_; ++number) {
    if (is_typed) fmt::print("(sonde) ");
    std::fflush(stdout);
    if (!std::getline(std::cin, line)) break;
    run_line(line, is_typed ? "" : fmt::format("standard input:{}", number), Place::kSession);
  }
  // Someone who types has seen each mistake, and has had the chance to mend it.
  if (is_typed) has_failed_ = had_failed;
}

void Interpreter::run_file(const std::string& path, Place place) {
  if (open_scripts_ == kMostOpenScripts) {
    has_quit_ = true;
    throw Error("scripts nest more than {} deep; does {} run itself?", kMostOpenScripts, path);
  }
  const std::string text = read_file(path);
  if (text.find('\0') != text.npos) throw Error("{} is not text in UTF-8; save it as that", path);
  ++open_scripts_;
  std::size_t number = 0;
  for (const std::string_view line : split(text, text.find('\n') == text.npos ? '\r' : '\n')) {
    if (!has_quit_) run_line(line, fmt::format("{}:{}", path, ++number), place);
  }
  --open_scripts_;
}

void Interpreter::run_line(std::string_view line, const std::string& origin, Place place) {
  line = without_byte_order_mark(line);
  // Scripts use their comments as headings in a log.
  if (open_scripts_ > 0 && place == Place::kSession && trim(line).starts_with('#')) {
    std::fflush(stdout);
    fmt::print(stderr, "{}\n", printable(trim(line)));
  }
  try {
    const Words words = split_words(line);
    if (!words.empty())
      execute(find_command(words.front()), {words.begin() + 1, words.end()}, place);
  } catch (const Error& error) {
    report(origin, error);
  }
}

void Interpreter::execute(const Command& command, const Words& words, Place place) {
  if (command.place != Place::kBoth && command.place != place) {
    throw Error("the command '{}' {} in .gprofng.rc", command.name,
                place == Place::kRcFile ? "cannot stand" : "can stand only");
  }
  check_count(command, words.size());
  if (command.run) {
    command.run(session_, words);
  } else if (command.name == "script") {
    run_file(join(words, " "), place);
  } else {
    has_quit_ = true;
  }
  // What goes to stderr next must come after it in a log of both.
  std::fflush(stdout);
}

void Interpreter::report(const std::string& origin, const std::exception& error) {
  std::fflush(stdout);
  fmt::print(stderr, "sonde: {}{}\n", origin.empty() ? "" : printable(origin) + ": ",
             printable_lines(error.what()));
  has_failed_ = true;
}

}  // namespace sonde::compat::display
