#pragma once

#include "model/profile.h"
#include "symbolize/module_cache.h"

namespace sonde::symbolize {

// Names each lock that lies in a module after its variable: `cache_lock`, `pool+0x28`, or without a
// symbol `app+0x4040`.
void name_global_locks(model::Profile& profile, ModuleCache& files);

}  // namespace sonde::symbolize
