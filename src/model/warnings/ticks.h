#pragma once

// Programs whose own cycle keeps step with the kernel's tick. The arguments are the program, and
// in milliseconds the cycle and the tick.

#include <string_view>

#include "model/warning.h"

namespace sonde::model::warnings {

inline constexpr WarningType<std::string_view, double, double> kInStepWithTick{
    "in-step-with-tick",
    "{} has a period of {:.3g} ms, or a whole fraction of that, and so runs in step with the "
    "kernel's tick of {:.3g} ms. Without perf events only the tick can sample it, and always meets "
    "the same parts of its cycle. The time that is in doubt is shown as [unplaced].",
    "Allow perf events, or change the program's period by a few percent.",
};

inline constexpr WarningType<std::string_view, double, double> kSystemTimeInStepWithTick{
    "system-time-in-step-with-tick",
    "{} has a period of {:.3g} ms, or a whole fraction of that, and so runs in step with the "
    "kernel's tick of {:.3g} ms. Or it naps very often, and no tick sees a thread fall asleep or "
    "wake. Its system time is right, but the tick cannot tell which calls spent it, so that is "
    "shown as [unplaced].",
    "To see those calls, record as root with --engine kernel.",
};

}  // namespace sonde::model::warnings
