#pragma once

#include <memory>
#include <string>
#include <vector>

#include "simulation/request_ids.hpp"
#include "simulation/rules.hpp"

namespace orrery::server {

/// The daemon's own part of a snapshot. The world's is an image.
struct Checkpoint {
  /// An Emit whose inputs the next tick reads.
  struct Waiting {
    std::uint32_t inputs = 0;
    /// Empty unless a retry would get the verdicts.
    std::string request_id;
    Fingerprint fingerprint{};
  };

  Stamp stamp;
  /// The revision that the latest tick made. Writes may have followed.
  std::uint64_t tick_revision = 0;
  Rules rules;
  /// Oldest first.
  std::vector<std::shared_ptr<const RequestIds::Settled>> requests;
  /// In the order of the image's receipts.
  std::vector<Waiting> waiting;
};

}  // namespace orrery::server
