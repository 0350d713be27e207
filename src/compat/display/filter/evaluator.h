#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compat/display/filter/expression.h"

namespace sonde::compat::display {

// What an expression is evaluated for.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual bool has(Property property) const = 0;
  // Only for a property that it has.
  virtual std::uint64_t value(Property property) const = 0;
  // Its functions, the outermost first.
  virtual std::vector<std::uint64_t> stack() const = 0;
  // A small number, which two subjects share only if their stacks are the same.
  virtual std::size_t stack_number() const = 0;
};

// Values are unsigned, and a division by zero gives zero. An expression that needs a property which
// the subject lacks has no value, unless the other side of && or || decides it.
class Evaluator {
 public:
  using Values = std::vector<std::uint64_t>;
  // Gives the functions or files that a node's pattern names, in rising order.
  using Lookup = std::function<Values(const Expression::Node&)>;

  Evaluator(Expression expression, const Lookup& lookup);

  std::optional<std::uint64_t> evaluate(const Subject& subject);
  // A filter keeps the subjects that it says nothing about.
  bool keeps(const Subject& subject) { return evaluate(subject) != 0U; }

 private:
  using Value = std::optional<std::uint64_t>;

  struct Known {
    bool only_of_stack = false;  // no other property of the subject matters
    Values named;
    std::vector<std::optional<bool>> by_stack;  // the answers of IN, which has to walk a stack
  };

  Value value_of(std::size_t node, const Subject& subject);
  Value logic(const Expression::Node& node, const Subject& subject);
  Value membership(std::size_t node, const Subject& subject);
  std::optional<bool> is_member(const Expression::Node& node, const Subject& subject);
  bool append_values(std::size_t node, const Subject& subject, Values& values);

  Expression expression_;
  std::vector<Known> known_;  // for each node
};

}  // namespace sonde::compat::display
