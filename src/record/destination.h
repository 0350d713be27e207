#pragma once

#include <string>

#include "base/file.h"
#include "record/settings.h"

namespace sonde::record {

// The file that a recording will go to. It is opened before the program starts, so that a bad path
// costs no run, but nothing changes on disk for good until take() is called.
class Destination {
 public:
  // `stem` names the file if the settings do not.
  Destination(const Settings& settings, const std::string& stem);
  ~Destination();

  const std::string& path() const { return path_; }
  Descriptor take();

 private:
  // False if the file exists.
  bool create();

  std::string path_;
  Descriptor file_;
  bool is_new_ = true;
};

}  // namespace sonde::record
