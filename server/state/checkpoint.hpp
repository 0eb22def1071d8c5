#pragma once

#include "state/request_ids.hpp"
#include "state/simulation_config.hpp"

namespace orrery::server {

/// An Emit whose inputs the next tick reads.
struct PendingEmit {
  std::uint32_t inputs = 0;
  /// Empty unless a retry would get the verdicts.
  std::string request_id;
  Fingerprint fingerprint{};
  /// Not stored.
  WriteId write = 0;
};

/// The daemon's own part of a snapshot. The world's part is an image.
struct Checkpoint {
  Stamp stamp;
  /// The revision that the latest tick made. Writes may have followed it.
  std::uint64_t tick_revision = 0;
  SimulationConfig config;
  /// Oldest first.
  std::vector<std::shared_ptr<const RequestIds::Completed>> requests;
  /// In the order of the image's receipts.
  std::vector<PendingEmit> pending_emits;
};

}  // namespace orrery::server
