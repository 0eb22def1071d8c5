#pragma once

#include <optional>
#include <span>
#include <vector>

#include "orrery/selector.hpp"
#include "storage/storage.hpp"

namespace orrery::detail {

/// Returns few entities among which are all that meet the comparisons, in the order of their rows.
/// Returns nothing if no index narrows them down to `most`, and enough to beat a scan of the rows.
[[nodiscard]] std::optional<std::vector<Entity>> candidates_by_index(
    const Storage& storage, std::span<const Comparison> where, std::size_t most);

/// Whether `candidates_by_index` would return a list.
[[nodiscard]] bool has_few_candidates(const Storage& storage, std::span<const Comparison> where,
                                      std::size_t most);

}  // namespace orrery::detail
