#pragma once

#include <orrery/host/image.hpp>
#include <variant>

#include "base/clock.hpp"
#include "state/game.hpp"
#include "state/input_crashes.hpp"
#include "state/message_batch.hpp"
#include "state/player_batch.hpp"
#include "state/write.hpp"

namespace orrery::server {

struct TickCommand {
  /// A replay of format 1 passes the recorded count, so that its checksum covers the same slice.
  std::uint32_t checksum_slices = 0;
  WallTime wall_time{};
};

struct WriteCommand {
  const Write& write;
};

struct MigrateCommand {
  /// A game that has not started. Null if the world was restored straight into the new game.
  std::unique_ptr<Game> game;
  /// The world as it is now, if the caller has borrowed its image already.
  const host::BorrowedImage* image = nullptr;
  /// For upgrade steps and start-up systems. Without a game, they have run with that of the
  /// restore.
  WallTime wall_time{};
};

/// Fails the input that crashed the last run.
struct BlameCommand {
  const Blame& blame;
};

/// Gives the next tick what players have done since the last.
struct PlayersCommand {
  std::shared_ptr<const PlayerBatch> batch;
};

/// Gives the next tick what other worlds have sent since the last, or applies a decision on one.
struct MessagesCommand {
  std::shared_ptr<const MessageBatch> batch;
};

/// Begins a leader's epoch, in a timeline of its own.
struct EpochCommand {
  std::uint64_t epoch = 0;
  std::uint64_t timeline = 0;
};

/// Everything that can change a running world.
using Command = std::variant<TickCommand, WriteCommand, MigrateCommand, BlameCommand,
                             PlayersCommand, MessagesCommand, EpochCommand>;

}  // namespace orrery::server
