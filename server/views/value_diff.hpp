#pragma once

#include "views/delta_edit.hpp"

namespace orrery::server {

/// Returns edits that turn one compound value into another of the same shape, or nullopt if it is
/// cheaper to send the new value than the edits and `heading_bytes`.
std::optional<DeltaEdits> diff_values(PackedView before, PackedView after,
                                      std::size_t heading_bytes);

}  // namespace orrery::server
