#include "record/signal_names.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"

namespace sonde::record {
namespace {

// 0 if there is no such signal.
int find_signal(std::string name) {
  constexpr std::string_view kPrefix = "SIG";
  if (equal_in_any_case(name.substr(0, kPrefix.size()), kPrefix)) name.erase(0, kPrefix.size());
  const auto is = [&](std::string_view other) { return equal_in_any_case(name, other); };
  for (int signal = 1; signal <= SIGRTMAX; ++signal) {
    const char* known = sigabbrev_np(signal);
    if (is(std::to_string(signal)) || (known && is(known)) ||
        (signal >= SIGRTMIN && (is(fmt::format("RTMIN+{}", signal - SIGRTMIN)) ||
                                is(fmt::format("RTMAX-{}", SIGRTMAX - signal))))) {
      return signal;
    }
  }
  if (is("RTMAX")) return SIGRTMAX;
  return is("RTMIN") ? SIGRTMIN : 0;
}

}  // namespace

int parse_spare_signal(std::string_view option, const std::string& given) {
  // The others cannot be caught, or mean something that a program must not miss.
  constexpr std::array kFree = {SIGUSR1, SIGUSR2,   SIGHUP,  SIGINT,   SIGQUIT, SIGALRM,
                                SIGURG,  SIGVTALRM, SIGPROF, SIGWINCH, SIGPWR};
  const int signal = find_signal(std::string(trim(given)));
  if (signal >= SIGRTMIN || std::ranges::count(kFree, signal) > 0) return signal;
  throw UsageError(
      "{} takes a signal that the program can spare, such as USR1, USR2 or RTMIN+1, not '{}'",
      option, given);
}

}  // namespace sonde::record
