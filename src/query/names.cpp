#include "query/names.h"

#include <fnmatch.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace sonde::query {
namespace {

constexpr std::string_view kEllipsis = "...";

// The length of `operator<<` or the like at the start of `text`, whose brackets pair with nothing.
std::size_t operator_length(std::string_view text) {
  if (text.starts_with("->")) return 2;
  constexpr std::string_view kKeyword = "operator";
  if (!text.starts_with(kKeyword)) return 0;
  for (const std::string_view sign : {"<=>", "<<", ">>", "->", "<", ">"}) {
    if (text.substr(kKeyword.size()).starts_with(sign)) return kKeyword.size() + sign.size();
  }
  return 0;
}

// Replaces template arguments that are nested deeper than `levels`, with their brackets.
std::string cut_templates(std::string_view name, int levels, std::string_view replacement) {
  std::string kept;
  // The first bracket of Rust's `<Type as Trait>::method` holds no argument.
  int depth = name.starts_with('<') ? -1 : 0;
  while (!name.empty()) {
    const std::string_view token = name.substr(0, std::max<std::size_t>(operator_length(name), 1));
    name.remove_prefix(token.size());
    // Python's `f.<locals>.g` and Java's `C.<init>` hold no arguments either.
    if (token == "<" && depth <= 0 && kept.ends_with('.')) {
      const std::string_view word = name.substr(0, name.find('>') + 1);
      kept.append(token).append(word);
      name.remove_prefix(word.size());
      continue;
    }
    if (token == "<" && ++depth == levels + 1) {
      if (replacement.empty() && kept.ends_with("::")) kept.resize(kept.size() - 2);  // Rust's
      kept += replacement;
    }
    if (depth <= levels) kept += token;
    if (token == ">" && depth > 0) --depth;
  }
  return kept;
}

bool matches_in_any_scope(const std::string& pattern, const std::string& name) {
  return matches(pattern, name) || name.ends_with("::" + pattern) || name.ends_with('.' + pattern);
}

}  // namespace

bool matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
}

bool matches(const std::string& pattern, const model::Function& function) {
  return matches_in_any_scope(pattern, function.name) || pattern == function.signature ||
         (!pattern.empty() && pattern == function.symbol) ||
         // Only the signature names a function's C++ module.
         (pattern.find('@') != pattern.npos && function.signature.starts_with(pattern + '(')) ||
         (pattern.find('(') != pattern.npos && matches_in_any_scope(pattern, function.signature)) ||
         (function.name.find('<') != function.name.npos &&
          matches_in_any_scope(pattern, cut_templates(function.name, 0, "")));
}

bool matches(const std::string& pattern, const model::Module& module) {
  return matches(pattern, module.name()) || module.name().starts_with(pattern + ".") ||
         (pattern.find('/') != pattern.npos && matches(pattern, module.path));
}

bool FunctionSet::add(const model::Profile& profile, const std::string& pattern) {
  bool found = false;
  for (const model::FunctionId id : profile.functions.ids()) {
    if (!matches(pattern, profile.functions[id])) continue;
    add(id);
    found = true;
  }
  return found;
}

FunctionSet find_functions(const model::Profile& profile, const std::string& pattern) {
  FunctionSet functions(profile);
  if (!functions.add(profile, pattern)) {
    throw Error("no function in the profile matches '{}'{}", pattern,
                suggest_functions(profile, pattern));
  }
  return functions;
}

std::string suggest_functions(const model::Profile& profile, const std::string& pattern) {
  constexpr std::size_t kMostSuggestions = 5;
  constexpr std::size_t kWidth = 60;
  std::set<std::string> similar;
  for (const model::Function& function : profile.functions) {
    const std::string name = cut_templates(function.name, 0, "");
    if (similar.size() < kMostSuggestions && strcasestr(name.c_str(), pattern.c_str())) {
      similar.insert(shorten_name(printable(name), kWidth));
    }
  }
  if (similar.empty()) return ". Give a name as 'sonde report' lists it, or a pattern with * in it";
  return fmt::format(". Did you mean {}?", join({similar.begin(), similar.end()}, ", "));
}

Table<std::string_view, model::FunctionId> distinct_names(const model::Profile& profile) {
  std::map<std::pair<model::ModuleId, std::string_view>, int> uses;
  for (const model::Function& function : profile.functions) {
    ++uses[{function.module, function.name}];
  }
  Table<std::string_view, model::FunctionId> names;
  for (const model::Function& function : profile.functions) {
    names.add(uses[{function.module, function.name}] > 1 ? function.signature : function.name);
  }
  return names;
}

Table<std::string, model::FunctionId> names_without_module_column(const model::Profile& profile) {
  const Table<std::string_view, model::FunctionId> distinct = distinct_names(profile);
  std::map<std::string_view, int> uses;
  for (const std::string_view name : distinct) ++uses[name];
  Table<std::string, model::FunctionId> names;
  for (const model::FunctionId id : profile.functions.ids()) {
    const model::Module& module = profile.modules[profile.functions[id].module];
    const bool is_vague = module.kind == model::ModuleKind::kScript && uses[distinct[id]] > 1;
    names.add(is_vague ? fmt::format("{} ({})", distinct[id], module.name())
                       : std::string(distinct[id]));
  }
  return names;
}

std::string module_stem(const model::Module& module) {
  const std::string name = module.name();
  return name.substr(0, name.find('.'));
}

std::string without_template_arguments(std::string_view name) { return cut_templates(name, 0, ""); }

std::string shorten_name(std::string_view name, std::size_t width) {
  constexpr int kMostLevels = 3;
  std::string text(name);
  for (int levels = kMostLevels; levels >= 0 && display_width(text) > width; --levels) {
    text = cut_templates(name, levels, "<...>");
  }
  if (display_width(text) <= width) return text;
  if (width <= kEllipsis.size()) return std::string(end_within(text, width));
  // The end holds the function's own name, so it gets most of the room.
  const std::size_t room = width - kEllipsis.size();
  return fmt::format("{}{}{}", start_within(text, room / 3), kEllipsis,
                     end_within(text, room - room / 3));
}

}  // namespace sonde::query
