#pragma once

// Streams of a PDB file that we read ourselves: LLVM's readers trust the tables of offsets and of
// hashes in them, and crash if those are damaged.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace sonde::binary {

// These two take the first stream, which describes the file. The GUID is empty if that is too
// short.
std::string_view pdb_guid(std::string_view info);
std::optional<std::uint32_t> pdb_stream_named(std::string_view info, std::string_view name);

// What the offsets of file names count from, within the stream `/names`.
std::string_view pdb_strings(std::string_view stream);

// The records of a stream of types or of ids, in order, each with its length and kind.
std::vector<std::string_view> pdb_type_records(std::string_view stream);

}  // namespace sonde::binary
