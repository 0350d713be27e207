#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace sonde {

// An index into one kind of table. The default value names no row.
template <typename Row>
class Id {
 public:
  constexpr Id() = default;
  constexpr explicit Id(std::size_t index) : index_(static_cast<std::uint32_t>(index)) {}

  constexpr std::uint32_t index() const { return index_; }
  constexpr explicit operator bool() const { return index_ != kNone; }
  constexpr auto operator<=>(const Id&) const = default;

 private:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t index_ = kNone;
};

// The ids of a table's rows, for a range-based loop.
template <typename Key>
class IdRange {
 public:
  struct Iterator {
    std::size_t index;
    Key operator*() const { return Key(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };

  explicit IdRange(std::size_t size) : size_(size) {}
  Iterator begin() const { return {0}; }
  Iterator end() const { return {size_}; }

 private:
  std::size_t size_;
};

// A vector that takes only its own kind of index. `Key` differs from Id<Row> in a side table,
// such as a total for each function.
template <typename Row, typename Key = Id<Row>>
class Table {
 public:
  Table() = default;
  explicit Table(std::size_t size, const Row& fill = Row()) : rows_(size, fill) {}

  Key add(Row row) {
    rows_.push_back(std::move(row));
    return Key(rows_.size() - 1);
  }
  void resize(std::size_t size) { rows_.resize(size); }

  Row& operator[](Key id) { return rows_[id.index()]; }
  const Row& operator[](Key id) const { return rows_[id.index()]; }
  bool holds(Key id) const { return id.index() < rows_.size(); }
  std::size_t size() const { return rows_.size(); }
  bool empty() const { return rows_.empty(); }

  IdRange<Key> ids() const { return IdRange<Key>(rows_.size()); }
  auto begin() { return rows_.begin(); }
  auto end() { return rows_.end(); }
  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }

 private:
  std::vector<Row> rows_;
};

}  // namespace sonde

template <typename Row>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): a specialisation for our own type
struct std::hash<sonde::Id<Row>> {
  std::size_t operator()(sonde::Id<Row> id) const noexcept { return id.index(); }
};
