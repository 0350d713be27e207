#pragma once

// The commands that print something. Each takes the words after its name, and throws an Error if
// it cannot do as they say.

#include "compat/display/session.h"
#include "compat/display/words.h"

namespace sonde::compat::display {

// function_views.cpp
void show_functions(Session& session, const Words& words);
void show_lines(Session& session, const Words& words);
void show_pcs(Session& session, const Words& words);
void summarize_functions(Session& session, const Words& words);
void summarize_function(Session& session, const Words& words);
void summarize_lines(Session& session, const Words& words);
void summarize_pcs(Session& session, const Words& words);

// call_views.cpp
void show_callers_and_callees(Session& session, const Words& words);
void show_call_tree(Session& session, const Words& words);
void start_fragment(Session& session, const Words& words);
void prepend_to_fragment(Session& session, const Words& words);
void append_to_fragment(Session& session, const Words& words);
void remove_first_of_fragment(Session& session, const Words& words);
void remove_last_of_fragment(Session& session, const Words& words);

// code_views.cpp
void show_source(Session& session, const Words& words);
void show_disassembly(Session& session, const Words& words);

// index_views.cpp
void show_index_object(Session& session, const Words& words);
void list_index_objects(Session& session, const Words& words);
void define_index_object(Session& session, const Words& words);

// stack_views.cpp
void show_leaks(Session& session, const Words& words);
void show_allocations(Session& session, const Words& words);
void show_heap(Session& session, const Words& words);
void show_io_stacks(Session& session, const Words& words);

// size_views.cpp
void show_heap_statistics(Session& session, const Words& words);
void show_io_statistics(Session& session, const Words& words);

// file_views.cpp
void show_io_by_file(Session& session, const Words& words);
void show_io_by_descriptor(Session& session, const Words& words);

// run_views.cpp
void show_header(Session& session, const Words& words);
void show_overview(Session& session, const Words& words);

// usage_views.cpp
void show_statistics(Session& session, const Words& words);
void show_sample_detail(Session& session, const Words& words);

// list_views.cpp
void list_experiments(Session& session, const Words& words);
void list_selection(Session& session, Selected kind);
void show_objects(Session& session, const Words& words);
void list_objects(Session& session, const Words& words);
void print_current_metrics(const Session& session);
void print_current_sort(const Session& session);
void list_metrics(Session& session, const Words& words);
void describe_properties(Session& session, const Words& words);
void list_caller_metrics(Session& session, const Words& words);
void list_index_metrics(Session& session, const Words& words);

}  // namespace sonde::compat::display
