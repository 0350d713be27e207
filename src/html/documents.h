#pragma once

// The JSON that a page holds, as viewer/src/data/document.ts declares it.

#include <string>

#include "html/code.h"
#include "html/columns.h"
#include "html/page.h"
#include "html/slices.h"

namespace sonde::html {

// The page's profile must have been through drop_unused_rows() and slice_samples().
std::string profile_document(const Page& page, const Slicing& slicing, Columns& columns);
std::string code_document(const Code& code);

}  // namespace sonde::html
