#include "cli/commands.h"

#include <vector>

#include "compat/display/display_text.h"
#include "compat/gprof.h"

namespace sonde::cli {

std::span<const Command> commands() {
  static const std::vector<Command> all = {
      {"record", "Run a program and sample it", run_record, kRecordFailed, kRecordFailed},
      {"report", "Show where the time went", run_report},
      {"diff", "Show what got slower or faster between two profiles", run_diff},
      {"html", "Write an interactive page with a flame graph, timeline and source", run_html},
      {"export", "Write a flame graph, or a profile for another tool", run_export},
      {"merge", "Make one recording of many", run_merge},
      {"callgraph", "Find who calls whom from the machine code alone", run_callgraph},
      {"gprof", "Report on a gmon.out, with gprof's options and layout", compat::run_gprof},
      {"display text", "Report with gprofng's commands and layout", compat::run_display_text},
  };
  return all;
}

}  // namespace sonde::cli
