#pragma once

#include <cstddef>
#include <functional>

namespace sonde {

// The number of CPUs that this process may use.
std::size_t core_count();

// Calls work(0) to work(count - 1) on all cores. Rethrows the first exception.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace sonde
