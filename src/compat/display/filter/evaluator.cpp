#include "compat/display/filter/evaluator.h"

#include <algorithm>
#include <limits>

namespace sonde::compat::display {
namespace {

using enum Operator;

// What a pattern stands for if it names nothing: no function or file has this number.
constexpr std::uint64_t kNothing = std::numeric_limits<std::uint64_t>::max();

bool is_pattern(const Expression::Node& node) {
  return node.op == kFunctionsNamed || node.op == kFilesNamed;
}

std::uint64_t calculate(Operator op, std::uint64_t left, std::uint64_t right) {
  constexpr unsigned kBits = 64;
  switch (op) {
    case kBitAnd:
      return left & right;
    case kBitOr:
      return left | right;
    case kBitXor:
      return left ^ right;
    case kEqual:
      return left == right;
    case kUnequal:
      return left != right;
    case kLess:
      return left < right;
    case kLessOrEqual:
      return left <= right;
    case kGreater:
      return left > right;
    case kGreaterOrEqual:
      return left >= right;
    case kShiftLeft:
      return left << (right % kBits);
    case kShiftRight:
      return left >> (right % kBits);
    case kAdd:
      return left + right;
    case kSubtract:
      return left - right;
    case kMultiply:
      return left * right;
    case kDivide:
      return right == 0 ? 0 : left / right;
    case kRemainder:
      return right == 0 ? 0 : left % right;
    case kNot:
      return left == 0;
    case kBitNot:
      return ~left;
    default:
      return -left;
  }
}

}  // namespace

Evaluator::Evaluator(Expression expression, const Lookup& lookup)
    : expression_(std::move(expression)) {
  for (const Expression::Node& node : expression_.nodes) {
    Known known;
    if (node.op == kProperty || node.op == kHasProperty) {
      known.only_of_stack = node.property == Property::kStack || node.property == Property::kLeaf;
    } else {
      known.only_of_stack = std::ranges::all_of(
          node.operands, [&](std::size_t operand) { return known_[operand].only_of_stack; });
    }
    if (is_pattern(node)) known.named = lookup(node);
    if (is_pattern(node) && known.named.empty()) known.named = {kNothing};
    known_.push_back(std::move(known));
  }
}

std::optional<std::uint64_t> Evaluator::evaluate(const Subject& subject) {
  return value_of(expression_.nodes.size() - 1, subject);
}

// Where one value is needed, a list stands for its last.
Evaluator::Value Evaluator::value_of(std::size_t index, const Subject& subject) {
  const Expression::Node& node = expression_.nodes[index];
  switch (node.op) {
    case kNumber:
      return node.number;
    case kProperty:
      return subject.has(node.property) ? subject.value(node.property) : Value();
    case kHasProperty:
      return subject.has(node.property);
    case kFunctionsNamed:
    case kFilesNamed:
      return known_[index].named.back();
    case kList:
      return value_of(node.operands.back(), subject);
    case kAllIn:
    case kSomeIn:
    case kOrderedIn:
      return membership(index, subject);
    case kAnd:
    case kOr:
      return logic(node, subject);
    default:
      break;
  }
  const Value left = value_of(node.operands.front(), subject);
  if (!left) return left;
  if (node.op == kChoice) return value_of(node.operands[*left != 0 ? 1 : 2], subject);
  const Value right = node.operands.size() > 1 ? value_of(node.operands.back(), subject) : left;
  return right ? calculate(node.op, *left, *right) : right;
}

Evaluator::Value Evaluator::logic(const Expression::Node& node, const Subject& subject) {
  const bool decisive = node.op == kOr;
  Value undecided = !decisive;
  for (const std::size_t operand : node.operands) {
    const Value value = value_of(operand, subject);
    if (value && (*value != 0) == decisive) return decisive;
    if (!value) undecided.reset();
  }
  return undecided;
}

Evaluator::Value Evaluator::membership(std::size_t index, const Subject& subject) {
  const Expression::Node& node = expression_.nodes[index];
  if (!known_[index].only_of_stack) return is_member(node, subject);
  std::vector<std::optional<bool>>& answers = known_[index].by_stack;
  const std::size_t stack = subject.stack_number();
  if (stack >= answers.size()) answers.resize(stack + 1);
  if (!answers[stack].has_value()) answers[stack] = is_member(node, subject);
  return answers[stack];
}

std::optional<bool> Evaluator::is_member(const Expression::Node& node, const Subject& subject) {
  // A pattern may name thousands of functions, so its list is neither copied nor scanned.
  const auto values_of = [&](std::size_t operand, Values& room) -> const Values* {
    if (is_pattern(expression_.nodes[operand])) return &known_[operand].named;
    return append_values(operand, subject, room) ? &room : nullptr;
  };
  Values left_room;
  Values right_room;
  const Values* left = values_of(node.operands.front(), left_room);
  const Values* right = values_of(node.operands.back(), right_room);
  if (!left || !right) return std::nullopt;
  if (node.op == kOrderedIn) return !std::ranges::search(*right, *left).empty();

  if (node.op == kSomeIn && left != &left_room) std::swap(left, right);
  const bool is_sorted = right != &left_room && right != &right_room;
  const auto is_right = [&](std::uint64_t value) {
    return is_sorted ? std::ranges::binary_search(*right, value)
                     : std::ranges::find(*right, value) != right->end();
  };
  return node.op == kSomeIn ? std::ranges::any_of(*left, is_right)
                            : std::ranges::all_of(*left, is_right);
}

// Returns whether the node has a value.
bool Evaluator::append_values(std::size_t index, const Subject& subject, Values& values) {
  const Expression::Node& node = expression_.nodes[index];
  if (node.op == kList) {
    return std::ranges::all_of(
        node.operands, [&](std::size_t item) { return append_values(item, subject, values); });
  }
  if (node.op == kChoice) {
    const Value condition = value_of(node.operands.front(), subject);
    return condition && append_values(node.operands[*condition != 0 ? 1 : 2], subject, values);
  }
  if (is_pattern(node) || (node.op == kProperty && node.property == Property::kStack)) {
    const Values more = is_pattern(node) ? known_[index].named : subject.stack();
    values.insert(values.end(), more.begin(), more.end());
    return true;
  }
  const Value value = value_of(index, subject);
  if (value) values.push_back(*value);
  return value.has_value();
}

}  // namespace sonde::compat::display
