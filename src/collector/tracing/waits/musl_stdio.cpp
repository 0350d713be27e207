// Traces musl's stdio below its buffers, stream by stream.

#include <cstdarg>

#include "collector/libc/musl.h"
#include "collector/libc/musl_streams.h"
#include "collector/libc/symbols.h"
#include "collector/tracing.h"
#include "collector/tracing/replace.h"
#include "collector/tracing/tracer.h"
#include "collector/tracing/waits/io.h"
#include "collector/tracing/waits/start.h"

namespace sonde::collector {
namespace {

using libc::MuslStream;

using MuslWrite = decltype(MuslStream::write);

// Those of a stream on a descriptor.
decltype(MuslStream::read) usual_read;
decltype(MuslStream::close) usual_close;
MuslWrite usual_write;
// It looks for a terminal, and then puts the usual one in its place.
MuslWrite first_write_of_stdout;

std::size_t read_musl_stream(MuslStream* stream, unsigned char* bytes, std::size_t size) {
  return trace_io(
      {stream->descriptor, "read", wire::CallStart::kReads},
      [&] { return usual_read(stream, bytes, size); },
      [&](std::size_t count) {
        const std::size_t buffered = count > 0 ? stream->read_end - stream->read_position : 0;
        return CallEffect{.bytes_read = count + buffered};
      });
}

template <MuslWrite& write>
std::size_t write_musl_stream(MuslStream* stream, const unsigned char* bytes, std::size_t size) {
  const std::size_t buffered = stream->write_position - stream->write_start;
  const std::size_t written = trace_io(
      {stream->descriptor, "write", wire::CallStart::kWrites},
      [&] { return write(stream, bytes, size); },
      [&](std::size_t count) {
        // A failure takes the buffer away.
        return CallEffect{.bytes_written = count + (stream->write_start ? buffered : 0)};
      });
  stream->write = write_musl_stream<usual_write>;
  return written;
}

int close_musl_stream(MuslStream* stream) {
  return trace_closing(stream->descriptor, [&] { return usual_close(stream); });
}

MuslStream* standard_stream(const char* name) {
  auto* const* variable = static_cast<FILE* const*>(libc::find_next_definition(name));
  return variable ? &MuslStream::of(*variable) : nullptr;
}

void redirect_musl_stream(MuslStream& stream) {
  if (stream.read == usual_read) stream.read = read_musl_stream;
  if (stream.close == usual_close) stream.close = close_musl_stream;
  if (stream.write == usual_write) stream.write = write_musl_stream<usual_write>;
  if (stream.write == first_write_of_stdout)
    stream.write = write_musl_stream<first_write_of_stdout>;
}

FILE* making_musl_stream(auto next, auto... arguments) {
  return trace_new_stream(next(arguments...));
}

}  // namespace

void trace_standard_musl_streams() {
  MuslStream* input = standard_stream("stdin");
  MuslStream* output = standard_stream("stdout");
  MuslStream* errors = standard_stream("stderr");
  if (!input || !output || !errors || output->descriptor != 1 || errors->descriptor != 2) {
    send_traced(wire::TraceGap{.cause = wire::TraceGap::kStdio});
    return;
  }
  usual_read = input->read;
  usual_close = input->close;
  usual_write = errors->write;
  first_write_of_stdout = output->write;
  for (MuslStream* stream : {input, output, errors}) redirect_musl_stream(*stream);
}

FILE* trace_new_stream(FILE* stream) {
  if (stream && usual_write) redirect_musl_stream(MuslStream::of(stream));
  return stream;
}

SONDE_WRAP(fdopen, making_musl_stream, FILE*, int, Opaque)

// In musl these two write through a stream that nobody else sees.
SONDE_REPLACE(vdprintf, int, (int descriptor, const char* format, va_list arguments)) {
  const auto call = [&] { return next_vdprintf()(descriptor, format, arguments); };
  return libc::is_musl() ? static_cast<int>(trace_writing({descriptor, "write"}, call)) : call();
}

SONDE_REPLACE(dprintf, int, (int descriptor, const char* format, ...)) {
  va_list arguments;
  va_start(arguments, format);
  const int result = replace_vdprintf(descriptor, format, arguments);
  va_end(arguments);
  return result;
}

SONDE_REPLACE(tmpfile, FILE*, ()) { return trace_new_stream(next_tmpfile()()); }

}  // namespace sonde::collector
