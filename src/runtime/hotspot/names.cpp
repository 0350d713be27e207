#include "runtime/hotspot/names.h"

#include "runtime/hotspot/packed_numbers.h"

namespace sonde::runtime::hotspot {
namespace {

std::uint64_t number_of(const MethodText& text) {
  const std::uint64_t hash =
      hash_of_function({text.class_name, text.name, text.descriptor}, text.first_line);
  return std::max<std::uint64_t>(hash % compiled_form_of(0), 1);
}

BlobKind kind_of_blob(std::string_view name) {
  if (name == "nmethod") return BlobKind::kMethod;
  if (name == "native nmethod") return BlobKind::kNativeMethod;
  if (name == "Interpreter") return BlobKind::kInterpreter;
  if (name.starts_with("flush_icache")) return BlobKind::kHelperOfVm;
  return name.starts_with("I2C") ? BlobKind::kAdapter : BlobKind::kStub;
}

}  // namespace

// A method that is seen running can be unloaded only by a collection that has yet to begin.
std::uint64_t Names::epoch() { return reader_.read_permanent<std::uint32_t>(vm_.collections_at); }

std::string_view Names::read_symbol(std::uint64_t symbol, std::span<char> buffer) {
  const Layout& layout = vm_.layout;
  symbol &= ~std::uint64_t{1};  // JDK 8 keeps a flag there
  const std::size_t size =
      std::min<std::size_t>(reader_.read(symbol, layout.symbol_length), buffer.size());
  if (!reader_.copy(buffer.data(), symbol + layout.symbol_body.offset, size)) return {};
  return {buffer.data(), size};
}

bool Names::define(const MethodText& text, std::uint64_t& number) {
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

bool Names::find_method(std::uint64_t method, MethodInfo& info) {
  if (method == 0 || method % sizeof method != 0) return false;
  const std::uint64_t stamp = epoch();
  if (vm_.methods.find(method, stamp, info)) return true;

  const Layout& layout = vm_.layout;
  const std::uint64_t constant_part = reader_.read(method, layout.const_method);
  const std::uint64_t pool = reader_.read(constant_part, layout.constants);
  const std::uint64_t holder = reader_.read(pool, layout.pool_holder);
  if (holder == 0) return false;
  constexpr std::uint64_t kHasLineTable = 1;
  info = {.bytecodes = constant_part + layout.const_method_size,
          .bytecode_size =
              static_cast<std::uint32_t>(reader_.read(constant_part, layout.bytecode_size)),
          .has_lines = (reader_.read(constant_part, layout.method_flags) & kHasLineTable) != 0};

  const auto in_pool = [&](std::uint64_t index) {
    return index == 0 ? 0 : reader_.read(pool + layout.constant_pool_size + sizeof pool * index);
  };
  const std::uint64_t source_index = layout.source_index_in_pool
                                         ? reader_.read(pool, layout.source_index_in_pool)
                                         : reader_.read(holder, layout.source_index_in_class);
  char class_name[512];
  char name[256];
  char descriptor[1024];
  char source_file[256];
  const MethodText text = {
      read_symbol(reader_.read(holder, layout.class_name), class_name),
      read_symbol(in_pool(reader_.read(constant_part, layout.name_index)), name),
      read_symbol(in_pool(reader_.read(constant_part, layout.descriptor_index)), descriptor),
      read_symbol(in_pool(source_index), source_file), frame_at(info, 0).line()};
  // Chance does not lead through five pointers to such a text.
  if (text.class_name.empty() || text.name.empty() || !text.descriptor.starts_with('('))
    return false;
  if (!define(text, info.function)) return false;
  vm_.methods.insert(method, stamp, info);
  return true;
}

bool Names::find_blob(std::uint64_t name, BlobInfo& info) {
  if (vm_.blobs.find(name, 1, info)) return true;
  char buffer[64];
  const MethodText text = {.name = reader_.read_text(name, buffer)};
  info.kind = kind_of_blob(text.name);
  if (text.name.empty() || !define(text, info.function)) return false;
  vm_.blobs.insert(name, 1, info);
  return true;
}

unwind::Frame Names::frame_at(const MethodInfo& method, std::uint32_t bytecode_index) {
  const PackedNumbers table(reader_, method.bytecodes + method.bytecode_size, vm_.number_bias);
  return unwind::Frame::of_runtime(method.function,
                                   method.has_lines ? find_line(table, bytecode_index) : 0);
}

bool Names::find_interpreted(std::uint64_t method, std::uint64_t bytecode_pointer,
                             unwind::Frame& frame) {
  const std::uint64_t key = unwind::extend_hash(method, bytecode_pointer);
  const std::uint64_t stamp = unwind::extend_hash(epoch(), method);
  if (vm_.interpreted_sites.find(key, stamp, frame)) return true;
  MethodInfo info{};
  if (!find_method(method, info)) return false;
  const std::uint64_t index = bytecode_pointer - info.bytecodes;
  frame = index < info.bytecode_size ? frame_at(info, index)
                                     : unwind::Frame::of_runtime(info.function, 0);
  vm_.interpreted_sites.insert(key, stamp, frame);
  return true;
}

}  // namespace sonde::runtime::hotspot
