#pragma once

// The steps of start_tracing(), each in the file of its hooks.

namespace sonde::collector {

// These run in every process, since the hooks need them to pass a call on.
void find_operators();
void find_condition_functions();

void start_mutex_hook(bool is_traced);
// In place of the three steps that follow.
void pass_heap_calls_on();

void start_heap_tracing();
void start_operator_tracing();
void start_mapping_tracing();

void start_stdio_tracing();

}  // namespace sonde::collector
