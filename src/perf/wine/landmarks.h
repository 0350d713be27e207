#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "binary/binary.h"
#include "perf/wine/state.h"
#include "unwind/isa.h"

namespace sonde::perf::wine {

// A function of Wine's whose caller is not where its unwind data says.
struct Switch : binary::AddressRange {
  enum Kind : std::uint8_t {
    kDispatcher,  // calls the Unix side, on another stack
    kCallback,    // is called by the Unix side
    kException,
    kThreadStart,
    kWow64,  // is called by 32-bit code, on another stack
  };

  Kind kind = kDispatcher;
  std::uint32_t frame_field = 0;  // a dispatcher's field in the TEB

  bool ends_walk() const { return kind == kDispatcher || kind == kWow64; }
  // Changes the row of its unwind data. Returns whether that makes a row where there was none.
  bool correct_row(const unwind::Isa& isa, const unwind::dwarf::Site& site,
                   const unwind::Memory& stack, unwind::dwarf::Row& row) const;
};

// A callback's row returns to its own arguments, as no real frame does. The walk so tells where
// they are.
inline bool has_left_callback(const unwind::Position& at) { return at.pc + 1 == at.sp; }

// Where a walk has ended, though the stack goes on.
struct Exit {
  Switch::Kind kind = Switch::kDispatcher;
  std::uint64_t stack_pointer = 0;
  std::uint64_t frame_pointer = 0;  // only after a callback
  bool is_interrupted = false;
};

// What a walk from outside must know of one of Wine's files. Addresses are link-time ones.
class Landmarks {
 public:
  // Null for any other file.
  static std::unique_ptr<Landmarks> of(const binary::Binary& file, std::string_view path);

  const Switch* switch_at(std::uint64_t address) const {
    return binary::range_at(switches_, address);
  }
  // Tells a process that has loaded the file at this address.
  void note_load(std::uint64_t address, ProcessState& process) const;

 private:
  void add(const binary::Function* function, Switch::Kind kind, std::uint32_t frame_field = 0);
  void study_unix_side(const binary::Binary& file);
  void study_windows_side(const binary::Binary& file);

  std::vector<Switch> switches_;
  bool registers_tables_ = false;
  bool runs_narrow_code_ = false;
};

}  // namespace sonde::perf::wine
