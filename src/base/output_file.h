#pragma once

#include <cstdio>
#include <string>

namespace sonde {

// A file that takes the place of `path` only on commit(), so that a failure leaves neither half a
// file nor a lost one. An empty path or "-" means stdout. Devices and pipes are written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::FILE* stream() const { return stream_; }

  // Throws an Error if any write to the stream has failed.
  void commit();

 private:
  std::string path_;
  std::string target_;  // `path_` with links followed
  std::string draft_;   // empty if there is none to rename or remove
  std::FILE* stream_ = stdout;
};

}  // namespace sonde
