// Changes the world in a data directory as a whole, for a standby that cannot go on from it. No
// node may be open on the directory, except for `read_world`. All of these throw
// `std::runtime_error`.
#pragma once

#include <span>
#include <vector>

#include "journal/directory_listing.hpp"
#include "journal/stored_file.hpp"

namespace orrery::server {

/// Returns the builds that the snapshot needs, and then the snapshot.
std::vector<StoredFile> read_world(Disk& disk, const SnapshotInfo& snapshot);

/// Removes the world, and writes those files. A crash may leave parts of both.
void replace_world(Disk& disk, std::span<const StoredFile> files);

/// Removes all that follows the revision. A crash leaves a world that ends there or later. Returns
/// false, and changes nothing, if every snapshot is later.
[[nodiscard]] bool rewind_world(Disk& disk, std::uint64_t revision);

}  // namespace orrery::server
