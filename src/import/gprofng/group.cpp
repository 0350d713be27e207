#include "import/gprofng/group.h"

#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "base/words.h"
#include "import/lines.h"

namespace sonde::import::gprofng {

bool is_group(std::string_view start) {
  constexpr std::string_view kHeading = "#analyzer experiment group";
  const std::string_view first = trim(without_byte_order_mark(start)).substr(0, kHeading.size());
  return lower_case(first) == kHeading;
}

std::vector<std::string> group_members(std::string_view text, const std::string& path) {
  const std::string folder = path.substr(0, path.size() - base_name(path).size());
  std::vector<std::string> members;
  Lines lines(text);
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    // gprofng starts from the current folder. A group that was moved with its members works too.
    std::string member(line);
    if (access(member.c_str(), F_OK) != 0 && !member.starts_with('/')) member.insert(0, folder);
    if (access(member.c_str(), F_OK) != 0) {
      throw Error("{}, line {}: there is no experiment {}; correct the path or remove the line",
                  path, lines.number(), line);
    }
    members.push_back(std::move(member));
  }
  if (members.empty()) throw Error("the group {} lists no experiment; add one path a line", path);
  return members;
}

}  // namespace sonde::import::gprofng
