#pragma once

#include "cluster/member_context.hpp"
#include "cluster/record_sender.hpp"

namespace orrery::server {

/// The leader's end of one standby's link. It finds where the standby can go on from, keeps it
/// supplied, and knows how far it has come. Only the cluster thread may use it.
class StandbySession : public std::enable_shared_from_this<StandbySession> {
 public:
  /// `record` is the leader's, for its cluster and epoch.
  StandbySession(const MemberContext& context, const v1::ClusterRecord& record,
                 std::shared_ptr<Link> link);
  StandbySession(const StandbySession&) = delete;
  StandbySession& operator=(const StandbySession&) = delete;
  ~StandbySession();

  void receive(const std::string& message);
  /// Sends what is due, and closes the link if the standby has been silent for too long.
  void advance(v1::FollowResponse::Batch header);
  void announce_handover(std::uint64_t successor);
  void close(const Status& why);

  /// Its id is 0 until the standby has said who it is.
  [[nodiscard]] const v1::Peer& peer() const { return peer_; }
  [[nodiscard]] bool closed() const { return closed_; }
  /// The last of the leader's revisions that is on the standby's disk, once it has said so.
  [[nodiscard]] std::optional<std::uint64_t> synced_revision() const { return synced_revision_; }
  /// How long the standby has left a record unsynced, or has been silent.
  [[nodiscard]] Duration lag() const;
  /// Whether the standby keeps up well enough for writes to wait for it.
  [[nodiscard]] bool is_near() const;

  /// Whether the leader waits for this standby, listed or not.
  bool awaited = false;

 private:
  void greet(const v1::FollowRequest::Hello& hello);
  void compare(const History& standby, const History& leader);
  void send_world(const Status& status, const std::vector<StoredFile>& files);
  void note_progress(const v1::FollowRequest::Progress& progress);

  const MemberContext& context_;
  const std::uint64_t cluster_id_;
  const std::uint64_t epoch_;
  const std::shared_ptr<Link> link_;
  RecordSender sender_;
  v1::Peer peer_;
  bool sending_ = false;
  /// Whether the standby's history is known to be a start of the leader's.
  bool following_ = false;
  bool closed_ = false;
  Time heard_at_;
  std::optional<std::uint64_t> synced_revision_;
  /// Lag is measured in rounds. Each ends when the standby has all that there was at its start.
  std::uint64_t round_revision_ = 0;
  Time round_start_;
  Duration last_round_ = Duration::max();
};

}  // namespace orrery::server
