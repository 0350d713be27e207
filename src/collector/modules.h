#pragma once

// Gives every module a number that is never reused for other code. Nothing here takes a lock or
// hooks the loader: a library that can be unloaded is recognised anew in each walk.

#include <cstdint>

#include "unwind/frame.h"
#include "wire/stream.h"

namespace sonde::collector {

struct LoadedModule {
  unwind::Code code;
  std::uintptr_t unwind_index = 0;  // its .eh_frame_hdr, if it has one
};

// Notes the modules that the program starts with, which are never unloaded.
void find_permanent_modules();
// Known after that.
const char* program_file();

enum class Lookup : std::uint8_t { kFound, kNoModule, kArenaFull };

// Safe in a signal handler. The first to find a module describes it on `stream`.
Lookup find_module(std::uintptr_t address, wire::Stream& stream, LoadedModule& module);

// For modules that another loader knows. The fingerprint is odd, the same for every load of one
// file, and different for any other. The number is 0 if there are too many.
std::uint32_t number_of_module(std::uint64_t fingerprint);
// Whether the recorder has heard of the module from this process image.
bool is_described(std::uint32_t module);
void note_described(std::uint32_t module);

}  // namespace sonde::collector
