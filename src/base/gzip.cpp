#include "base/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <limits>
#include <memory>

#include "base/error.h"

namespace sonde {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;

// Runs `step` until it fails or the stream ends, and returns its last status.
template <typename Step>
int pump(z_stream& stream, std::string_view input, std::string& output, Step step) {
  if (input.size() > std::numeric_limits<uInt>::max()) throw Error("it is larger than 4 GiB");
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = input.size();
  std::array<char, 65536> block;
  int status = Z_OK;
  while (status == Z_OK) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    status = step();
    output.append(block.data(), block.size() - stream.avail_out);
  }
  return status;
}

}  // namespace

bool is_gzip(std::string_view start) { return start.starts_with("\x1f\x8b"); }

std::string gzip(std::string_view bytes) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, MAX_MEM_LEVEL,
               Z_DEFAULT_STRATEGY);
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> cleanup(&stream, deflateEnd);
  std::string packed;
  const int status = pump(stream, bytes, packed, [&] { return deflate(&stream, Z_FINISH); });
  if (status != Z_STREAM_END) throw Error("cannot compress: {}", zError(status));
  return packed;
}

std::string gunzip(std::string_view bytes, std::size_t limit) {
  z_stream stream{};
  inflateInit2(&stream, kGzipWindow);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  std::string unpacked;
  const int status = pump(stream, bytes, unpacked, [&] {
    if (unpacked.size() > limit) throw Error("it unpacks to more than {} MiB", limit >> 20);
    return inflate(&stream, Z_NO_FLUSH);
  });
  if (status != Z_STREAM_END) throw Error("its compressed data is damaged or cut short");
  return unpacked;
}

}  // namespace sonde
