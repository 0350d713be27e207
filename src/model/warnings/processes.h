#pragma once

// Why a process could not be recorded, or not in the way that was asked for.

#include <string_view>

#include "model/warning.h"

namespace sonde::model::warnings {

// The reasons for a missed process. Each follows a sentence that names the process.

inline constexpr WarningType<> kStaticProgram{
    "static-program",
    "It is statically linked.",
    "Record with --engine kernel.",
};

inline constexpr WarningType<> kGoProgram{
    "go-program",
    "It is a Go program.",
    "Record with --engine kernel.",
};

inline constexpr WarningType<> kOtherLibc{
    "other-libc",
    "It uses a C library that is neither glibc nor a 64-bit musl.",
    "Record with --engine kernel.",
};

inline constexpr WarningType<> kUnreadableProgram{
    "unreadable-program",
    "It is in a file that may be executed but not read.",
    "Make the file readable.",
};

inline constexpr WarningType<> kPrivilegedProgram{
    "privileged-program",
    "It gains privileges when it starts.",
    "Record as the user whose privileges it gains.",
};

inline constexpr WarningType<> kEventsWithdrawn{
    "events-withdrawn",
    "It gains privileges when it starts, or its file may not be read.",
    "Record as the user whose privileges it gains, or make the file readable.",
};

inline constexpr WarningType<> kNoCollector{
    "no-collector",
    "It has an ABI for which no collector was built, or cannot read the collector's file.",
    "Build sonde with that ABI in SONDE_COLLECTOR_ABIS, or record with --engine kernel.",
};

inline constexpr WarningType<> kArenaUnreachable{
    "arena-unreachable",
    "It runs as another user or in another IPC namespace.",
    "Run sonde as that user and in that namespace, or record with --engine kernel.",
};

inline constexpr WarningType<> kNestedRecording{
    "nested-recording",
    "It is recorded by another sonde.",
    "Read that recording.",
};

inline constexpr WarningType<> kSandboxed{
    "sandboxed",
    "It entered a seccomp sandbox that forbids sampling from within.",
    "Turn its sandbox off, or record with --engine kernel.",
};

inline constexpr WarningType<> kWow64{
    "windows-32-bit",
    "It is a 32-bit Windows program, and this Wine has no 32-bit loader.",
    "Install one, as Debian's wine32:i386, or record with --engine kernel.",
};

inline constexpr WarningType<> kCollectorNotLoaded{
    "collector-not-loaded",
    "It ended before the collector was loaded, or its loader left the collector out.",
    "If it did real work, record with --engine kernel.",
};

// These end in the cause of one of the reasons above.

inline constexpr WarningType<std::string_view> kGuestWithoutCollector{
    "guest-without-collector",
    "The emulator is recorded in place of its program. {}",
    "Install the cross compiler for it, and build sonde again.",
};

inline constexpr WarningType<std::string_view> kGuestNotPreloadable{
    "guest-not-preloadable",
    "The emulator is recorded in place of its program. {}",
    "Only a program that is linked dynamically with glibc can be recorded there.",
};

inline constexpr WarningType<std::string_view, std::string_view, std::string_view>
    kTracingImpossible{
        "tracing-impossible",
        "{} could not apply to {}, so only CPU time is recorded. {}",
        "Tracing needs a program that is linked dynamically. To see where another one waits, start "
        "it yourself, and record with --pid PID --wall.",
    };

}  // namespace sonde::model::warnings
