#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/hotspot/layout.h"
#include "runtime/shared_cache.h"
#include "unwind/frame.h"

namespace sonde::runtime::hotspot {

enum class BlobKind : std::uint8_t {
  kMethod,        // compiled from bytecodes
  kNativeMethod,  // the compiled wrapper of one
  kInterpreter,
  kAdapter,  // between the interpreter's way to pass arguments and the compilers'
  kStub,
  kHelperOfVm,  // has no frame, and is called from C++
};

// What is known of a method, of a kind of code, and of a place in a method.
struct MethodInfo {
  std::uint64_t function;
  std::uint64_t bytecodes;
  std::uint32_t bytecode_size;
  bool has_lines;  // right after the bytecodes
};
struct BlobInfo {
  std::uint64_t function;
  BlobKind kind;
};
struct Site {
  static constexpr std::size_t kMaxFrames = 28;

  std::size_t count;
  unwind::Frame frames[kMaxFrames];  // the innermost inlined one first
};

// One running JVM. It is large, and starts as zeroed memory.
struct Vm {
  enum class State : std::uint8_t { kStarting, kReady, kUnknown };
  struct CodeHeap {
    std::uint64_t start;
    std::uint64_t end_at;  // where its present end is kept
    std::uint64_t segment_map;
    std::uint64_t map_end_at;
    std::uint32_t segment_shift;
  };
  static constexpr std::size_t kMaxCodeHeaps = 4;

  // Reads what stays the same once the JVM has started. Call it again while that is kStarting.
  State prepare(const Tables& tables, Reader& reader);
  // The address of a flag that nobody has set, or 0.
  std::uint64_t find_default_flag(std::string_view name, Reader& reader) const;

  std::span<const CodeHeap> code_heaps() const { return {heaps, heap_count}; }

  Layout layout;
  unsigned early_calls;
  CodeHeap heaps[kMaxCodeHeaps];
  std::size_t heap_count;
  std::uint64_t call_stub_return;
  std::uint64_t collections_at;
  std::uint64_t header_size;  // of a blob, as far as it is read in place
  std::uint8_t number_bias;   // what each byte of a packed number has added
  int bytecode_pointer_slot;

  SharedCache<BlobInfo, 512> blobs;
  SharedCache<MethodInfo, 16384> methods;
  SharedCache<unwind::Frame, 16384> interpreted_sites;
  SharedCache<Site, 16384> compiled_sites;
  SharedCache<bool, 4096> scattered_calls;
  SharedCache<bool, 65536> defined_functions;
};

}  // namespace sonde::runtime::hotspot
