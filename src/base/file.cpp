#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.h"
#include "base/shrunk_files.h"

namespace sonde {
namespace {

Error cannot_read(const std::string& path, int code) {
  return Error("cannot read {}: {}", path, errno_text(code));
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

Mapping::Mapping(int fd, std::size_t size, int protection, int flags, std::size_t offset) {
  void* data = mmap(nullptr, size, protection, flags, fd, static_cast<off_t>(offset));
  if (data == MAP_FAILED) return;
  data_ = static_cast<char*>(data);
  size_ = size;
}

Mapping::~Mapping() {
  if (data_) munmap(data_, size_);
}

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  // O_NONBLOCK, because opening a FIFO would otherwise wait for a writer.
  file_ = Descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file_ || fstat(file_.get(), &status) != 0) throw cannot_read(path_, errno);
  if (!S_ISREG(status.st_mode)) throw Error("cannot read {}: it is not a regular file", path_);
  size_ = status.st_size;
}

std::string InputFile::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(std::min<std::uint64_t>(count, size_ - std::min(offset, size_)), '\0');
  for (std::size_t filled = 0; filled < bytes.size();) {
    const ssize_t got = TEMP_FAILURE_RETRY(
        pread(file_.get(), &bytes[filled], bytes.size() - filled, offset + filled));
    if (got < 0) throw cannot_read(path_, errno);
    if (got == 0) bytes.resize(filled);
    filled += got;
  }
  return bytes;
}

std::string read_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw cannot_read(path, errno);
  std::string bytes;
  std::array<char, 65536> block;
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), block.data(), block.size()));
    if (count < 0) throw cannot_read(path, errno);
    if (count == 0) return bytes;
    bytes.append(block.data(), count);
  }
}

Mapping map_file(const std::string& path) {
  const InputFile file(path);
  if (file.size() == 0) return {};
  Mapping mapping(file.descriptor(), file.size(), PROT_READ, MAP_PRIVATE);
  if (!mapping) throw cannot_read(path, errno);
  survive_shrinking_files();
  return mapping;
}

void write_all(int fd, std::string_view bytes, const std::string& path) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) throw Error("cannot write {}: {}", path, errno_text(errno));
    bytes.remove_prefix(count);
  }
}

}  // namespace sonde
