#pragma once

// What the self-audit concludes from a profile's figures. Recordings do not store these.

#include <string_view>

#include "model/warning.h"

namespace sonde::model::warnings {

inline constexpr WarningType<std::string_view> kSamplesLost{
    "samples-lost",
    "{} of the samples were lost, because the recorder fell behind.",
    "Lower --rate, or leave the recorder some CPU time.",
};

// These take the CPU time that samples explain, and the kernel's count.

inline constexpr WarningType<std::string_view, std::string_view> kTimeOverexplained{
    "time-overexplained",
    "Samples explain {} of CPU time, but the kernel counted {}. The kernel's count leaves out "
    "processes that nobody waited for, and a virtual machine's clocks can run on while it is "
    "paused.",
    "Rely on the shares rather than on the times.",
};

inline constexpr WarningType<std::string_view, std::string_view> kTimeMissed{
    "time-missed",
    "Samples explain {} of CPU time, but the kernel counted {}, since processes were missed or "
    "samples lost.",
    "The warnings above say how to get them.",
};

inline constexpr WarningType<std::string_view, std::string_view> kTimeInBriefProcesses{
    "time-in-brief-processes",
    "Samples explain {} of CPU time, but the kernel counted {}. Most processes were brief, and no "
    "sample sees the kernel end one.",
    "Read the rest as the cost of having so many.",
};

inline constexpr WarningType<std::string_view, std::string_view> kTimeUnexplained{
    "time-unexplained",
    "Samples explain {} of CPU time, but the kernel counted {}. The rest went where no sample "
    "could be taken: the start and end of threads and processes, or code that the engine cannot "
    "interrupt.",
    "For code that blocks signals, use --engine kernel; for time in the kernel without privilege, "
    "--engine preload.",
};

// The second argument is empty, or a clause that says where.
inline constexpr WarningType<std::string_view, std::string_view> kStacksCut{
    "stacks-cut",
    "For {} of the time the stack ends before its root{}. Self values are right, but the totals "
    "of outer functions are too low.",
    "Build that code with unwind tables (-fasynchronous-unwind-tables) or frame pointers "
    "(-fno-omit-frame-pointer).",
};

inline constexpr WarningType<std::string_view> kWineStacksCut{
    "wine-stacks-cut",
    "For {} of the time the stack ends before its root, most often where Wine changes stacks. Self "
    "values are right, but the totals of outer functions are too low.",
    "Fewest are lost if sonde starts the program, with no --engine or --counter, and a 32-bit one "
    "has Wine's 32-bit loader.",
};

}  // namespace sonde::model::warnings
