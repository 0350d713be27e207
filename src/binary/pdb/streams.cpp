#include "binary/pdb/streams.h"

#include <utility>

#include "binary/layout.h"
#include "binary/string_at.h"

namespace sonde::binary {
namespace {

constexpr unsigned kField = 4;
constexpr std::uint64_t kGuidOffset = 12;
constexpr std::uint64_t kGuidSize = 16;

std::uint64_t field_at(std::string_view bytes, std::uint64_t offset) {
  return Target().read(bytes, offset, kField);
}

std::string_view from(std::string_view bytes, std::uint64_t offset) {
  return offset < bytes.size() ? bytes.substr(offset) : std::string_view();
}

}  // namespace

std::string_view pdb_guid(std::string_view info) {
  return info.size() < kGuidOffset + kGuidSize ? "" : info.substr(kGuidOffset, kGuidSize);
}

// After the GUID come the names, and a hash table from their offsets to the numbers of streams.
std::optional<std::uint32_t> pdb_stream_named(std::string_view info, std::string_view name) {
  std::uint64_t at = kGuidOffset + kGuidSize;
  const auto next = [&] { return field_at(info, std::exchange(at, at + kField)); };
  const auto skip = [&](std::uint64_t size) { at += size; };
  const std::string_view names = from(info, at + kField);
  skip(next());
  const std::uint64_t count = next();
  skip(kField);           // the table's capacity
  skip(next() * kField);  // a bit for each bucket that is in use
  skip(next() * kField);  // and for each that was
  for (std::uint64_t entry = 0; entry < count && at < info.size(); ++entry) {
    const std::string_view found = string_at(names, next());
    const std::uint32_t stream = next();
    if (found == name) return stream;
  }
  return std::nullopt;
}

std::string_view pdb_strings(std::string_view stream) {
  constexpr std::uint64_t kHeaderSize = 12;
  return from(stream, kHeaderSize);
}

std::vector<std::string_view> pdb_type_records(std::string_view stream) {
  constexpr std::uint64_t kHeaderSizeOffset = 4;
  constexpr unsigned kLengthSize = 2;
  std::vector<std::string_view> records;
  for (std::string_view rest = from(stream, field_at(stream, kHeaderSizeOffset));;) {
    const std::uint64_t size = kLengthSize + Target().read(rest, 0, kLengthSize);
    if (size < kField || size > rest.size()) return records;
    records.push_back(rest.substr(0, size));
    rest.remove_prefix(size);
  }
}

}  // namespace sonde::binary
