#include "base/output_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "base/shrunk_files.h"

namespace sonde {
namespace {

Error cannot_write(const std::string& path) {
  return Error("cannot write {}: {}", path, errno_text(errno));
}

std::string follow_links(const std::string& path) {
  std::array<char, PATH_MAX> resolved;
  return realpath(path.c_str(), resolved.data()) ? resolved.data() : path;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_.empty() || path_ == "-" || path_ == "/dev/stdout") {
    path_ = "the output";
    return;
  }
  struct stat status{};
  const bool exists = stat(path_.c_str(), &status) == 0;
  if (exists && access(path_.c_str(), W_OK) != 0) throw cannot_write(path_);
  if (exists && !S_ISREG(status.st_mode)) {
    stream_ = std::fopen(path_.c_str(), "we");
  } else {
    target_ = follow_links(path_);
    draft_ = fmt::format("{}.{}.part", target_, getpid());
    stream_ = std::fopen(draft_.c_str(), "wxe");
    if (stream_ && exists) fchmod(fileno(stream_), status.st_mode & ACCESSPERMS);
  }
  if (!stream_) throw cannot_write(path_);
}

OutputFile::~OutputFile() {
  if (stream_ != stdout) std::fclose(stream_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::commit() {
  refuse_shrunk_files();
  if (std::fflush(stream_) != 0 || std::ferror(stream_)) throw cannot_write(path_);
  if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0) {
    throw cannot_write(path_);
  }
  draft_.clear();
}

}  // namespace sonde
