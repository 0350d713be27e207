#pragma once

// What x86/mcount.S and table.h must agree on. Offsets are in bytes.

// NOLINTBEGIN(modernize-macro-to-enum): the assembler reads these.
#define SONDE_ARC_SIZE_BITS 5
#define SONDE_ARC_CALLER 0
#define SONDE_ARC_CALLEE 8
#define SONDE_ARC_COUNTER 16
#define SONDE_ARC_GENERATION 24

#define SONDE_TABLE_MASK 0
#define SONDE_TABLE_SHIFT 4
#define SONDE_TABLE_ARCS 64

// An arc's first place is the top bits of (caller + 8 * callee) * this, in 32 bits.
#define SONDE_ARC_MULTIPLIER 0x61c88647
// NOLINTEND(modernize-macro-to-enum)
