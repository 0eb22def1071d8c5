#pragma once

#include "daemon.hpp"

namespace orrery::e2e {

/// Describes a paused world in lines of "SUBJECT: VALUE", from public calls alone: its tick, its
/// resources, the systems that are off or have failed, a digest of the order of rows, a digest of
/// each component and relation over all entities, and about 30 entities in full. A change to any
/// bit of a number changes a line. The files in stored/ hold these lines, so their form is fixed.
Lines summarize_world(const Daemon& daemon);

}  // namespace orrery::e2e
