#pragma once

// The entries of .eh_frame and .debug_frame, and the search table of .eh_frame_hdr.

#include "unwind/dwarf/cursor.h"

namespace sonde::unwind::dwarf {

struct FrameSection : Section {
  std::uint8_t word_size = 8;
  bool is_debug_frame = false;
};

// A frame description entry, with what it takes from its common information entry.
struct Fde {
  struct Program {
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  std::uint64_t start = 0;  // of the code that it describes
  std::uint64_t size = 0;
  std::uint64_t code_alignment = 0;
  std::int64_t data_alignment = 0;
  std::uint64_t return_column = 0;
  std::uint8_t pointer_encoding = kAbsolutePointer;
  bool is_signal_frame = false;
  Program initial;
  Program own;

  bool covers(std::uint64_t pc) const { return pc - start < size; }
};

// False if the entry at `offset` is damaged or is no FDE.
bool read_fde(const FrameSection& section, std::size_t offset, Fde& fde);

// Moves `offset` to the following entry. False at the end of the section.
bool skip_entry(const FrameSection& section, std::size_t& offset);

// Finds the FDE that covers `pc` through the .eh_frame_hdr at `header_address`. `segment` must
// hold both that header and .eh_frame.
bool search_fde(const FrameSection& segment, std::uint64_t header_address, std::uint64_t pc,
                Fde& fde);

}  // namespace sonde::unwind::dwarf
