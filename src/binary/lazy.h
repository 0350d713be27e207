#pragma once

#include <mutex>
#include <optional>

namespace sonde::binary {

// A value that the first thread to need it makes.
template <typename Value>
class Lazy {
 public:
  template <typename Make>
  Value& get(Make make) const {
    std::call_once(made_, [&] { value_.emplace(make()); });
    return *value_;
  }

 private:
  mutable std::once_flag made_;
  mutable std::optional<Value> value_;
};

}  // namespace sonde::binary
