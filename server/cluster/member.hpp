#pragma once

#include <optional>

#include "cluster/cluster_control.hpp"
#include "cluster/follower.hpp"
#include "cluster/leader.hpp"
#include "cluster/member_directory.hpp"
#include "cluster/rejoin.hpp"

namespace orrery::server {

/// Decides whether a node leads or follows. It opens no socket and starts no thread, so a test can
/// run a whole cluster on one thread. Only the cluster thread may use it, except where noted.
///
/// Clocks only say when to try. A member leads once its compare-and-set has raised the epoch, and
/// it follows nobody from before it sends that until the outcome is known.
class Member final : public ClusterControl {
 public:
  static constexpr std::chrono::milliseconds timer_period{10};

  struct Services {
    Threads::Post cluster_thread;
    Clock clock;
    Coordinator& coordinator;
    Dial dial;
    /// Returns a random nonzero number for an id.
    std::function<std::uint64_t()> random;
    /// Asks for `Node::open` on the tick thread, and then `on_opened`. It is called once at most.
    std::function<void()> open_node;
    /// After either of these the member does nothing more. The first asks for a new node and a new
    /// member, and the second for the daemon to stop with that error.
    std::function<void(Rejoin)> rejoin;
    std::function<void(const std::string&)> fail;
  };

  /// The node must not be open yet, and `disk` is the one that it will get. Any thread may make a
  /// member, and destroy it once no thread runs a task of the member or of its node.
  Member(const Settings& settings, Node& node, Disk& disk, Rejoin rejoin, Services services);

  /// Call it once every `timer_period`. The first call starts the member.
  void on_timer();
  /// Any thread may call these three.
  void on_opened();
  /// Hands over if the node leads and a standby is in sync, and never follows or takes over again.
  /// It calls `done` within about the cluster's timeout.
  void leave(std::function<void()> done);
  /// Whether the node leads, or is a standby that may take over.
  [[nodiscard]] bool in_sync() const { return in_sync_; }
  [[nodiscard]] bool leads() const { return leads_; }

  void describe(Described done) override;
  void switchover(std::string to, SwitchedOver done) override;
  [[nodiscard]] Link::Listener accept(std::shared_ptr<Link> link) override;

 private:
  /// Runs a task of the cluster thread. An exception from it ends the member.
  void run(const std::function<void()>& task);
  void advance();
  void end();
  void rejoin(std::optional<std::uint64_t> rewind_to);
  void open_node();
  [[nodiscard]] Duration poll_interval() const;
  [[nodiscard]] v1::Peer self() const;

  // member_election.cpp
  void on_record();
  void on_no_record();
  /// Whether the coordinator has gone back to before what this member has seen of its cluster.
  [[nodiscard]] bool is_outdated(const v1::ClusterRecord& record) const;
  void consider_takeover(const v1::ClusterRecord& record);
  void campaign(v1::ClusterRecord next);
  void take_over();
  void advance_leader();
  void step_down(const std::string& why);
  void finish_switchover(const Status& status);

  // member_force.cpp
  [[nodiscard]] bool is_forced(std::uint64_t epoch) const;
  void refuse_force();
  void challenge(const v1::ClusterRecord& record);
  void force_when_unopposed(v1::ClusterRecord next);

  // member_following.cpp
  void advance_follower();
  void follow(const v1::ClusterRecord& record);
  void on_mismatch(const v1::FollowResponse::Mismatch& mismatch, std::uint64_t own_revision);
  void on_link_closed(const Status& why);
  /// Runs on the tick thread.
  bool apply(const Record& record);
  void on_diverged(const std::string& how);

  // member_status.cpp
  void publish_status();
  /// Sets `Rejoin::deployment_at_start`, by way of the tick thread.
  void note_deployment();
  void publish_redirect();
  void report_problem(const std::string& problem);
  [[nodiscard]] v1::GetClusterResponse status() const;

  const Settings& settings_;
  Node& node_;
  Metrics& metrics_;
  Disk& disk_;
  Rejoin rejoin_;
  /// The digest of the builds and plugin settings that this daemon was started with.
  const std::uint64_t own_builds_;
  const Services services_;
  MemberContext context_;
  Time clock_read_at_;
  SharedRecord record_;
  /// Is made once the record has been read.
  std::optional<MemberDirectory> directory_;
  enum class NodeState { closed, opening, open } node_state_ = NodeState::closed;
  /// The latest epoch that the directory may have records of.
  std::uint64_t own_epoch_ = 0;

  /// At most one of these two exists.
  std::shared_ptr<Leader> leader_;
  std::shared_ptr<Follower> follower_;
  /// The epoch that this member has proposed to lead.
  std::optional<std::uint64_t> campaign_epoch_;
  /// The epoch of the record that was seen last, and when its leader was last heard.
  std::optional<std::uint64_t> seen_epoch_;
  Time heard_at_;
  Time next_dial_at_;
  /// The standby that this epoch's leader has handed over to, or 0.
  std::uint64_t successor_ = 0;
  /// Since when this member's challenge has stood, or the record has been missing.
  std::optional<Time> unopposed_since_;
  bool force_refused_ = false;
  std::vector<SwitchedOver> switchovers_;
  bool leaving_ = false;
  bool ended_ = false;
  std::string problem_;

  /// Only the tick thread may use it.
  bool diverged_ = false;
  std::atomic<bool> change_posted_ = false;
  std::atomic<bool> in_sync_ = false;
  std::atomic<bool> leads_ = false;
};

}  // namespace orrery::server
