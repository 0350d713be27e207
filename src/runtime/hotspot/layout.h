#pragma once

// Every libjvm.so publishes tables of its own structures, for debuggers. No offset is assumed here.

#include <cstdint>

#include "runtime/reader.h"

namespace sonde::runtime::hotspot {

// The addresses of the symbols that describe the tables.
struct Tables {
  static constexpr const char* kNames[] = {"gHotSpotVMStructs",
                                           "gHotSpotVMStructEntryArrayStride",
                                           "gHotSpotVMStructEntryTypeNameOffset",
                                           "gHotSpotVMStructEntryFieldNameOffset",
                                           "gHotSpotVMStructEntryTypeStringOffset",
                                           "gHotSpotVMStructEntryOffsetOffset",
                                           "gHotSpotVMStructEntryAddressOffset",
                                           "gHotSpotVMTypes",
                                           "gHotSpotVMTypeEntryArrayStride",
                                           "gHotSpotVMTypeEntryTypeNameOffset",
                                           "gHotSpotVMTypeEntrySizeOffset"};

  // `find(name)` gives the address of an exported symbol, or 0. False if the module is no JVM.
  template <typename Find>
  bool find_with(Find find) {
    for (std::size_t index = 0; index < std::size(kNames); ++index) {
      addresses[index] = find(kNames[index]);
      if (addresses[index] == 0) return false;
    }
    return true;
  }

  std::uint64_t addresses[std::size(kNames)];
};

struct Layout {
  // The addresses of static members.
  std::uint64_t only_code_heap;  // in JDK 8
  std::uint64_t code_heaps;
  std::uint64_t call_stub_return;
  std::uint64_t java_heap;
  std::uint64_t major_version;
  std::uint64_t flags;
  std::uint64_t flag_count;

  // The sizes of types.
  std::uint64_t heap_block_size;
  std::uint64_t pc_description_size;
  std::uint64_t const_method_size;
  std::uint64_t constant_pool_size;
  std::uint64_t flag_size;

  Field array_length, array_data;
  Field heap_memory, heap_segment_map, heap_segment_shift, space_low, space_high;
  Field collections, heap_region, region_start, region_words;
  Field flag_name, flag_address, flag_bits;

  Field blob_name, blob_size, frame_words, frame_complete, code_offset, code_begin;
  Field method, compile_id, stubs_offset, original_pc_offset;
  Field descriptions_offset, dependencies_offset, scopes_offset, scopes_begin, metadata_offset;
  Field immutable_data, mutable_data, relocation_size;
  Field description_pc, description_scope, description_flags;

  Field const_method, constants, method_flags, bytecode_size, name_index, descriptor_index;
  Field pool_holder, class_name, source_index_in_class, source_index_in_pool;
  Field symbol_length, symbol_body;

  // Whether it has all that a walk needs, in one of the arrangements that are known.
  bool is_usable() const;
};

Layout read_layout(const Tables& tables, Reader& reader);

}  // namespace sonde::runtime::hotspot
