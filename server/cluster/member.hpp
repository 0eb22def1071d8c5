#pragma once

#include <optional>

#include "cluster/cluster_control.hpp"
#include "cluster/coordinator.hpp"
#include "node/node.hpp"

namespace orrery::server {

/// What a member hands on to the next, when its node must go back in history. A world cannot be
/// unwound in memory, so the daemon closes the node, and opens a new one on the same directory.
struct Rejoin {
  /// The revision to cut the directory back to. 0 has the world fetched afresh.
  std::optional<std::uint64_t> rewind_to;
  std::uint64_t divergences = 0;
  /// The builds that the world had when this process first caught up with it.
  std::optional<std::vector<PluginConfig>> plugins_at_start;
};

/// Decides whether a node leads or follows. It opens no socket and starts no thread, so a test can
/// run a whole cluster on one thread. Only the cluster thread may use it, except where noted.
class Member final : public ClusterControl {
 public:
  static constexpr std::chrono::milliseconds timer_period{10};

  struct Services {
    Threads::Post cluster_thread;
    Clock clock;
    Coordinator& coordinator;
    Dial dial;
    /// Returns a random number for an id.
    std::function<std::uint64_t()> random;
    /// Asks for `Node::open` on the tick thread, and then `on_opened`. It is called once at most.
    std::function<void()> open_node;
    /// After either of these the member does nothing more. The first asks for a new node and a new
    /// member, and the second for the daemon to stop with that error.
    std::function<void(Rejoin)> rejoin;
    std::function<void(const std::string&)> fail;
  };

  /// The node must not be open yet, and `disk` is the one that it will get. Any thread may call it.
  Member(const Settings& settings, Node& node, Disk& disk, Rejoin rejoin, Services services);
  /// No thread may be running a task of the member or of its node.
  ~Member() override;

  /// Call it once every `timer_period`. The first call starts the member.
  void on_timer();
  /// Any thread may call these three.
  void on_opened();
  /// Hands over if the node leads and a standby is in sync, and then takes no more part. It calls
  /// `done` within about the cluster's timeout.
  void leave(std::function<void()> done);
  /// Whether the node leads, or is a standby that may take over.
  [[nodiscard]] bool in_sync() const;

  void describe(Described done) override;
  void switchover(std::string to, SwitchedOver done) override;
  [[nodiscard]] Link::Listener accept(std::shared_ptr<Link> link) override;
};

}  // namespace orrery::server
