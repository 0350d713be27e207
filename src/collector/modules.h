#pragma once

// Gives every module a number that is never reused for other code. Nothing here takes a lock. A
// library that can be unloaded is recognised anew in each walk, unless RecentModules has it from
// since the last dlclose.

#include <array>
#include <cstdint>
#include <span>

#include "collector/elf_image.h"
#include "unwind/frame.h"
#include "wire/stream.h"

namespace sonde::collector {

struct LoadedModule {
  unwind::Code code;
  std::uintptr_t unwind_index = 0;  // its .eh_frame_hdr, if it has one
  std::uintptr_t original = 0;      // if it is a CodeCopy, where that begins in its module
};

struct ModuleFile {
  ElfImage image;
  const char* path = "";
};

// Notes the modules that the program starts with, which are never unloaded.
void find_permanent_modules();
// Known after that.
const char* program_file();
std::span<const ModuleFile> permanent_files();
// Null unless the address is in such a module. Safe in a signal handler.
const LoadedModule* find_permanent(std::uintptr_t address);

// A library that can be unloaded, as one thread last found it, and what shows that it is still
// there at less cost than its fingerprint. It may start in zeroed memory.
struct RecentModule {
  LoadedModule module;
  const std::uint8_t* build_id_place;
  std::uint64_t build_id_start;
  std::uint32_t unloads;
  std::uint32_t image;
};
using RecentModules = std::array<RecentModule, 32>;

enum class Lookup : std::uint8_t { kFound, kNoModule, kArenaFull };

// Safe in a signal handler. The first to find a module describes it on `stream`.
Lookup find_module(std::uintptr_t address, wire::Stream& stream, LoadedModule& module,
                   RecentModules* recent = nullptr);

// Tells the recorder of a library before any walk has found it. False if it knows of it already.
bool describe_early(const link_map& library);

// For modules that another loader knows. The fingerprint is odd, the same for every load of one
// file, and different for any other. The number is 0 if there are too many.
std::uint32_t number_of_module(std::uint64_t fingerprint);
// Whether the recorder has heard of the module from this process image.
bool is_described(std::uint32_t module);
void note_described(std::uint32_t module);

}  // namespace sonde::collector
