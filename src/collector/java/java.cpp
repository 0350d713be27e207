#include "collector/java/java.h"

#include "collector/kernel.h"
#include "collector/loaded_exports.h"
#include "collector/own_memory.h"
#include "collector/runtime_memory.h"
#include "collector/session.h"
#include "runtime/hotspot/vm.h"

namespace sonde::collector::java {
namespace {

using runtime::hotspot::Vm;

constinit runtime::hotspot::Tables tables{};
constinit std::atomic<bool> is_claimed = false;
constinit std::atomic<bool> is_being_prepared = false;
constinit std::atomic<Vm::State> state = Vm::State::kStarting;
constinit Vm* vm = nullptr;
constinit std::uint32_t image_of_vm = 0;

Vm::State prepare_vm(wire::Stream& stream) {
  if (!vm) vm = static_cast<Vm*>(map_memory(sizeof(Vm)));
  if (!vm) return Vm::State::kStarting;
  OwnMemory memory;
  runtime::Reader reader(memory);
  const Vm::State result = vm->prepare(tables, reader);
  if (result == Vm::State::kUnknown) stream.write(wire::UnknownJvm{{.time_ns = now()}});
  if (result != Vm::State::kReady) return result;
  image_of_vm = session.image;
  // Without this, compiled code has lines and inlined methods only at its safepoints. It changes
  // what the compilers note, and not what they make.
  if (const std::uint64_t flag = vm->find_default_flag("DebugNonSafepoints", reader)) {
    *reinterpret_cast<volatile bool*>(flag) = true;
  }
  return result;
}

}  // namespace

constinit std::atomic<bool> is_loaded = false;

void look_in(const ElfImage& image) {
  if (is_claimed || image.address_of(PT_DYNAMIC) == 0) return;
  const LoadedExports exports(image);
  runtime::hotspot::Tables found{};
  const bool is_jvm = found.find_with([&](const char* name) { return exports.find(name).start; });
  if (!is_jvm || is_claimed.exchange(true)) return;
  tables = found;
  is_loaded = true;
}

bool is_in_loaded_heap(std::uint64_t address) {
  // The same for all threads, so any may fill them in.
  static constinit std::atomic<std::uint64_t> heap_at = 0;
  static constinit std::atomic<std::uint32_t> start_offset = 0;
  static constinit std::atomic<std::uint32_t> words_offset = 0;
  if (session.settings.leaves_java) return false;
  OwnMemory memory;
  runtime::Reader reader(memory);
  if (heap_at == 0) {
    const runtime::hotspot::Layout layout = read_layout(tables, reader);
    // JDK 8 does not report its objects.
    if (layout.region_words && layout.only_code_heap == 0) {
      start_offset = layout.heap_region.offset + layout.region_start.offset;
      words_offset = layout.heap_region.offset + layout.region_words.offset;
    }
    heap_at = layout.java_heap;
  }
  const std::uint64_t heap = words_offset != 0 ? reader.read(heap_at) : 0;
  return heap != 0 && address - reader.read(heap + start_offset) <
                          reader.read(heap + words_offset) * sizeof address;
}

Vm* find_loaded_vm(wire::Stream& stream) {
  if (session.settings.leaves_java) return nullptr;
  if (state == Vm::State::kStarting && !is_being_prepared.exchange(true)) {
    if (state == Vm::State::kStarting) state = prepare_vm(stream);
    is_being_prepared = false;
  }
  // The recorder knows the functions of a process by its image, and a JVM forks only to exec.
  return state == Vm::State::kReady && image_of_vm == session.image ? vm : nullptr;
}

}  // namespace sonde::collector::java
