#pragma once

// The commands that change what later ones print. Each takes the words after its name. It throws an
// Error, and changes nothing, if they are wrong.

#include "compat/display/session.h"
#include "compat/display/words.h"

namespace sonde::compat::display {

void set_metrics(Session& session, const Words& words);
void set_sort(Session& session, const Words& words);
void set_default_metrics(Session& session, const Words& words);
void set_default_sort(Session& session, const Words& words);
void set_descendants(Session& session, const Words& words);

void set_limit(Session& session, const Words& words);
void set_name_style(Session& session, const Words& words);
void set_comparison(Session& session, const Words& words);
void set_view_mode(Session& session, const Words& words);
void set_print_mode(Session& session, const Words& words);
void set_source_threshold(Session& session, const Words& words);
void set_disasm_threshold(Session& session, const Words& words);

void set_path(Session& session, const Words& words);
void add_path(Session& session, const Words& words);
void map_path(Session& session, const Words& words);

void set_filter(Session& session, const Words& words);
void set_selection(Session& session, Selected kind, const Words& words);

void set_visibility(Session& session, Visibility visibility, const Words& words);
void select_objects(Session& session, const Words& words);
void reset_objects(Session& session, const Words& words);

}  // namespace sonde::compat::display
