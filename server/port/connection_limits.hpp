#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "base/token_bucket.hpp"
#include "port/client_address.hpp"

namespace orrery::server {

/// Counts connections, in all and by address. There is room for more connections than WebSockets,
/// so that a full server can still serve its page and say that it is full. It is thread-safe.
class ConnectionLimits {
  struct Usage {
    std::uint64_t connections = 0;
    std::uint64_t players = 0;
  };
  struct Network : Usage {
    TokenBucket new_connections;
    /// Is far smaller, since a player costs a token's check and a place in the journal.
    TokenBucket new_players;
  };

 public:
  /// One connection's place in the counts, which it gives up when it is destroyed.
  class Slot {
   public:
    explicit Slot(ConnectionLimits& limits) : limits_(limits) {}
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot();

    /// Counts an unassigned connection against an address, and as `cost` new ones. Returns false if
    /// that address has too many connections, or makes them too fast.
    [[nodiscard]] bool assign(const ClientAddress& address, double cost = 1);
    /// Undoes `assign`, if that succeeded, for a connection that is not a player's.
    void unassign();
    /// Counts the connection as a player's. Throws CloseError if there is no room.
    void add_player();
    /// Undoes `add_player`, if that succeeded.
    void remove_player();

   private:
    ConnectionLimits& limits_;
    Network* network_ = nullptr;
    bool is_player_ = false;
  };

  ConnectionLimits(const Limits& limits, Metrics& metrics) : limits_(limits), metrics_(metrics) {}

  /// Returns null if the port has too many connections.
  std::unique_ptr<Slot> open();

 private:
  /// Forgets the addresses that have been away long enough to count as new.
  void forget_idle(Time now);

  const Limits limits_;
  Metrics& metrics_;

  std::mutex mutex_;
  Usage total_;
  std::map<ClientAddress, Network> networks_;
  Time next_forgetting_;
};

}  // namespace orrery::server
