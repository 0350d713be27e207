// stdio reaches the kernel by calls within libc, which no symbol can replace. But each stream makes
// them through a table of functions in libc's data, and those entries are replaced here. So what
// counts is what really passes the descriptor, whether by printf, an inlined putc, a wide or
// fortified function, or the flush at exit.

#include <dlfcn.h>
#include <stdio.h>

#include "collector/elf_image.h"
#include "collector/tracing/definitions.h"
#include "collector/tracing/replace.h"
#include "collector/tracing/tracer.h"
#include "collector/tracing/waits/io.h"
#include "collector/tracing/waits/start.h"

namespace sonde::collector {
namespace {

ssize_t (*libc_read)(FILE*, void*, ssize_t);
ssize_t (*libc_write)(FILE*, const void*, ssize_t);
int (*libc_close)(FILE*);

ssize_t read_stream(FILE* stream, void* buffer, ssize_t size) {
  return trace_reading(stream->_fileno, [&] { return libc_read(stream, buffer, size); });
}

ssize_t write_stream(FILE* stream, const void* buffer, ssize_t size) {
  return trace_writing(stream->_fileno, [&] { return libc_write(stream, buffer, size); });
}

int close_stream(FILE* stream) {
  return trace_closing(stream->_fileno, [&] { return libc_close(stream); });
}

FILE* opening_stream(auto next, auto... arguments) {
  return trace_io(
      wire::kNoDescriptor, [&] { return next(arguments...); },
      [](FILE* stream) {
        return CallEffect{.renamed = stream ? stream->_fileno : wire::kNoDescriptor};
      });
}

// Sets the protection of the part that the loader made read-only after relocating it.
bool protect_relocated(const ElfImage& image, int protection) {
  for (const auto& segment : image.segments) {
    if (segment.p_type != PT_GNU_RELRO) continue;
    const std::uintptr_t address = image.bias + segment.p_vaddr;
    const std::uintptr_t start = address / page_size() * page_size();
    const std::uintptr_t end = (address + segment.p_memsz) / page_size() * page_size();
    return kernel(SYS_mprotect, start, end - start, protection) == 0;
  }
  return true;
}

// Only some of the tables have a symbol, so they are found by what they point to.
template <typename Function>
bool redirect(const ElfImage& libc, const char* symbol, Function*& original,
              Function* replacement) {
  original = reinterpret_cast<Function*>(find_next_definition(symbol));
  bool found = false;
  for (const auto& segment : libc.segments) {
    if (!original || segment.p_type != PT_LOAD || !(segment.p_flags & PF_W)) continue;
    auto* words =
        reinterpret_cast<Function**>((libc.bias + segment.p_vaddr) / sizeof(void*) * sizeof(void*));
    for (Function*& word : std::span(words, segment.p_filesz / sizeof(void*))) {
      if (word != original) continue;
      word = replacement;
      found = true;
    }
  }
  return found;
}

bool redirect_streams() {
  dl_find_object found;
  if (_dl_find_object(find_next_definition("_IO_file_read"), &found) != 0) return false;
  const ElfImage libc = ElfImage::at(reinterpret_cast<std::uintptr_t>(found.dlfo_map_start));
  if (!protect_relocated(libc, PROT_READ | PROT_WRITE)) return false;
  const bool is_done = redirect(libc, "_IO_file_read", libc_read, read_stream) &&
                       redirect(libc, "_IO_file_write", libc_write, write_stream) &&
                       redirect(libc, "_IO_file_close", libc_close, close_stream);
  protect_relocated(libc, PROT_READ);
  return is_done;
}

}  // namespace

void start_stdio_tracing() {
  if (!redirect_streams()) send_traced(wire::TraceGap{.cause = wire::TraceGap::kStdio});
}

SONDE_WRAP(fopen, opening_stream, FILE*, Opaque, Opaque)
SONDE_WRAP(fopen64, opening_stream, FILE*, Opaque, Opaque)
SONDE_WRAP(freopen, opening_stream, FILE*, Opaque, Opaque, Opaque)
SONDE_WRAP(freopen64, opening_stream, FILE*, Opaque, Opaque, Opaque)

}  // namespace sonde::collector
