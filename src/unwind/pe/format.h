#pragma once

// The contents of .xdata, as Microsoft's "x64 exception handling" describes them.

#include <cstdint>

namespace sonde::unwind::pe {

inline constexpr std::int64_t kWord = 8;

// The DWARF number of a register, by its number in machine code and unwind codes.
inline constexpr std::uint8_t kDwarfNumber[16] = {0, 2, 1,  3,  7,  6,  4,  5,
                                                  8, 9, 10, 11, 12, 13, 14, 15};

// Its codes follow, the last step of the prologue first.
struct UnwindInfo {
  std::uint8_t version : 3;
  std::uint8_t has_handlers : 2;
  std::uint8_t is_chained : 1;  // the entry of the function's earlier part follows the codes
  std::uint8_t : 2;
  std::uint8_t prologue_size;
  std::uint8_t slot_count;
  std::uint8_t frame_register : 4;
  std::uint8_t frame_offset : 4;  // in units of 16 bytes
};

// It takes one slot, and its operand up to two more.
struct UnwindCode {
  enum Operation : std::uint8_t {
    kPush = 0,
    kAllocateLarge = 1,
    kAllocateSmall = 2,
    kSetFrameRegister = 3,
    kSave = 4,
    kSaveFar = 5,
    kEpilogue = 6,
    kSaveVector = 8,
    kSaveVectorFar = 9,
    kPushMachineFrame = 10,
  };

  std::uint8_t end_in_prologue;
  std::uint8_t operation : 4;
  std::uint8_t detail : 4;
};

static_assert(sizeof(UnwindInfo) == 4 && sizeof(UnwindCode) == 2);

}  // namespace sonde::unwind::pe
