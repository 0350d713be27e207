#pragma once

// What the mcount of each instruction set uses.

#include <atomic>
#include <cstdint>

#include "collector/calls/table.h"

// NOLINTBEGIN(bugprone-dynamic-static-initializers): they are constinit
extern "C" {
extern constinit std::atomic<bool> sonde_counts_calls;
extern constinit std::atomic<std::uint32_t> sonde_code_generation;
extern constinit void* sonde_next_mcount;
extern constinit void* sonde_next_fentry;
[[gnu::tls_model(
    "initial-exec")]] extern constinit thread_local sonde::collector::calls::Table* sonde_arcs;

// For an arc that is not in the thread's table, or is of an earlier generation.
void sonde_count_new_arc(std::uintptr_t caller, std::uintptr_t callee);
}
// NOLINTEND(bugprone-dynamic-static-initializers)
