#pragma once

// A recording's place in a job of many processes, and names that tell such recordings apart.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sonde::record {

// As Open MPI, MPICH or Slurm gives it in the environment.
std::optional<std::uint32_t> rank_in_job();

// Replaces %r by the rank, %h by the host's name, %p by our process id and %% by %. Throws a
// UsageError for %r outside a job.
std::string expand_name(std::string_view pattern);

}  // namespace sonde::record
