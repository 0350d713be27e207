#include "cli/options.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/words.h"

namespace sonde::cli {
namespace {

std::string long_name(const std::string& names) { return names.substr(names.rfind(',') + 1); }

template <typename Number>
Number parse_number(const std::string& names, const std::string& text, Number low, Number high) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || !(low <= number && number <= high)) {
    throw UsageError("{} takes a {}number from {} to {}, not '{}'", long_name(names),
                     std::is_integral_v<Number> ? "whole " : "", low, high, text);
  }
  return number;
}

}  // namespace

Options::Options(const std::string& command, const Help& help)
    : app_(std::make_unique<CLI::App>("", command)),
      page_{.usage = help.usage,
            .description = help.description,
            .tables = {{"Options", {{"-h,--help", "Show this help"}}}},
            .examples = help.examples} {
  // Operands are taken as extras, since CLI11 would split a positional such as "[1,2]".
  app_->allow_extras();
}

Options::~Options() = default;

void Options::heading(const std::string& title) {
  table_ = std::ranges::find(page_.tables, title, &HelpTable::heading) - page_.tables.begin();
  if (table_ == page_.tables.size()) page_.tables.push_back({title});
}

void Options::add(const std::string& names, const std::string& placeholder, const std::string& help,
                  const std::function<void(const std::string&)>& take) {
  const auto take_each = [take](const CLI::results_t& values) {
    for (const std::string& value : values) take(value);
    return true;
  };
  app_->add_option(names, take_each)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  page_.tables[table_].rows.push_back({names + ' ' + placeholder, help});
}

void Options::flag(const std::string& names, bool& target, const std::string& help) {
  app_->add_flag(names, target);
  page_.tables[table_].rows.push_back({names, help});
}

void Options::text(const std::string& names, const std::string& placeholder, std::string& target,
                   const std::string& help) {
  add(names, placeholder, help, [&target](const std::string& value) { target = value; });
}

void Options::texts(const std::string& names, const std::string& placeholder,
                    std::vector<std::string>& target, const std::string& help) {
  add(names, placeholder, help, [&target](const std::string& value) { target.push_back(value); });
}

void Options::choice(const std::string& names, const std::string& placeholder,
                     const std::vector<std::string>& choices, std::string& target,
                     const std::string& help) {
  const std::string list = fmt::format("{}", fmt::join(choices, ", "));
  const std::string preset = target.empty() ? "" : fmt::format(" (default: {})", target);
  add(names, placeholder, fmt::format("{}: {}{}", help, list, preset),
      [=, &target](const std::string& value) {
        for (const std::string& choice : choices) {
          if (!equal_in_any_case(choice, value)) continue;
          target = choice;
          return;
        }
        throw UsageError("{} takes one of {}, not '{}'", long_name(names), list, value);
      });
  suggest(choices);
}

void Options::integer(const std::string& names, const std::string& placeholder, std::int64_t low,
                      std::int64_t high, std::optional<std::int64_t>& target,
                      const std::string& help) {
  add(names, placeholder, help,
      [=, &target](const std::string& value) { target = parse_number(names, value, low, high); });
}

void Options::integers(const std::string& names, const std::string& placeholder, std::int64_t low,
                       std::int64_t high, std::vector<std::int64_t>& target,
                       const std::string& help) {
  add(names, placeholder, help, [=, &target](const std::string& value) {
    target.push_back(parse_number(names, value, low, high));
  });
}

void Options::number(const std::string& names, const std::string& placeholder, double low,
                     double high, std::optional<double>& target, const std::string& help) {
  add(names, placeholder, help,
      [=, &target](const std::string& value) { target = parse_number(names, value, low, high); });
}

void Options::stop_at_first_operand() { app_->prefix_command(); }

std::optional<Arguments> Options::parse(const Arguments& arguments) {
  try {
    app_->parse(Arguments(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    print_help(page_);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}", error.what());
  }
  Arguments operands;
  bool options_ended = false;
  for (const std::string& word : app_->remaining()) {
    if (!options_ended && word == "--") {
      options_ended = true;
    } else if (!options_ended && word.size() > 1 && word[0] == '-') {
      throw UsageError("unknown option {}", word);
    } else {
      operands.push_back(word);
      options_ended |= app_->get_prefix_command();
    }
  }
  return operands;
}

}  // namespace sonde::cli
