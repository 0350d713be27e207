#include "runtime/hotspot/layout.h"

#include <initializer_list>

namespace sonde::runtime::hotspot {
namespace {

// In the order of Tables::kNames.
enum TableSymbol : std::uint8_t {
  kStructs,
  kStructStride,
  kStructType,
  kStructField,
  kStructFieldType,
  kStructOffset,
  kStructAddress,
  kTypes,
  kTypeStride,
  kTypeName,
  kTypeSize
};

constexpr std::size_t kMostRows = 20'000;
constexpr std::size_t kLongestName = 48;

template <typename Value>
struct Wanted {
  std::string_view type;
  std::string_view member;
  Value Layout::* target;
};

using L = Layout;

constexpr Wanted<std::uint64_t> kStatics[] = {
    {"CodeCache", "_heap", &L::only_code_heap},
    {"CodeCache", "_heaps", &L::code_heaps},
    {"StubRoutines", "_call_stub_return_address", &L::call_stub_return},
    {"Universe", "_collectedHeap", &L::java_heap},
    {"Abstract_VM_Version", "_vm_major_version", &L::major_version},
    {"Flag", "flags", &L::flags},
    {"Flag", "numFlags", &L::flag_count},
};

constexpr Wanted<std::uint64_t> kSizes[] = {
    {"HeapBlock", "", &L::heap_block_size},
    {"PcDesc", "", &L::pc_description_size},
    {"ConstMethod", "", &L::const_method_size},
    {"ConstantPool", "", &L::constant_pool_size},
    {"Flag", "", &L::flag_size},
};

constexpr Wanted<Field> kFields[] = {
    {"GrowableArrayBase", "_len", &L::array_length},
    {"GrowableArray<int>", "_data", &L::array_data},
    {"CodeHeap", "_memory", &L::heap_memory},
    {"CodeHeap", "_segmap", &L::heap_segment_map},
    {"CodeHeap", "_log2_segment_size", &L::heap_segment_shift},
    {"VirtualSpace", "_low", &L::space_low},
    {"VirtualSpace", "_high", &L::space_high},
    {"CollectedHeap", "_total_collections", &L::collections},
    {"CollectedHeap", "_reserved", &L::heap_region},
    {"MemRegion", "_start", &L::region_start},
    {"MemRegion", "_word_size", &L::region_words},
    {"Flag", "_name", &L::flag_name},
    {"Flag", "_addr", &L::flag_address},
    {"Flag", "_flags", &L::flag_bits},
    {"CodeBlob", "_name", &L::blob_name},
    {"CodeBlob", "_size", &L::blob_size},
    {"CodeBlob", "_frame_size", &L::frame_words},
    {"CodeBlob", "_frame_complete_offset", &L::frame_complete},
    {"CodeBlob", "_code_offset", &L::code_offset},
    {"CodeBlob", "_code_begin", &L::code_begin},
    {"CodeBlob", "_mutable_data", &L::mutable_data},
    {"CodeBlob", "_relocation_size", &L::relocation_size},
    {"nmethod", "_method", &L::method},
    {"nmethod", "_compile_id", &L::compile_id},
    {"nmethod", "_stub_offset", &L::stubs_offset},
    {"nmethod", "_orig_pc_offset", &L::original_pc_offset},
    {"nmethod", "_scopes_pcs_offset", &L::descriptions_offset},
    {"nmethod", "_dependencies_offset", &L::dependencies_offset},
    {"nmethod", "_scopes_data_offset", &L::scopes_offset},
    {"nmethod", "_scopes_data_begin", &L::scopes_begin},
    {"nmethod", "_metadata_offset", &L::metadata_offset},
    {"nmethod", "_immutable_data", &L::immutable_data},
    {"PcDesc", "_pc_offset", &L::description_pc},
    {"PcDesc", "_scope_decode_offset", &L::description_scope},
    {"PcDesc", "_flags", &L::description_flags},
    {"Method", "_constMethod", &L::const_method},
    {"ConstMethod", "_constants", &L::constants},
    {"ConstMethod", "_flags", &L::method_flags},
    {"ConstMethod", "_flags._flags", &L::method_flags},
    {"ConstMethod", "_code_size", &L::bytecode_size},
    {"ConstMethod", "_name_index", &L::name_index},
    {"ConstMethod", "_signature_index", &L::descriptor_index},
    {"ConstantPool", "_pool_holder", &L::pool_holder},
    {"ConstantPool", "_source_file_name_index", &L::source_index_in_pool},
    {"InstanceKlass", "_source_file_name_index", &L::source_index_in_class},
    {"Klass", "_name", &L::class_name},
    {"Symbol", "_length", &L::symbol_length},
    {"Symbol", "_body", &L::symbol_body},
};

// Types have been renamed and split over the years.
std::string_view usual_name(std::string_view type) {
  if (type == "JVMFlag") return "Flag";
  if (type == "CompiledMethod") return "nmethod";
  return type == "GenericGrowableArray" ? "GrowableArrayBase" : type;
}

std::uint8_t size_of_type(std::string_view type) {
  if (type == "u2" || type.ends_with("int16_t") || type.ends_with("short")) return 2;
  if (type == "u4" || type.ends_with("int") || type.ends_with("int32_t") ||
      type.ends_with("Flags")) {
    return 4;
  }
  return 8;
}

void read_members(const Tables& tables, Reader& reader, Layout& layout) {
  const auto value = [&](TableSymbol symbol) { return reader.read(tables.addresses[symbol]); };
  const std::uint64_t stride = value(kStructStride);
  const std::uint64_t type_at = value(kStructType);
  const std::uint64_t member_at = value(kStructField);
  std::uint64_t row = value(kStructs);
  for (std::size_t count = 0; count < kMostRows; ++count, row += stride) {
    char buffers[3][kLongestName];
    const std::string_view type =
        usual_name(reader.read_text(reader.read(row + type_at), buffers[0]));
    if (type.empty()) return;
    const std::string_view member = reader.read_text(reader.read(row + member_at), buffers[1]);
    for (const auto& wanted : kStatics) {
      if (wanted.type == type && wanted.member == member)
        layout.*wanted.target = reader.read(row + value(kStructAddress));
    }
    for (const auto& wanted : kFields) {
      if (wanted.type != type || wanted.member != member) continue;
      layout.*wanted.target = {
          reader.read<std::uint32_t>(row + value(kStructOffset)),
          size_of_type(reader.read_text(reader.read(row + value(kStructFieldType)), buffers[2]))};
    }
  }
}

void read_sizes(const Tables& tables, Reader& reader, Layout& layout) {
  const auto value = [&](TableSymbol symbol) { return reader.read(tables.addresses[symbol]); };
  const std::uint64_t stride = value(kTypeStride);
  const std::uint64_t name_at = value(kTypeName);
  std::uint64_t row = value(kTypes);
  for (std::size_t count = 0; count < kMostRows; ++count, row += stride) {
    char buffer[kLongestName];
    const std::string_view type = usual_name(reader.read_text(reader.read(row + name_at), buffer));
    if (type.empty()) return;
    for (const auto& wanted : kSizes) {
      if (wanted.type == type) layout.*wanted.target = reader.read(row + value(kTypeSize));
    }
  }
}

bool has_all(std::initializer_list<Field> fields) {
  return std::ranges::all_of(fields, [](Field field) { return static_cast<bool>(field); });
}

}  // namespace

bool Layout::is_usable() const {
  // JDK 23 and 24 keep a compiled method's data in yet other places.
  const bool has_debug_data = immutable_data
                                  ? has_all({mutable_data, relocation_size, scopes_offset})
                                  : has_all({dependencies_offset, metadata_offset}) &&
                                        (scopes_begin || (scopes_offset && only_code_heap != 0));
  return has_debug_data && (only_code_heap != 0 || code_heaps != 0) && call_stub_return != 0 &&
         java_heap != 0 && heap_block_size != 0 && pc_description_size != 0 &&
         const_method_size != 0 && constant_pool_size != 0 && (code_offset || code_begin) &&
         (source_index_in_class || source_index_in_pool) && has_all({array_length,
                                                                     array_data,
                                                                     heap_memory,
                                                                     heap_segment_map,
                                                                     heap_segment_shift,
                                                                     space_low,
                                                                     space_high,
                                                                     collections,
                                                                     blob_name,
                                                                     blob_size,
                                                                     frame_words,
                                                                     frame_complete,
                                                                     method,
                                                                     compile_id,
                                                                     stubs_offset,
                                                                     original_pc_offset,
                                                                     descriptions_offset,
                                                                     description_pc,
                                                                     description_scope,
                                                                     const_method,
                                                                     constants,
                                                                     method_flags,
                                                                     bytecode_size,
                                                                     name_index,
                                                                     descriptor_index,
                                                                     pool_holder,
                                                                     class_name,
                                                                     symbol_length,
                                                                     symbol_body});
}

Layout read_layout(const Tables& tables, Reader& reader) {
  Layout layout{};
  read_members(tables, reader, layout);
  read_sizes(tables, reader, layout);
  return layout;
}

}  // namespace sonde::runtime::hotspot
