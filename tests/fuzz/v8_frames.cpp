// Walks the frames of a V8 whose stack, code and heap the input has damaged.

#include <sys/mman.h>

#include "damaged_process.h"
#include "runtime/v8/walker.h"

namespace {

using namespace sonde::runtime::v8;
using namespace std::string_view_literals;
using sonde::DamagedProcess;
using sonde::unwind::Position;

constexpr Offsets kOffsets = {32, 16, 32, false, 24, 64, 32, true, 8, 16, 40, 48, 52, 2, 6, false};
constexpr Types kTypes = {200, 201, 202, 203, 204, 205, 206, 131};
constexpr std::uint16_t kOtherType = 207;
constexpr std::uint8_t kBaselineKind = 10;
constexpr std::uint64_t kInBuiltin = 0x5000;

struct Sink final : sonde::runtime::FunctionSink {
  bool define(std::uint64_t /*number*/, const sonde::runtime::FunctionText& /*text*/) override {
    return true;
  }
};

constexpr std::uint64_t integer(std::uint64_t value) { return value << 32; }

// One function, which runs optimised and inlined in itself, as baseline code and interpreted.
class FakeV8 {
 public:
  explicit FakeV8(DamagedProcess& process) : process_(process) {}

  Position build() {
    const std::uint64_t source = string("//\nfunction f() {\n  f();\n}\n");
    const std::uint64_t slice = object(11, {integer(3), source, integer(4)});
    const std::uint64_t wide = object(0, {integer(2), 0xdccf'd835});
    const std::uint64_t file = object(1, {integer(5), slice, wide});
    const std::uint64_t script = object(kTypes.script, {source, file, 0, 0, 0, 0, 0, integer(1)});
    const std::uint64_t scope = object(kTypes.scope, {0, 0, 0, string("f"), 0, slice, integer(13)});
    const std::uint64_t lines = bytes("\x02\x54\x04\x08");
    const std::uint64_t bytecode =
        object(kTypes.bytecode, {integer(8), 0, lines, 0, 0, 0, 0, 0x0909'0909'0900'0909});
    const std::uint64_t shared = object(kTypes.shared, {bytecode, scope, 0, script});
    const std::uint64_t closure = object(kOtherType, {0, 0, 0, shared});
    const std::uint64_t literals = object(kOtherType, {integer(1), shared});
    const std::uint64_t calls = object(kOtherType, {integer(16), 42, 0});
    const std::uint64_t metadata =
        object(kOtherType, {integer(8), 0, 0, literals, 0, 0, 0, shared, calls});
    const std::uint64_t optimised = code(13, metadata, bytes("\x02\xd4\x80\x80\x80\x10"));
    const std::uint64_t baseline = code(kBaselineKind, bytecode, bytes("\x02\x02\x02\x02\x08"));

    const std::uint64_t sp = process_.add({optimised + 9});
    const std::uint64_t fp = frame(closure, 0, 0, baseline + 9);
    frame(closure, bytecode, closure, kInBuiltin);
    frame(closure, bytecode, integer(65), 0);
    return {kInBuiltin, sp, fp};
  }

 private:
  std::uint64_t object(std::uint16_t type, std::initializer_list<std::uint64_t> fields) {
    const std::uint64_t address = process_.add({process_.add({1, integer(type)}) + 1});
    process_.add(fields);
    return address + 1;
  }
  std::uint64_t with_text(std::uint16_t type, std::string_view text) {
    const std::uint64_t made = object(type, {integer(text.size())});
    process_.add_text(text);
    return made;
  }
  std::uint64_t string(std::string_view text) { return with_text(8, text); }
  std::uint64_t bytes(std::string_view text) { return with_text(kOtherType, text); }

  // Returns the start of the instructions: a prologue, a call and an epilogue.
  std::uint64_t code(std::uint64_t kind, std::uint64_t metadata, std::uint64_t table) {
    const std::uint64_t made = object(kTypes.code, {metadata, table, 0, 0, 0, integer(16) | kind});
    process_.align(32);
    process_.add({1, made, 0, 0});
    const std::uint64_t start =
        process_.add_text("\x55\x48\x89\xe5\xe8\0\0\0\0\x48\x8b\xe5\x5d\x90\xc3"sv);
    process_.put(made - 1 + 40, start);
    return start;
  }

  // Returns its frame pointer. Its caller's frame is the next to be added.
  std::uint64_t frame(std::uint64_t closure, std::uint64_t bytecode, std::uint64_t offset,
                      std::uint64_t return_address) {
    process_.add({offset, bytecode, 1, closure, closure});
    return process_.add({process_.end() + 56, return_address});
  }

  DamagedProcess& process_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  // Fresh pages, since clearing all of it would take most of the time.
  auto* vm = static_cast<Vm*>(
      mmap(nullptr, sizeof(Vm), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  vm->layout = {.offsets = kOffsets, .types = kTypes, .baseline_kind = kBaselineKind};
  std::memset(vm->layout.bytecode_sizes, 1, sizeof vm->layout.bytecode_sizes);
  DamagedProcess process;
  Position at = FakeV8(process).build();
  Sink sink;
  const sonde::unwind::Registers registers{};
  // The builtin, three machine frames and four of the function. Otherwise the fake is out of date.
  if (size == 1 && process.walk(Walker(*vm, process, sink, 1), at, &registers) != 8)
    __builtin_trap();
  if (data[0] & 1) process.walk(Walker(*vm, process, sink, 1), at, &registers);
  if (data[0] & 2) at.pc = process.read(at.sp) - 9 + (data[0] >> 4);
  process.damage(data + 1, size - 1);
  // Once while the cache is trusted, and once after that.
  for (const std::uint64_t now_ns : {2, 1'000'000'000})
    process.walk(Walker(*vm, process, sink, now_ns), at, &registers);
  munmap(vm, sizeof(Vm));
  return 0;
}
