#pragma once

// Finding things by the names that users type, and shortening names that are too long to read.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace sonde::query {

// Whether `pattern` is the name itself, or a shell pattern (`*`, `?`, `[...]`) that matches it.
bool matches(const std::string& pattern, const std::string& name);
// By name, signature or symbol. The name may leave out template arguments and leading scopes.
bool matches(const std::string& pattern, const model::Function& function);
// By path or file name. The file name may leave out its ending: `libc` matches `libc.so.6`.
bool matches(const std::string& pattern, const model::Module& module);

// The functions that match a pattern.
class FunctionSet {
 public:
  explicit FunctionSet(const model::Profile& profile) : members_(profile.functions.size()) {}

  // Returns whether the pattern matched any function.
  bool add(const model::Profile& profile, const std::string& pattern);
  void add(model::FunctionId id) { members_[id.index()] = true; }
  bool holds(model::FunctionId id) const { return members_[id.index()]; }
  bool empty() const { return std::ranges::count(members_, true) == 0; }

 private:
  std::vector<bool> members_;
};

// Throws an Error, which suggests similar names, if the pattern matches nothing.
FunctionSet find_functions(const model::Profile& profile, const std::string& pattern);
// ". Did you mean ...?", or a sentence on patterns if no name is similar.
std::string suggest_functions(const model::Profile& profile, const std::string& pattern);

// Each function's name, or its signature where a module has several functions of that name.
Table<std::string_view, model::FunctionId> distinct_names(const model::Profile& profile);
// The same with the script's name, where several scripts have one such as `<module>`.
Table<std::string, model::FunctionId> names_without_module_column(const model::Profile& profile);

// A file name up to its first dot, which stays the same from one version of a library to the next.
std::string module_stem(const model::Module& module);

std::string without_template_arguments(std::string_view name);

// Fits a printable name in `width` columns: by leaving out template arguments, the deepest first,
// and then its middle.
std::string shorten_name(std::string_view name, std::size_t width);

}  // namespace sonde::query
