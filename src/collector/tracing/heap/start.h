#pragma once

// The steps of start_heap_hooks(), each in the file of its hooks.

namespace sonde::collector {

// In every process, since the hooks need it to pass a call on.
void find_operators();

void start_heap_tracing();
void start_operator_tracing();
void start_mapping_tracing();
// In place of those three.
void pass_heap_calls_on();

}  // namespace sonde::collector
