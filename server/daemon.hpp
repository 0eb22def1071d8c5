#pragma once

#include <atomic>
#include <future>
#include <vector>

#include "cluster_thread.hpp"
#include "grpc/dialer.hpp"
#include "grpc/services.hpp"
#include "players/credential.hpp"
#include "players/player_socket.hpp"
#include "state/game_logger.hpp"

namespace orrery::server {

class AgonesAgent;
class MessageHub;
class PlayerHub;

/// Wires together all of the daemon that needs no socket: the node, its threads, and the routes to
/// it.
class Daemon {
 public:
  /// What the tick thread was doing when `stop` last saw it.
  enum class Stop { stopped, starting, stuck };

  /// Builds the plugins and checks the schedule. Throws `std::runtime_error`.
  Daemon(Settings settings, const std::vector<LoadedPlugin>& plugins, Metrics& metrics);
  /// Waits for the tick thread, however long it takes. No route may be in use.
  ~Daemon();

  [[nodiscard]] Node& node() { return node_; }
  [[nodiscard]] std::vector<Route> routes();
  [[nodiscard]] std::vector<Route> health_routes();
  /// Serves a player's socket. It is called on that socket's thread.
  [[nodiscard]] std::shared_ptr<PlayerSocket::Receiver> accept_player(
      const std::shared_ptr<PlayerSocket>& socket, Authenticate authenticate);

  /// Says where other worlds send players to this one. Call it before `start`, or on the tick
  /// thread.
  void set_players_url(std::string url);

  /// Makes the daemon a member of its cluster. Call it before `start`, with the same disk.
  /// `listening` is the gRPC port's address. The others are as for ClusterThread, which may throw.
  void join_cluster(const Address& listening, Disk& disk, const Rejoin& rejoin,
                    std::function<void()> on_rejoin);
  /// What the next daemon needs, if this one's member has asked for that.
  [[nodiscard]] std::optional<Rejoin> rejoin() const;

  /// Opens the node and runs it, on a new thread. `disk` is null for a world in memory. If that
  /// thread throws, it calls `on_failure`, and `stop` then throws the same exception.
  void start(std::unique_ptr<Disk> disk, std::function<void()> on_failure);
  /// Hands over, if it leads a cluster. Then it admits no more calls, drops those that wait, and
  /// answers those that were served. It waits for a tick or a call in progress, but not for the
  /// start-up phases.
  Stop stop(std::chrono::seconds timeout);
  /// Writes a last snapshot if the world is kept on disk, or throws. The daemon must have stopped.
  void close();

 private:
  void run(std::unique_ptr<Disk> disk);
  void sync();
  [[nodiscard]] Status admit() const;

  // Members are destroyed from the last to the first, and each may refer to those before it.
  Settings settings_;
  std::atomic<bool> started_ = false;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> failed_ = false;

  Executor intake_{"orrery-intake"};
  Executor output_{"orrery-output"};
  Executor journal_{"orrery-journal"};
  /// Compressing a snapshot must not take CPUs from the ticks.
  Executor background_{"orrery-snapshot", {.nice = 10}};
  Encoders encoders_;
  Node node_;
  const game_logger::TickSource log_ticks_{node_.state().activity()};
  std::unique_ptr<PlayerHub> players_;
  std::unique_ptr<MessageHub> messages_;
  /// Only a world with a name has one. It calls the hub's listeners until it is destroyed.
  std::optional<Dialer> world_dialer_;
  StreamSet streams_;
  Dispatcher dispatcher_;
  const std::map<std::string, std::vector<Method>> services_{
      {"orrery.v1.WorldService", world_methods()},
      {"orrery.v1.ControlService", control_methods()},
      {"orrery.v1.PlayerService", player_methods()},
      {"orrery.v1.MessagingService", messaging_methods()}};
  std::unique_ptr<ClusterThread> cluster_;
  /// Is set once `cluster_` is, since calls may come before that.
  std::atomic<ClusterControl*> cluster_control_ = nullptr;
  std::unique_ptr<AgonesAgent> agones_;
  std::future<void> tick_thread_;
};

}  // namespace orrery::server
