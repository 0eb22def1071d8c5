#pragma once

#include "state/history.hpp"
#include "state/input_crashes.hpp"
#include "state/peer.hpp"
#include "state/player_session.hpp"
#include "state/request_ids.hpp"
#include "state/simulation_config.hpp"

namespace orrery::server {

/// An Emit that waits for the verdict of at least one input.
struct PendingEmit {
  /// The number of inputs that were queued.
  std::uint32_t inputs = 0;
  EmitLayout layout;
  /// Empty if the Emit had no id or skipped its verdicts.
  std::string request_id;
  Fingerprint fingerprint{};
  /// This is not stored: a restore assigns a new id.
  WriteId write = 0;
};

/// The daemon's own part of a snapshot. The world's part is an image.
struct Checkpoint {
  Stamp stamp;
  /// The revision that the latest tick made. Writes may have followed it.
  std::uint64_t tick_revision = 0;
  SimulationConfig config;
  RequestIds::Saved requests;
  /// These are in the same order as the image's receipts.
  std::vector<PendingEmit> pending_emits;
  InputCrashes input_crashes;
  SavedPlayers players;
  History history;
  SavedMessaging messaging;
};

}  // namespace orrery::server
