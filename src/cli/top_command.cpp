#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/engine_options.h"
#include "cli/symbol_options.h"
#include "record/child.h"
#include "record/record.h"
#include "top/live_view.h"

namespace sonde::cli {
namespace {

const Help kTopHelp = {
    .usage = "top [OPTIONS] [--] COMMAND [ARG...]\n       sonde top [OPTIONS] --pid PID",
    .description =
        "Shows the hottest functions and threads as they run. The last line lists the keys.\n"
        "A command gets /dev/null in place of the terminal, and SIGTERM when you quit.\n"
        "A running process is left as it is.",
    .examples =
        "  sonde top --pid 4242\n"
        "  sonde top ./server >server.log 2>&1\n"};

// Puts /dev/null in place of the standard descriptors that are terminals, for as long as it lives.
class TerminalKeptAside {
 public:
  TerminalKeptAside() {
    const Descriptor null(open("/dev/null", O_RDWR | O_CLOEXEC));
    for (int fd = 0; fd <= STDERR_FILENO; ++fd) {
      if (!isatty(fd)) continue;
      kept_[fd] = Descriptor(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
      dup2(null.get(), fd);
    }
  }
  TerminalKeptAside(const TerminalKeptAside&) = delete;
  ~TerminalKeptAside() {
    for (int fd = 0; fd <= STDERR_FILENO; ++fd) {
      if (kept_[fd]) dup2(kept_[fd].get(), fd);
    }
  }

 private:
  std::array<Descriptor, STDERR_FILENO + 1> kept_;
};

std::optional<record::Settings> parse_top(const Arguments& arguments) {
  constexpr double kUsualSeconds = 60;
  constexpr double kLongestSeconds = 3600;
  record::Settings settings = {.save_signal = SIGUSR2, .saves_only_on_request = true};
  std::optional<std::int64_t> rate;
  std::optional<double> last_seconds;
  Options options("top", kTopHelp);
  options.stop_at_first_operand();
  options.text("-o,--output", "FOLDER", settings.output, "Where the key s saves (default: here)");
  options.number("--last", "SECONDS", 1, kLongestSeconds, last_seconds,
                 fmt::format("How much it saves (default: {})", kUsualSeconds));
  options.integer(
      "--rate", "HZ", 1, record::kMaxRateHz, rate,
      fmt::format("Samples in a second of CPU time (default: {})", record::kDefaultRateHz));
  EngineOptions engine(options);
  const SymbolOptions symbols(options);
  const std::optional<Arguments> command = options.parse(arguments);
  if (!command) return std::nullopt;
  if (engine.asks_for_counter_list()) {
    fmt::print("{}", record::kernel::describe_counters());
    return std::nullopt;
  }
  settings.command = *command;
  engine.apply(settings);
  if (command->empty() && settings.pids.empty()) {
    throw UsageError("name a command or a process, as in: sonde top --pid 4242");
  }
  symbols.apply();
  settings.rate_hz = rate.value_or(record::kDefaultRateHz);
  settings.last_ns = std::llround(last_seconds.value_or(kUsualSeconds) * kSecond);
  return settings;
}

record::Result record_into(top::LiveView& view, record::Settings settings) {
  const TerminalKeptAside terminal;
  settings.observer = {kSecond, [&](const auto& interval) { view.add(interval); },
                       [&] { return view.has_quit(); }};
  settings.tells_of_progress = true;
  settings.tell = [&](const std::string& message) { view.tell(message); };
  // The view's thread must start after the recorder has taken the signals.
  const auto start = [&] { view.start([] { kill(getpid(), SIGUSR2); }); };
  return settings.pids.empty() ? record::record(settings, [&](const auto&) { start(); })
                               : record::attach(settings, start);
}

}  // namespace

int run_top(const Arguments& arguments) try {
  const std::optional<record::Settings> settings = parse_top(arguments);
  if (!settings) return 0;
  top::LiveView view;
  const record::Result result = record_into(view, *settings);
  view.stop();
  for (const std::string& message : view.messages()) record::tell_on_stderr(message);
  return view.has_quit() && result.is_whole ? 0 : result.conclude();
} catch (const record::CannotRun& error) {
  record::tell_on_stderr(error.what());
  return error.status();
}

}  // namespace sonde::cli
