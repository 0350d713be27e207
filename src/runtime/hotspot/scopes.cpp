#include "runtime/hotspot/scopes.h"

#include <algorithm>
#include <iterator>

#include "runtime/hotspot/packed_numbers.h"

namespace sonde::runtime::hotspot {

Scopes::Scopes(Vm& vm, Reader& reader, Names& names, std::uint64_t method, std::uint64_t stamp)
    : vm_(vm), reader_(reader), names_(names), method_(method), stamp_(stamp) {
  const Layout& layout = vm_.layout;
  const auto field = [&](Field which) { return reader_.read(method, which); };
  const std::uint64_t base = layout.immutable_data ? field(layout.immutable_data) : method;
  const std::uint64_t start = field(layout.descriptions_offset);
  const std::uint64_t end =
      field(layout.immutable_data ? layout.scopes_offset : layout.dependencies_offset);
  descriptions_ = base + start;
  description_count_ = end > start ? (end - start) / layout.pc_description_size : 0;
  scopes_ = layout.scopes_begin ? field(layout.scopes_begin) : base + field(layout.scopes_offset);
  metadata_ = layout.immutable_data ? field(layout.mutable_data) + field(layout.relocation_size)
                                    : method + field(layout.metadata_offset);
}

// Zero past either end of the table.
std::int32_t Scopes::field_of(std::uint64_t description, Field field) {
  if (description >= description_count_) return 0;
  return static_cast<std::int32_t>(
      reader_.read(descriptions_ + description * vm_.layout.pc_description_size, field));
}

std::uint64_t Scopes::find_description(std::uint64_t distance) {
  std::uint64_t low = 0;
  for (std::uint64_t high = description_count_; low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    if (end_of(middle) > static_cast<std::int64_t>(distance)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// Whether it ends where a loop polls for a safepoint. Such a scope is always right.
bool Scopes::is_poll(std::uint64_t description) {
  constexpr std::int32_t kIsRunAgain = 1;   // as a poll's bytecode is, after a deoptimisation
  constexpr std::int32_t kLongestLoad = 8;  // of the address to poll
  return (field_of(description, vm_.layout.description_flags) & kIsRunAgain) != 0 &&
         size_of(description) <= kLongestLoad;
}

// The branch that closes a counted loop may have any scope.
bool Scopes::closes_loop(std::uint64_t description) {
  constexpr std::int32_t kLongestBranch = 16;  // with its count and comparison
  return size_of(description) <= kLongestBranch && is_poll(description + 1);
}

Scopes::Scope Scopes::read(std::uint32_t offset) {
  PackedNumbers numbers(reader_, scopes_ + offset, vm_.number_bias);
  // The method's entry has the index before the first.
  return {numbers.next(), numbers.next(), std::max(numbers.next(), 1U) - 1};
}

bool Scopes::find_method(const Scope& scope, MethodInfo& info) {
  return names_.find_method(
      reader_.read(metadata_ + sizeof metadata_ * (scope.method_index - 1ULL)), info);
}

bool Scopes::is_invocation(const Scope& scope) {
  constexpr std::uint8_t kInvokeVirtual = 0xb6;
  constexpr std::uint8_t kInvokeDynamic = 0xba;
  // The JVM rewrites some to bytecodes of its own, which follow those of the standard.
  constexpr std::uint8_t kFirstRewrittenInvocation = 0xe3;
  MethodInfo info{};
  if (!find_method(scope, info) || scope.bytecode_index >= info.bytecode_size) return false;
  const auto bytecode = reader_.read<std::uint8_t>(info.bytecodes + scope.bytecode_index);
  return (bytecode >= kInvokeVirtual && bytecode <= kInvokeDynamic) ||
         bytecode >= kFirstRewrittenInvocation;
}

bool Scopes::lies_within(std::uint32_t offset, const Scope& call) {
  for (unsigned depth = 0; offset != 0 && depth < kDeepest; ++depth) {
    const Scope scope = read(offset);
    if (scope.is_at_place_of(call)) return true;
    offset = scope.caller;
  }
  return false;
}

// Whether much of the code is said to be at this call, though its callee is inlined. An intrinsic
// in an unrolled loop may be as frequent, but has no scopes below it.
bool Scopes::is_scattered_call(std::uint32_t offset, const Scope& call) {
  constexpr std::uint64_t kMostDescriptions = 8192;
  constexpr std::uint64_t kFewest = 4;
  constexpr std::uint64_t kOneIn = 20;
  bool is_scattered = false;
  if (vm_.scattered_calls.find(method_ + offset, stamp_, is_scattered)) return is_scattered;
  const std::uint64_t count = std::min(description_count_, kMostDescriptions);
  std::uint64_t uses = 0;
  for (std::uint64_t index = 0; index < count; ++index) uses += offset_at(index) == offset;
  if (uses >= std::max(kFewest, count / kOneIn)) {
    for (std::uint64_t index = 0; index < count && !is_scattered; ++index) {
      const std::uint32_t other = offset_at(index);
      const std::uint32_t caller = other != 0 && other != offset ? read(other).caller : 0;
      is_scattered = caller != 0 && read(caller).is_at_place_of(call);
    }
  }
  vm_.scattered_calls.insert(method_ + offset, stamp_, is_scattered);
  return is_scattered;
}

Scopes::Chain Scopes::chain_of(std::uint32_t offset) {
  Chain chain;
  for (; offset != 0 && chain.size < std::size(chain.offsets); offset = read(offset).caller)
    chain.offsets[chain.size++] = offset;
  if (offset != 0) chain.size = 0;
  std::reverse(chain.offsets, chain.offsets + chain.size);
  return chain;
}

// The innermost call that the code on both sides of a description lies in. Its neighbours may be
// astray too, or the branch of a loop, so those beyond them are tried as well.
std::uint32_t Scopes::around(std::uint64_t description) {
  std::uint32_t best = 0;
  std::size_t best_depth = 0;
  for (const std::uint64_t previous : {description - 1, description - 2}) {
    const Chain before = chain_of(offset_at(previous));
    for (const std::uint64_t next : {description + 1, description + 2, description + 3}) {
      const Chain after = chain_of(offset_at(next));
      if (after.size == 0) continue;
      std::size_t depth = 0;
      while (depth + 1 < std::min(before.size, after.size) &&
             read(before.offsets[depth]).is_at_place_of(read(after.offsets[depth])))
        ++depth;
      if (best != 0 && depth <= best_depth) continue;
      best = after.offsets[depth];
      best_depth = depth;
    }
  }
  return best;
}

// Amid such code, an instruction may also keep the scope of a like one in an earlier loop.
std::uint32_t Scopes::amid_scattered_call(std::uint64_t description) {
  const std::uint32_t offset = offset_at(description);
  const std::uint32_t beside = offset_at(description - 1);
  if (beside == 0 || beside == offset || beside != offset_at(description + 1)) return offset;
  const Scope call = read(beside);
  if (!is_invocation(call) || !is_scattered_call(beside, call)) return offset;
  const std::uint32_t outer = around(description);
  const std::uint32_t outer_call = outer != 0 ? read(outer).caller : 0;
  return outer_call == 0 || lies_within(offset, read(outer_call)) ? offset : outer;
}

// C2 inlines some calls late, such as those that box a number. Whatever its optimiser makes after
// that gets the scope of the last of them, even in the middle of another loop.
std::uint32_t Scopes::of_instruction(std::uint64_t distance) {
  const std::uint64_t description = find_description(distance);
  const std::uint32_t offset = offset_at(description);
  if (offset == 0) return 0;
  if (closes_loop(description)) return offset_at(description + 1);
  const Scope scope = read(offset);
  const bool is_astray = is_invocation(scope) && !lies_within(offset_at(description + 1), scope) &&
                         !lies_within(offset_at(description - 1), scope) &&
                         is_scattered_call(offset, scope);
  if (!is_astray) return amid_scattered_call(description);
  if (is_poll(description + 1)) return offset_at(description + 1);
  return closes_loop(description + 1) ? offset_at(description + 2) : around(description);
}

}  // namespace sonde::runtime::hotspot
