#pragma once

// Runs commands from arguments, scripts, rc files and the prompt.

#include <string>
#include <string_view>

#include "compat/display/commands.h"

namespace sonde::compat::display {

// As in gprofng, a command that fails does not stop the others. It is named on stderr.
class Interpreter {
 public:
  explicit Interpreter(Session& session) : session_(session) {}

  // ~/.gprofng.rc, and then that of the current folder.
  void read_rc_files();
  // `origin` says where the command stands, for messages.
  void run(const Command& command, const Words& words, const std::string& origin);
  void run_input();

  bool has_failed() const { return has_failed_; }

 private:
  void run_file(const std::string& path, Place place);
  void run_line(std::string_view line, const std::string& origin, Place place);
  void execute(const Command& command, const Words& words, Place place);
  void report(const std::string& origin, const std::exception& error);

  Session& session_;
  std::size_t open_scripts_ = 0;
  bool has_failed_ = false;
  bool has_quit_ = false;
};

}  // namespace sonde::compat::display
