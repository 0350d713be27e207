#pragma once

// A struct of schema.h as a Protocol Buffers message.

#include <optional>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/hash_index.h"
#include "store/schema.h"

namespace sonde::store {

// The fields of a chunk of rows. Each row follows its index.
inline constexpr std::uint32_t kIndexField = 1;
inline constexpr std::uint32_t kRowField = 2;

// Keeps a small, hostile file from claiming all memory.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::uint64_t bytes) : left_(bytes) {}

  void spend(std::uint64_t bytes) {
    if (bytes > left_) throw Error("it defines more than a file of its size can hold");
    left_ -= bytes;
  }

 private:
  std::uint64_t left_;
};

inline void expect_type(const protozero::pbf_reader& in, protozero::pbf_wire_type type) {
  if (in.wire_type() != type) throw Error("field {} has the wrong type", in.tag());
}

// Writes defaults too. They compress to nothing, and keep a row's size in memory in proportion to
// its size in the file, on which the reader's MemoryBudget relies.
template <typename Value>
void encode(protozero::pbf_writer& out, std::uint32_t number, const Value& value) {
  if constexpr (std::is_signed_v<Value> && Number<Value>) {
    out.add_sint64(number, value);
  } else if constexpr (Number<Value>) {
    out.add_uint64(number, to_number(value));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    out.add_bytes(number, value);
  } else if constexpr (kIsA<Value, std::optional>) {
    if (value) encode(out, number, *value);
  } else if constexpr (kIsA<Value, std::vector>) {
    for (const auto& element : value) encode(out, number, element);
  } else {
    protozero::pbf_writer message(out, number);
    for_each_field<Value>([&](auto field, auto member) { encode(message, field, value.*member); });
  }
}

// Reads the field at which `in` stands.
template <typename Value>
void decode(protozero::pbf_reader& in, Value& value, MemoryBudget& budget) {
  using protozero::pbf_wire_type;
  if constexpr (std::is_signed_v<Value> && Number<Value>) {
    expect_type(in, pbf_wire_type::varint);
    value = static_cast<Value>(in.get_sint64());
  } else if constexpr (Number<Value>) {
    expect_type(in, pbf_wire_type::varint);
    value = from_number<Value>(in.get_uint64());
  } else if constexpr (std::is_same_v<Value, std::string>) {
    expect_type(in, pbf_wire_type::length_delimited);
    value = in.get_bytes();
  } else if constexpr (kIsA<Value, std::optional>) {
    decode(in, value.emplace(), budget);
  } else if constexpr (kIsA<Value, std::vector>) {
    budget.spend(sizeof(typename Value::value_type));
    decode(in, value.emplace_back(), budget);
  } else {
    expect_type(in, pbf_wire_type::length_delimited);
    for (protozero::pbf_reader message = in.get_message(); message.next();) {
      bool known = false;
      for_each_field<Value>([&](auto field, auto member) {
        if (known || field != message.tag()) return;
        known = true;
        decode(message, value.*member, budget);
      });
      if (!known) message.skip();
    }
  }
}

// Changes when a stored member does.
template <typename Value>
std::uint64_t fingerprint(const Value& value) {
  std::uint64_t hash = 1;
  if constexpr (Number<Value>) {
    hash = to_number(value);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    hash = std::hash<std::string>()(value);
  } else if constexpr (kIsA<Value, std::optional>) {
    if (value) hash = mix_hash(hash, fingerprint(*value));
  } else if constexpr (kIsA<Value, std::vector>) {
    for (const auto& element : value) hash = mix_hash(hash, fingerprint(element));
  } else {
    for_each_field<Value>(
        [&](auto /*field*/, auto member) { hash = mix_hash(hash, fingerprint(value.*member)); });
  }
  return hash;
}

}  // namespace sonde::store
