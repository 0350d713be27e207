#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/hotspot/names.h"

namespace sonde::runtime::hotspot {

// The debug data of one compiled method: a sorted table of descriptions of its code, each of which
// has the offset of a scope. An offset of 0 is no scope.
class Scopes {
 public:
  // A place in a method, which may be inlined.
  struct Scope {
    std::uint32_t caller = 0;
    std::uint32_t method_index = 0;
    std::uint32_t bytecode_index = 0;

    bool is_at_place_of(const Scope& other) const {
      return method_index == other.method_index && bytecode_index == other.bytecode_index;
    }
  };

  static constexpr unsigned kDeepest = 256;

  // `method` is the address of its header, and `stamp` tells it from others that were there.
  Scopes(Vm& vm, Reader& reader, Names& names, std::uint64_t method, std::uint64_t stamp);

  // These take the distance of an instruction from the start of the code.
  std::uint32_t of_call(std::uint64_t distance) { return offset_at(find_description(distance)); }
  std::uint32_t of_instruction(std::uint64_t distance);

  Scope read(std::uint32_t offset);
  bool find_method(const Scope& scope, MethodInfo& info);

 private:
  // A scope and its callers, the outermost first. Empty if there are too many.
  struct Chain {
    std::uint32_t offsets[32];
    std::size_t size = 0;
  };

  std::uint64_t find_description(std::uint64_t distance);
  std::int32_t field_of(std::uint64_t description, Field field);
  // Each description is about the code up to there.
  std::int32_t end_of(std::uint64_t description) {
    return field_of(description, vm_.layout.description_pc);
  }
  std::uint32_t offset_at(std::uint64_t description) {
    return field_of(description, vm_.layout.description_scope);
  }
  std::int64_t size_of(std::uint64_t description) {
    return std::int64_t{end_of(description)} - end_of(description - 1);
  }
  bool is_poll(std::uint64_t description);
  bool closes_loop(std::uint64_t description);
  Chain chain_of(std::uint32_t offset);
  std::uint32_t around(std::uint64_t description);
  std::uint32_t amid_scattered_call(std::uint64_t description);
  bool is_invocation(const Scope& scope);
  bool lies_within(std::uint32_t offset, const Scope& call);
  bool is_scattered_call(std::uint32_t offset, const Scope& call);

  Vm& vm_;
  Reader& reader_;
  Names& names_;
  const std::uint64_t method_;
  const std::uint64_t stamp_;
  std::uint64_t descriptions_ = 0;
  std::uint64_t description_count_ = 0;
  std::uint64_t scopes_ = 0;
  std::uint64_t metadata_ = 0;
};

}  // namespace sonde::runtime::hotspot
