#pragma once

// The code that a profile refers to: modules, functions, and the addresses within them.

#include <cstdint>
#include <string>

#include "base/id.h"
#include "base/text.h"

namespace sonde::model {

// These numbers are stored in recordings.
enum class ModuleKind : std::uint8_t {
  kFile = 0,       // an executable or a library, or the vDSO
  kGenerated = 1,  // code that no file backs; one module for each process
  kMarkers = 2,    // no code: its addresses are Marker values
  kScript = 3,     // a source file that a runtime runs; its addresses only tell its lines apart
};

// What the addresses of a module's locations are, from the most exact to the least. These numbers
// are stored in recordings.
enum class AddressKind : std::uint8_t {
  kLinkTime = 0,      // as a disassembler shows them
  kRoundedCalls = 1,  // the same, but a caller's is only near its call, as in a gmon.out
  kFileOffset = 2,    // as in a pprof file; they cannot be looked up in the binary
};

// The path of the module that holds the machine code which a JVM has generated.
inline constexpr const char* kJvmCodeModule = "[JVM code]";

struct Module {
  ModuleKind kind = ModuleKind::kFile;
  std::string path;
  std::string build_id;  // in hex; empty if the file has none
  // These tell a changed file that has no build id. Zero if unknown.
  std::uint64_t file_size = 0;
  std::int64_t modified_ns = 0;
  std::string image;  // the file's bytes, where the profile carries them, as for the vDSO
  AddressKind addresses = AddressKind::kLinkTime;

  std::string name() const { return std::string(base_name(path)); }
  bool operator==(const Module&) const = default;
};
using ModuleId = Id<Module>;

// A frame that stands for something other than code. These numbers are stored in recordings.
enum class Marker : std::uint8_t {
  kCutStack = 0,       // the root of a stack whose walk ended early
  kOmittedFrames = 1,  // the middle of a stack past the depth limit
  kUnplaced = 2,       // time that was measured, but that no sample placed
  kStartUp = 3,        // exec and dynamic loading, before anything can sample
  kTracing = 4,        // the leaf of CPU time that went into tracing a call
  kReady = 5,          // elapsed time in which a thread waited for a CPU
  kUnknownHolder = 6,  // whoever held a lock that a thread waited for
};

struct SourceFile {
  std::string path;
  // MD5 in hex: the compiler's, or else that of the file when the recording ended. May be empty.
  std::string checksum;
  bool newer_than_binary = false;  // if the checksum is ours: it may not be of what was compiled
  std::string text;                // where the profile carries it

  bool operator==(const SourceFile&) const = default;
};
using SourceFileId = Id<SourceFile>;

// These numbers are stored in recordings.
enum class Language : std::uint8_t {
  kNative = 0,  // any that is compiled ahead of time
  kPython = 1,
  kJava = 2,
  kJavaScript = 3,
};

// One row serves a function's own body and all its inlined copies within a module.
struct Function {
  std::string name;       // demangled and qualified, without parameters: `ns::Shape::area`
  std::string signature;  // with parameters, `ns::Shape::area(int) const`; else equal to `name`
  std::string symbol;     // as the linker knows it; empty if unknown
  ModuleId module;
  SourceFileId file;  // where it is declared; none if unknown
  std::uint32_t line = 0;
  // Its own body, in the addresses of Location. Size 0 if only inlined copies were seen.
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  Language language = Language::kNative;
  bool is_unoptimized = false;  // its debug data says that it was compiled without optimisation
};
using FunctionId = Id<Function>;

// A function, and the source line that it is at.
struct Frame {
  FunctionId function;
  SourceFileId file;  // none, with line 0, if unknown
  std::uint32_t line = 0;

  bool operator==(const Frame&) const = default;
};

// An instruction. Its address is of the module's AddressKind, and so does not depend on the load
// address. For a caller it lies within the call instruction, not after it.
struct Location {
  ModuleId module;
  std::uint64_t address = 0;
  // A range of Profile::frames: the innermost inlined function first, the real function last.
  // Empty until the location is symbolized.
  std::uint32_t first_frame = 0;
  std::uint32_t frame_count = 0;
};
using LocationId = Id<Location>;

// A node in the prefix tree of all call stacks. A caller always has a lower id than its callees.
struct Stack {
  Id<Stack> caller;  // none at a root
  LocationId location;

  bool operator==(const Stack&) const = default;
};
using StackId = Id<Stack>;

}  // namespace sonde::model
