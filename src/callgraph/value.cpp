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

bool ValueJoiner::is_address(const Value& member) const {
  return member.kind == Kind::kImport || image_.contains(member.number);
}

Value ValueJoiner::join(const Value& a, const Value& b) {
  if (a.stale != b.stale) return a.stale ? b : a;
  Value joined = a;
  if (a.kind == b.kind && a.number == b.number) {
    joined.open = a.open || b.open;
    return joined;
  }
  const std::vector<Value> from_a = members(a);
  const std::vector<Value> from_b = members(b);
  std::vector<Value> all;
  std::ranges::set_union(from_a, from_b, std::back_inserter(all));
  // Counters would otherwise make a new choice on each round of a loop.
  const bool dropped = std::erase_if(all, [&](const Value& one) { return !is_address(one); }) > 0;
  if (all.size() > kMostChoices) {
    joined.open = true;
    return joined;
  }
  joined =
      choice_of(std::move(all), a.open || b.open || from_a.empty() || from_b.empty() || dropped);
  joined.stale = a.stale;
  return joined;
}

Value ValueJoiner::choice_of(std::vector<Value> members, bool open) {
  if (members.empty()) return {};
  Value value = members.front();
  if (members.size() > 1) {
    const auto [row, is_new] = choice_numbers_.try_emplace(std::move(members), choices_.size());
    if (is_new) choices_.push_back(&row->first);
    value = Value::of(Kind::kChoice, row->second);
  }
  value.open = open;
  return value;
}

}  // namespace sonde::callgraph
