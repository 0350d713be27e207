#pragma once

// gprofng's commands, but for `display text`. Each returns the exit status, or throws an Error.

#include <string>
#include <vector>

namespace sonde::compat::gprofng {

using Arguments = std::vector<std::string>;

int run_collect_app(const Arguments& arguments);
int run_display_src(const Arguments& arguments);
int run_display_gmon(const Arguments& arguments);
int run_archive(const Arguments& arguments);

// `run_html` is `sonde html`.
int run_display_html(const Arguments& arguments, int (*run_html)(const Arguments&));

}  // namespace sonde::compat::gprofng
