#pragma once

#include <string>
#include <string_view>

namespace sonde::binary {

struct Names {
  std::string name;       // qualified, without parameters: `ns::Shape::area`
  std::string signature;  // `ns::Shape::area(int) const`; equal to `name` outside C++
};

// Reads C++ and Rust symbols; any other is its own name. A suffix such as `.part.0` or `@plt` is
// kept. Return types, ABI tags and Rust's hashes are left out.
Names demangle(std::string_view symbol);

// As c++filt would: with return types and ABI tags, and `f(int) [clone .part.0]`.
std::string demangle_in_full(std::string_view symbol);

bool is_mangled(std::string_view symbol);

// The symbol of the function that the compiler split or copied to make this one: `f` for
// `f.part.0.isra.0`. It is `symbol` itself for any other.
std::string_view without_clone_suffixes(std::string_view symbol);

// Likewise, but only for the rarely run half of a body: `f.part.0` for `f.part.0.cold`.
std::string_view without_cold_suffix(std::string_view symbol);

}  // namespace sonde::binary
