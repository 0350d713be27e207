#include "record/destination.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"

namespace sonde::record {
namespace {

// One past the highest, so that the numbers tell the order even after some were deleted.
unsigned long next_number(const NumberedName& numbered) {
  const std::string stem(base_name(numbered.stem));
  const std::string path = numbered.stem.substr(0, numbered.stem.size() - stem.size()) + '.';
  unsigned highest = 0;
  if (DIR* folder = opendir(path.c_str())) {
    while (const dirent* entry = readdir(folder)) {
      std::string_view name = entry->d_name;
      if (!name.starts_with(stem + '.')) continue;
      name.remove_prefix(stem.size() + 1);
      if (!name.ends_with(numbered.suffix)) continue;
      name.remove_suffix(numbered.suffix.size());
      highest = std::max(highest, whole_number<unsigned>(name).value_or(0));
    }
    closedir(folder);
  }
  return highest + 1UL;
}

Error cannot_write(const std::string& path, int error) {
  return Error("cannot write {}: {}; choose another file with -o", path, errno_text(error));
}

}  // namespace

Destination::Destination(const Settings& settings, const std::string& stem)
    : path_(settings.output) {
  if (path_.empty()) {
    NumberedName name = settings.numbered;
    if (name.stem.empty()) name.stem = stem;
    unsigned long number = next_number(name);
    do {
      path_ = fmt::format("{}.{}{}", name.stem, number++, name.suffix);
    } while (!create());
  } else if (!create()) {
    if (!settings.force) {
      throw Error("{} exists; give --force to replace it, or choose another file with -o", path_);
    }
    is_new_ = false;
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_) throw cannot_write(path_, errno);
  }
}

Destination::~Destination() {
  if (file_ && is_new_) unlink(path_.c_str());
}

bool Destination::create() {
  file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file_ && errno != EEXIST) throw cannot_write(path_, errno);
  return static_cast<bool>(file_);
}

Descriptor Destination::take() {
  // A device or a pipe has no length to cut.
  if (ftruncate(file_.get(), 0) != 0 && errno != EINVAL) throw cannot_write(path_, errno);
  return std::move(file_);
}

}  // namespace sonde::record
