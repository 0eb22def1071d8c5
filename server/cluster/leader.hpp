#pragma once

#include <orrery/v1/cluster.pb.h>

#include <set>

#include "cluster/standby_session.hpp"

namespace orrery::server {

/// A member's work for one epoch that it leads: it feeds the standbys, decides which of them
/// promises wait for, and keeps the record's list of them true. Only the cluster thread may use it.
///
/// Whoever is listed may take over, so it must hold all that was promised. The leader therefore
/// waits for a standby from before it is listed, until after it is unlisted.
class Leader : public std::enable_shared_from_this<Leader> {
 public:
  /// The record must name this member as the leader.
  Leader(const MemberContext& context, SharedRecord& shared);
  Leader(const Leader&) = delete;
  Leader& operator=(const Leader&) = delete;
  /// Stops all further promises.
  ~Leader();

  /// Returns null, and closes the link, if there is no room for it.
  [[nodiscard]] std::shared_ptr<StandbySession> accept(std::shared_ptr<Link> link);
  /// Takes the coordinator's answer, unless that shows a later epoch.
  void on_record();
  /// Call it whenever something may have changed.
  void advance();

  /// Begins to hand over to the standby at that address, or to any if it is empty. Returns
  /// FAILED_PRECONDITION if none is in sync.
  [[nodiscard]] Status hand_over(const std::string& address);
  [[nodiscard]] bool is_handing_over() const { return handover_.has_value(); }
  /// Whether this member's journal has failed, or has long been waiting for a sync.
  [[nodiscard]] bool has_bad_disk() const;
  /// Why the member should give up this epoch, or an empty string.
  [[nodiscard]] std::string reason_to_resign() const;

  [[nodiscard]] const v1::ClusterRecord& record() const { return record_; }
  void describe_standbys(v1::GetClusterResponse& out) const;

 private:
  struct Handover {
    v1::Peer successor;
    Time started;
    /// The leader's last revision, once its node has stepped down.
    std::optional<std::uint64_t> last_revision{};
    bool announced = false;
  };

  void drop_closed_sessions();
  [[nodiscard]] bool has_anothers_address(const StandbySession& session) const;
  void limit_promises();
  void update_list();
  void advance_handover();
  void on_stepped_down(std::uint64_t last_revision);
  [[nodiscard]] const StandbySession* find(std::uint64_t id) const;
  /// Whether writes can go on waiting for that standby.
  [[nodiscard]] bool keeps_up(std::uint64_t id) const;
  [[nodiscard]] bool all_listed_keep_up() const;

  const MemberContext& context_;
  SharedRecord& shared_;
  PromiseGate& promises_;
  /// The latest that is known of this epoch.
  v1::ClusterRecord record_;
  const Time started_;
  std::vector<std::shared_ptr<StandbySession>> sessions_;
  /// The standbys that an earlier leader listed, and that have not connected yet.
  std::set<std::uint64_t> expected_;
  /// When no listed standby last held up the promises.
  Time unblocked_at_;
  /// The last revision on this member's disk, and when that last rose or was the latest.
  std::uint64_t synced_revision_ = 0;
  Time synced_at_;
  std::optional<Handover> handover_;
};

}  // namespace orrery::server
