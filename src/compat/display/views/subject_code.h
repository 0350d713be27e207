#pragma once

// Finds the code that `source` and `disasm` are asked for.

#include <string>
#include <vector>

#include "binary/binary.h"
#include "compat/display/views/rows.h"
#include "symbolize/module_cache.h"

namespace sonde::compat::display {

struct SubjectCode {
  model::ModuleId module;
  symbolize::ModuleFile object;
  model::SourceFile file;                       // without a path if it is unknown
  std::vector<const binary::Function*> bodies;  // those that were asked for

  // All that are declared in the file.
  std::vector<const binary::Function*> bodies_of_file() const;
};

// By the name of a function, sampled or not, or of a source file. Throws an Error if there is none.
SubjectCode find_code(Session& session, const Words& words);

// Looks along the session's path map and search path too.
symbolize::SourceText read_source(Session& session, const SubjectCode& code);

}  // namespace sonde::compat::display
