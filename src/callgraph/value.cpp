#include "callgraph/value.h"

#include <algorithm>

namespace sonde::callgraph {
namespace {

using Kind = Value::Kind;

// Compilers merge the ends of a switch's cases, so one call can have a target for each. With more
// than this, the call is also shown as indirect.
constexpr std::size_t kMostChoices = 1024;
// MIPS reaches 32 KiB to either side of an address, so the one it keeps can lie outside the file.
constexpr std::uint64_t kReach = 0x8000;
constexpr std::uint64_t kLowestAddress = 0x100;  // the headers come first

}  // namespace

ValueJoiner::ValueJoiner(const binary::Layout& layout) {
  if (layout.sections.empty()) return;
  const std::uint64_t first = layout.sections.front().address;
  image_.address = first > kReach + kLowestAddress ? first - kReach : kLowestAddress;
  image_.size = layout.sections.back().end() + kReach - image_.address;
}

std::vector<Value> ValueJoiner::members(const Value& value) const {
  if (value.kind == Kind::kChoice) return *choices_[value.number];
  if (value.kind != Kind::kConstant && value.kind != Kind::kImport) return {};
  return {Value::of(value.kind, value.number)};
}

// Other constants are not worth a choice: a counter would make a new one on each round of a loop.
bool ValueJoiner::holds_addresses(const Value& value) const {
  return value.kind == Kind::kImport || value.kind == Kind::kChoice ||
         (value.kind == Kind::kConstant && image_.contains(value.number));
}

Value ValueJoiner::join(const Value& a, const Value& b) {
  if (a.stale != b.stale) return a.stale ? b : a;
  Value joined = a;
  joined.open = a.open || b.open;
  if (a.kind == b.kind && a.number == b.number) return joined;
  if (a.stale || (!holds_addresses(a) && !holds_addresses(b))) return {.stale = a.stale};
  if (holds_addresses(a) && holds_addresses(b)) {
    std::vector<Value> all;
    std::ranges::set_union(members(a), members(b), std::back_inserter(all));
    if (all.size() <= kMostChoices) return choice_of(std::move(all), joined.open);
  }
  joined = holds_addresses(a) ? a : b;
  joined.open = true;
  return joined;
}

Value ValueJoiner::choice_of(std::vector<Value> members, bool open) {
  const auto [row, is_new] = choice_numbers_.try_emplace(std::move(members), choices_.size());
  if (is_new) choices_.push_back(&row->first);
  return {.kind = Kind::kChoice, .open = open, .number = row->second};
}

}  // namespace sonde::callgraph
