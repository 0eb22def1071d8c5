#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <orrery/entity.hpp>
#include <string>
#include <vector>

#include "base/status.hpp"

namespace orrery::server {

struct Commit;
struct PlayerBatch;

/// What a node and its control plane need of the part that serves players. Only the tick thread may
/// use it.
class PlayerHost {
 public:
  struct SessionInfo {
    std::string account;
    Entity entity;
    /// The client's IP address, or empty during the grace period.
    std::string address;
    /// How long it has been connected, or away.
    double seconds = 0;
    /// The number of the last input that the game was given.
    std::uint64_t sequence = 0;
  };

  virtual ~PlayerHost() = default;

  /// Is called when the node begins to lead, with a world that has started or recovered.
  virtual void on_lead() = 0;
  /// Is called when the node has become a standby. It sends the players to the leader.
  virtual void on_step_down() = 0;
  /// Returns what players have done since the last tick, or null.
  [[nodiscard]] virtual std::shared_ptr<const PlayerBatch> take_batch() = 0;
  /// Takes each commit of a leader.
  virtual void on_commit(const Commit& commit) = 0;
  /// Captures the frames that are due.
  virtual void on_tick() = 0;
  virtual void on_second() = 0;

  /// The sessions that were admitted and have not ended, by account.
  [[nodiscard]] virtual std::vector<SessionInfo> sessions() const = 0;
  /// Returns the batch that ends the account's session. Throws NOT_FOUND if it has none.
  [[nodiscard]] virtual std::shared_ptr<const PlayerBatch> kick(const std::string& account,
                                                                const std::string& reason) = 0;
  /// The schema of docs/protocol.md. Throws FAILED_PRECONDITION if the game takes no players.
  [[nodiscard]] virtual std::string schema() = 0;
};

}  // namespace orrery::server
