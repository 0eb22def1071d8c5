#pragma once

#include <chrono>
#include <memory>
#include <orrery/host/format.hpp>
#include <orrery/secure_random.hpp>
#include <variant>
#include <vector>

#include "base/clock.hpp"
#include "state/input_crashes.hpp"
#include "state/message_batch.hpp"
#include "state/player_batch.hpp"
#include "state/simulation_config.hpp"
#include "state/write.hpp"

namespace orrery::server {

/// The cause of one revision, as the journal stores it. Applying it again makes the same revision.
struct Record {
  struct Tick {
    /// In format 1, the checksum covers one of this many slices of the world.
    std::uint32_t checksum_slices;
  };
  /// A member of a cluster began to lead. It is the first record of its timeline.
  struct Epoch {
    std::uint64_t number;
  };
  using Write = std::shared_ptr<const Request>;
  /// The configuration that the world was migrated to.
  using Migration = std::shared_ptr<const SimulationConfig>;
  using Blame = std::shared_ptr<const server::Blame>;
  using Players = std::shared_ptr<const PlayerBatch>;
  using Messages = std::shared_ptr<const MessageBatch>;

  Stamp stamp;
  std::variant<Tick, Write, Migration, Blame, Players, Messages, Epoch> cause;
  /// A digest of the result, by which a replay notices divergence.
  std::uint64_t checksum = 0;
  /// The format whose rules made it. A recovery may copy an old record into a new segment.
  host::Format format = host::Format::current;
  /// What the clock of `RequestIds` read, if the record completed a write that had an id.
  std::chrono::milliseconds request_time{};
  /// Says what each system and observer wrote, so that a replay can name the first that differs.
  std::vector<std::uint32_t> writer_tags{};
  /// What a tick or a migration was given. Format 1 has none, which leaves the world's as it is.
  WallTime wall_time{};
  /// The key of SecureRandom, in the first record of each run, since a snapshot of format 1 lacks
  /// it. Null in the others.
  std::shared_ptr<const WorldSecret> secret{};

  template <class Cause>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Cause>(cause);
  }
};

}  // namespace orrery::server
