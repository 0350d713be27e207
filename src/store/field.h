#pragma once

// The terms in which schema.h describes a struct.

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "base/id.h"

namespace sonde::store {

template <typename Row, typename Value>
struct Field {
  std::uint32_t number;
  Value Row::* member;
};
template <typename Row, typename Value>
Field(int, Value Row::*) -> Field<Row, Value>;

// A member that is stored in another way, or not at all.
template <typename Row, typename Value>
struct Omitted {
  Value Row::* member;
};
template <typename Row, typename Value>
Omitted(Value Row::*) -> Omitted<Row, Value>;

// A tuple with a Field or an Omitted for each member.
template <typename Row>
inline constexpr auto kFields = nullptr;

template <typename Type, template <typename...> typename Template>
inline constexpr bool kIsA = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <std::size_t>
struct AnyMember {
  template <typename Value>
  operator Value() &&;
};

// Whether `Row` has at least as many members as the sequence is long.
template <typename Row, std::size_t... kEach>
constexpr bool has_members(std::index_sequence<kEach...> /*count*/) {
  return requires { Row{AnyMember<kEach>()...}; };
}

// Calls visit(number, member) for each stored member.
template <typename Row, typename Visit>
void for_each_field(Visit visit) {
  constexpr std::size_t kListed = std::tuple_size_v<decltype(kFields<Row>)>;
  static_assert(!has_members<Row>(std::make_index_sequence<kListed + 1>()),
                "a member would be lost in recordings: list it in store/schema.h");
  const auto visit_if_stored = [&]<typename Entry>(const Entry& entry) {
    if constexpr (kIsA<Entry, Field>) visit(entry.number, entry.member);
  };
  std::apply([&](const auto&... entries) { (visit_if_stored(entries), ...); }, kFields<Row>);
}

template <typename Value>
concept Number = std::is_integral_v<Value> || std::is_enum_v<Value> || kIsA<Value, Id>;

// An id is stored as its index plus one, so that none is 0.
template <Number Value>
std::uint64_t to_number(Value value) {
  if constexpr (kIsA<Value, Id>) {
    return value ? value.index() + 1 : 0;
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <Number Value>
Value from_number(std::uint64_t number) {
  if constexpr (kIsA<Value, Id>) {
    return number == 0 ? Value() : Value(number - 1);
  } else {
    return static_cast<Value>(number);
  }
}

}  // namespace sonde::store
