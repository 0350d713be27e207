#pragma once

// The signs by which code is known to come from a system, a toolchain or a package.

#include <string>
#include <string_view>
#include <vector>

#include "model/profile.h"

namespace sonde::query {

// For a source or a binary: in the system's folders, or in one that a tool fills with packages.
bool is_system_path(const std::string& path);
bool is_package_path(const std::string& path);
// The sources of what GCC and MinGW link into a program.
bool is_toolchain_source(std::string_view path);
// For a binary or a script: of Python, the JVM or Node, or of their standard libraries.
bool is_runtime_path(const std::string& path);

// The C library and its kin, wherever they lie.
bool is_runtime_library(const model::Module& module);
// False if all its programs are linked statically.
bool loads_libc(const model::Profile& profile);
// A program such as python or java, which runs the user's code but is none of it.
bool is_interpreter(const model::Module& module);
// One such as env, which a script starts through.
bool is_launcher(const model::Module& module);

// Whether the standard library has written it for a class, as `dataclasses` does.
bool is_generated_method(const model::Profile& profile, const model::Function& function);

// For a function without a source file. Languages reserve these names for their own libraries.
bool has_library_name(const model::Function& function);

// For generated code: what the runtimes of Java and JavaScript generate for themselves.
bool has_stub_name(const model::Function& function);

// The crates in the name of a Rust function: two for `<a::Type as b::Trait>::f`. Empty for a
// function of another language.
std::vector<std::string_view> crates_of(const model::Function& function);
bool is_standard_crate(std::string_view crate);

}  // namespace sonde::query
