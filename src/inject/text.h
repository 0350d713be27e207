#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// This folder gets the collector into a program. The recorder uses it for the command, and the
// collector for all that follow, perhaps between vfork and exec: it allocates nothing.
namespace sonde::inject {

// Builds a C string in memory that the caller owns.
class Text {
 public:
  Text(char* memory, std::size_t capacity) : memory_(memory), capacity_(capacity) {
    memory_[0] = 0;
  }

  Text& operator<<(char letter) {
    if (size_ + 1 < capacity_) {
      memory_[size_] = letter;
      memory_[size_ + 1] = 0;
    }
    ++size_;
    return *this;
  }
  Text& operator<<(std::string_view text) {
    for (const char letter : text) *this << letter;
    return *this;
  }
  Text& number(std::uint64_t value) {
    if (value >= 10) number(value / 10);
    return *this << static_cast<char>('0' + value % 10);
  }

  bool fits() const { return size_ < capacity_; }
  char* c_str() const { return memory_; }
  std::string_view view() const { return {memory_, fits() ? size_ : capacity_ - 1}; }

 private:
  char* memory_;
  std::size_t capacity_;
  std::size_t size_ = 0;
};

// Returns the text before the first of the separators, and removes both from `text`.
constexpr std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::size_t end = text.find_first_of(separators);
  const bool is_last = end == std::string_view::npos;
  const std::string_view part(text.data(), is_last ? text.size() : end);
  text.remove_prefix(is_last ? text.size() : end + 1);
  return part;
}

constexpr char to_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

constexpr std::string_view base_name(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

}  // namespace sonde::inject
