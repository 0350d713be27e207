#include "runtime/v8/functions.h"

#include <algorithm>

namespace sonde::runtime::v8 {
namespace {

constexpr std::uint64_t kSharedData = 8;
constexpr std::uint64_t kDebugInfoScript = 24;
constexpr std::uint64_t kInterpreterDataBytecode = 8;
constexpr std::uint64_t kScriptName = 16;
constexpr std::uint64_t kScopeLocalCount = 24;

// The end of a function's scope.
struct ScopeTail {
  std::uint64_t name = 0;
  std::uint64_t inferred_name = 0;  // from what the function is assigned to
  std::int32_t start = 0;
};

ScopeTail read_scope(Heap& heap, Object scope) {
  constexpr std::uint64_t kMostListedNames = 74;  // more are in a table of their own
  const std::uint64_t locals =
      static_cast<std::uint32_t>(to_integer(heap.field(scope, kScopeLocalCount)));
  const bool is_start_first = heap.offsets().has_start_before_locals;
  const std::uint64_t name_at =
      kScopeLocalCount +
      kWord * (1 + (is_start_first ? 2 : 0) + (locals <= kMostListedNames ? locals : 1) + locals);
  // The name's slot in the context lies between the two names. Only a function has the second.
  const std::uint64_t inferred_at = name_at + 2 * kWord;
  const std::uint64_t inferred_name = heap.field(scope, inferred_at);
  const std::uint64_t start_at = is_start_first             ? kScopeLocalCount + kWord
                                 : is_object(inferred_name) ? inferred_at + kWord
                                                            : inferred_at;
  const std::int32_t start = to_integer(heap.field(scope, start_at));
  // The scope of a whole script or module has other things in these places.
  if (start <= 0) return {};
  return {heap.field(scope, name_at), inferred_name, start};
}

std::uint64_t number_of(const FunctionText& text) {
  const std::uint64_t hash = hash_of_function({text.name, text.file}, text.first_line);
  return std::max<std::uint64_t>(hash % compiled_form_of(0), 1);
}

}  // namespace

bool Functions::define(const FunctionText& text, std::uint64_t& number) {
  number = number_of(text);
  bool is_defined = false;
  if (vm_.defined_functions.find(number, 1, is_defined)) return true;
  if (!sink_.define(number, text)) {
    was_refused_ = true;
    return false;
  }
  vm_.defined_functions.insert(number, 1, true);
  return true;
}

bool Functions::describe(Object scope, Function& function) {
  const ScopeTail tail = read_scope(heap_, scope);
  char name[256];
  char file[1024];
  FunctionText text = {heap_.read_string(tail.name, name),
                       heap_.read_string(heap_.field(function.script, kScriptName), file),
                       lines_.find(function.script, tail.start)};
  if (text.name.empty()) text.name = heap_.read_string(tail.inferred_name, name);
  if (text.file.empty()) text.file = "[eval]";
  if (!define(text, function.number)) return false;
  function.first_line = text.first_line;
  function.identity =
      unwind::extend_hash(function.number, lines_.id_of(function.script) | tail.start);
  return true;
}

bool Functions::find_shared(std::uint64_t shared, Function& function) {
  const Types& types = heap_.types();
  function = {{}, heap_.object(shared, types.shared), {}};
  if (!function.shared) return false;
  const std::uint64_t scope_word = heap_.field(function.shared, heap_.offsets().shared_scope);
  Object script = heap_.object(heap_.field(function.shared, heap_.offsets().shared_script));
  if (script.type == types.debug_info) script = heap_.object(heap_.field(script, kDebugInfoScript));
  if (!script) return false;
  if (script.type != types.script) return true;
  function.script = script;

  const std::uint64_t stamp =
      unwind::extend_hash(unwind::extend_hash(script.address, lines_.id_of(script)), scope_word);
  if (vm_.functions.find(function.shared.address, stamp, function)) return true;
  // A function that has been compiled has a scope in place of its name.
  const Object scope = heap_.object(scope_word, types.scope);
  if (!scope || !describe(scope, function)) return false;
  vm_.functions.insert(function.shared.address, stamp, function);
  return true;
}

bool Functions::find_closure(std::uint64_t closure, Function& function) {
  return find_shared(heap_.field({heap_.locate(closure)}, heap_.offsets().function_shared),
                     function);
}

Object Functions::unwrap_bytecode(std::uint64_t word) {
  const Object found = heap_.object(word);
  if (found.type == heap_.types().bytecode) return found;
  if (found.type != heap_.types().interpreter_data) return {};
  return heap_.object(heap_.field(found, kInterpreterDataBytecode), heap_.types().bytecode);
}

Object Functions::bytecode_of(const Function& function) {
  const std::uint64_t data = heap_.field(function.shared, kSharedData);
  const Object baseline = heap_.object(data, heap_.types().code);
  return unwrap_bytecode(baseline ? heap_.field(baseline, heap_.offsets().code_metadata) : data);
}

unwind::Frame Functions::frame_at(const Function& function, SourcePosition position) {
  const std::optional<std::uint32_t> character = position.character();
  return unwind::Frame::of_runtime(function.number,
                                   character ? lines_.find(function.script, *character) : 0);
}

unwind::Frame Functions::frame_in_bytecode(const Function& function, Object bytecode,
                                           std::uint32_t offset) {
  // Unless the embedder has asked for tables, one is made only when it is needed.
  const Object table = heap_.object(heap_.field(bytecode, heap_.offsets().bytecode_positions));
  if (table.type == heap_.types().oddball) return frame_at(function, {});
  return frame_at(function,
                  find_position(vm_.layout, heap_.reader(), heap_.bytes_of(table), offset));
}

}  // namespace sonde::runtime::v8
