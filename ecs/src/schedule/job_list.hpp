#pragma once

#include <cstddef>

#include "schedule/system.hpp"

namespace orrery::detail {

inline constexpr std::size_t max_job_rows = 8192;

/// Cuts the chunks that a system matches into jobs, and lists in `system.run` those that may have a
/// matching row. The others are only counted, since reductions and placeholders go by job numbers.
void list_slices(System& system);

}  // namespace orrery::detail
