#include "compat/display/filter/expression.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <span>

#include "base/error.h"
#include "base/words.h"

namespace sonde::compat::display {
namespace {

using enum Operator;

// Parsing and evaluation are recursive.
constexpr std::size_t kDeepestNesting = 200;
constexpr std::size_t kTallestTree = 2000;

struct Sign {
  std::string_view text;
  Operator op;
};
constexpr std::array<Sign, 5> kLogical = {
    {{"&&", kAnd}, {"||", kOr}, {"&", kBitAnd}, {"|", kBitOr}, {"^", kBitXor}}};
constexpr std::array<Sign, 6> kComparisons = {{{"==", kEqual},
                                               {"!=", kUnequal},
                                               {"<=", kLessOrEqual},
                                               {">=", kGreaterOrEqual},
                                               {"<", kLess},
                                               {">", kGreater}}};
constexpr std::array<Sign, 7> kArithmetic = {{{"<<", kShiftLeft},
                                              {">>", kShiftRight},
                                              {"+", kAdd},
                                              {"-", kSubtract},
                                              {"*", kMultiply},
                                              {"/", kDivide},
                                              {"%", kRemainder}}};
constexpr std::array<Sign, 3> kUnary = {{{"!", kNot}, {"~", kBitNot}, {"-", kNegate}}};

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) || letter == '_'; }

// Each method reads one level of precedence, and returns the node that it made.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) { advance(0); }

  Expression parse() && {
    membership();
    if (!rest_.empty()) throw fault("expected an operator or the end");
    return std::move(expression_);
  }

 private:
  std::size_t membership() {
    const std::size_t left = list();
    Operator op = kAllIn;
    if (take_word("some")) {
      op = kSomeIn;
    } else if (take_word("ordered")) {
      op = kOrderedIn;
    }
    if (take_word("in")) return add({op, {left, list()}});
    if (op != kAllIn) throw fault("expected IN");
    return left;
  }

  std::size_t list() {
    std::vector<std::size_t> items = {choice()};
    while (take(",")) items.push_back(choice());
    return items.size() == 1 ? items.front() : add({kList, std::move(items)});
  }

  std::size_t choice() {
    const std::size_t condition = chain(kLogical, &Parser::comparison);
    if (!take("?")) return condition;
    const std::size_t chosen = nested(&Parser::membership);
    expect(":");
    return add({kChoice, {condition, chosen, nested(&Parser::choice)}});
  }

  std::size_t comparison() {
    const std::size_t left = chain(kArithmetic, &Parser::unary);
    const std::optional<Operator> op = take_any(kComparisons);
    if (!op) return left;
    const std::size_t right = chain(kArithmetic, &Parser::unary);
    if (take_any(kComparisons)) throw fault("comparisons in a row need parentheses");
    return add({*op, {left, right}});
  }

  std::size_t unary() {
    const std::optional<Operator> op = take_any(kUnary);
    return op ? add({*op, {nested(&Parser::unary)}}) : term();
  }

  std::size_t term() {
    if (take("(")) {
      const std::size_t inner = nested(&Parser::membership);
      expect(")");
      return inner;
    }
    if (next_word().empty()) throw fault("expected a value");
    if (std::isdigit(static_cast<unsigned char>(rest_.front()))) return add({.number = number()});
    if (take_word("true")) return add({.number = 1});
    if (take_word("false")) return add({.number = 0});
    if (take_word("fname")) return add({.op = kFunctionsNamed, .pattern = pattern()});
    if (take_word("fileiovfd")) return add({.op = kFilesNamed, .pattern = pattern()});
    if (!take_word("has_prop")) return add({.op = kProperty, .property = property()});
    expect("(");
    const Property asked = property();
    expect(")");
    return add({.op = kHasProperty, .property = asked});
  }

  std::uint64_t number() {
    const std::string word = lower_case(next_word());
    const bool is_hex = word.starts_with("0x");
    const int base = is_hex ? 16 : word.starts_with('0') ? 8 : 10;
    const auto value = whole_number<std::uint64_t>(is_hex ? word.substr(2) : word, base);
    if (!value) throw fault("expected an integer of 64 bits");
    advance(word.size());
    return *value;
  }

  Property property() {
    for (const PropertyName& known : property_names()) {
      if (take_word(lower_case(known.name))) return known.property;
    }
    throw Error(
        "the filter '{}' has the unknown or unsupported name '{}'; 'describe' lists them all",
        text_, next_word());
  }

  std::string pattern() {
    expect("(");
    const std::size_t end = rest_.starts_with('"') ? rest_.find('"', 1) : rest_.npos;
    if (end == rest_.npos) throw fault("expected a pattern in double quotes");
    std::string text(rest_.substr(1, end - 1));
    advance(end + 1);
    expect(")");
    return text;
  }

  std::size_t chain(std::span<const Sign> signs, std::size_t (Parser::*operand)()) {
    std::size_t left = (this->*operand)();
    while (const std::optional<Operator> op = take_any(signs)) {
      left = add({*op, {left, (this->*operand)()}});
    }
    return left;
  }

  std::size_t nested(std::size_t (Parser::*level)()) {
    if (++nesting_ > kDeepestNesting) {
      throw Error("a filter may nest {} levels deep at most", kDeepestNesting);
    }
    const std::size_t node = (this->*level)();
    --nesting_;
    return node;
  }

  std::size_t add(Expression::Node node) {
    std::size_t height = 0;
    for (const std::size_t operand : node.operands)
      height = std::max(height, heights_[operand] + 1);
    if (height > kTallestTree) {
      throw Error("a filter may have {} operators in a row at most; use IN and a list",
                  kTallestTree);
    }
    heights_.push_back(height);
    expression_.nodes.push_back(std::move(node));
    return expression_.nodes.size() - 1;
  }

  void advance(std::size_t count) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n", count), rest_.size()));
  }

  std::string_view next_word() const {
    return {rest_.begin(), std::ranges::find_if_not(rest_, is_word_letter)};
  }

  bool take_word(std::string_view word) {
    if (next_word().size() != word.size() || lower_case(next_word()) != word) return false;
    advance(word.size());
    return true;
  }

  bool take(std::string_view sign) {
    if (!rest_.starts_with(sign)) return false;
    advance(sign.size());
    return true;
  }

  std::optional<Operator> take_any(std::span<const Sign> signs) {
    for (const Sign& sign : signs) {
      if (take(sign.text)) return sign.op;
    }
    return std::nullopt;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) throw fault(fmt::format("expected '{}'", sign));
  }

  Error fault(std::string_view cause) const {
    return Error("cannot read the filter '{}': {} at {}", text_, cause,
                 rest_.empty() ? "its end" : fmt::format("'{}'", rest_));
  }

  std::string_view text_;
  std::string_view rest_;  // never starts with white space
  std::size_t nesting_ = 0;
  Expression expression_;
  std::vector<std::size_t> heights_;  // of each node
};

}  // namespace

bool Expression::needs_each_call() const {
  using enum Property;
  constexpr std::array kOfSums = {kThread, kPid,  kExperiment, kGroup, kComparableExperiment,
                                  kLeaf,   kStack};
  return std::ranges::any_of(nodes, [&](const Node& node) {
    return node.op == kProperty && std::ranges::count(kOfSums, node.property) == 0;
  });
}

Expression parse_expression(std::string_view text) { return Parser(text).parse(); }

}  // namespace sonde::compat::display
