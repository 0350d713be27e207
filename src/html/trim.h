#pragma once

// Rewrites a profile into what a page needs of it.

#include "model/profile.h"

namespace sonde::html {

// Removes the stacks, locations, functions, files and resources that no sample leads to, so that
// a page does not give away what a filter has removed.
void drop_unused_rows(model::Profile& profile);

// Makes all functions of one name the same function, so that the stacks of two builds line up.
void join_namesakes(model::Profile& profile);

}  // namespace sonde::html
