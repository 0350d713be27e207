#pragma once

// What can go wrong with sampling by perf events.

#include <cstdint>
#include <string_view>

#include "model/warning.h"

namespace sonde::model::warnings {

inline constexpr WarningType<> kUnplacedSystemTime{
    "unplaced-system-time",
    "Time in the kernel has no stacks and is shown as [unplaced], because "
    "kernel.perf_event_paranoid lets this user sample only user space.",
    "To see who spent it, record as root or with that setting at 1. The preload engine needs "
    "neither, but takes only a dynamically linked program that sonde starts without --counter.",
};

inline constexpr WarningType<> kThrottled{
    "throttled",
    "The kernel held back samples, because they came faster than it allows.",
    "Lower --rate, give counters a longer period, or raise kernel.perf_event_max_sample_rate.",
};

inline constexpr WarningType<std::uint64_t, std::uint64_t> kStacksOutgrewCopy{
    "stacks-outgrew-copy",
    "{}% of the stacks were larger than the {} KiB that each sample copies, and lack their outer "
    "frames.",
    "Copies are up to 62 KiB at a lower --rate; --engine preload has no limit.",
};

inline constexpr WarningType<std::uint64_t, std::uint64_t> kStacksOutgrewLockedMemory{
    "stacks-outgrew-locked-memory",
    "{}% of the stacks were larger than the {} KiB that each sample copies, and lack their outer "
    "frames.",
    "Raise ulimit -l. Copies are up to 62 KiB at a lower --rate; --engine preload has no limit.",
};

inline constexpr WarningType<std::uint64_t> kTooManyModules{
    "too-many-modules",
    "Code ran in more than {} files. That of the later ones is shown as generated code.",
    "Record a smaller part of the run.",
};

inline constexpr WarningType<> kSwitchesWithoutStacks{
    "switches-without-stacks",
    "Context switches have a thread and a time but no stack, because kernel.perf_event_paranoid "
    "lets this user sample only user space.",
    "For stacks, record as root or with that setting at 1.",
};

inline constexpr WarningType<std::string_view, std::int64_t> kCounterMultiplexed{
    "counter-multiplexed",
    "The counter {} ran for only {}% of the time, so its totals are too low.",
    "Record fewer counters at once; on a hybrid CPU, keep to the performance cores.",
};

}  // namespace sonde::model::warnings
