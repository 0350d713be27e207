#include "record/obstacles.h"

namespace sonde::record {

model::Warning explain(wire::Obstacle obstacle) {
  using wire::Obstacle;
  const char* use_kernel = "Record with --engine kernel.";
  switch (obstacle) {
    case Obstacle::kStatic:
      return {"It is statically linked.", use_kernel};
    case Obstacle::kGo:
      return {"It is a Go program.", use_kernel};
    case Obstacle::kOtherLibc:
      return {"It uses musl, or another C library that is not glibc.", use_kernel};
    case Obstacle::kUnreadable:
      return {"It is in a file that may be executed but not read.", "Make the file readable."};
    case Obstacle::kPrivileged:
      return {"It gains privileges when it starts.",
              "Record as the user whose privileges it gains."};
    case Obstacle::kNoCollector:
      return {
          "It has an ABI for which no collector was built, or cannot read the collector's file.",
          "Build sonde with that ABI in SONDE_COLLECTOR_ABIS, or record with --engine kernel."};
    case Obstacle::kNoArena:
      return {"It runs as another user or in another IPC namespace.",
              "Run sonde as that user and in that namespace, or record with --engine kernel."};
    case Obstacle::kNested:
      return {"It is recorded by another sonde.", "Read that recording."};
    case Obstacle::kSandbox:
      return {"It entered a seccomp sandbox that forbids sampling from within.",
              "Turn its sandbox off, or record with --engine kernel."};
    case Obstacle::kWindows32:
      return {"It is a 32-bit Windows program, which sonde does not support.",
              "Build it for 64-bit Windows."};
    case Obstacle::kNone:
    case Obstacle::kMissing:
      break;
  }
  return {"It ended before the collector was loaded, or its loader left the collector out.",
          "If it did real work, record with --engine kernel."};
}

}  // namespace sonde::record
