// What a member tells its node, its clients and its operators about the cluster.

#include "base/log.hpp"
#include "base/text.hpp"
#include "cluster/member.hpp"

namespace orrery::server {

void Member::publish_status() {
  const std::optional<v1::ClusterRecord>& record = record_.current();
  const bool listed = record && node_state_ == NodeState::open && lists(*record, directory_->id());
  const bool handing_over = leader_ && leader_->is_handing_over();
  metrics_.cluster_leader = leads_ = leader_ && !handing_over;
  const bool leaderless = !leader_ && context_.now - heard_at_ > context_.timeout();
  if (leaderless) {
    context_.replication.promises.set_refusal({Code::unavailable, "this standby has no leader"});
  }
  // A standby that is cut off from everything has only an old record to go by.
  const bool cut_off = leaderless && !record_.failure().empty();
  metrics_.cluster_in_sync = in_sync_ = leader_ || (listed && !cut_off);
  metrics_.cluster_epoch = record ? record->epoch() : 0;
  metrics_.cluster_standbys = record ? record->in_sync_size() : 0;
  metrics_.coordinator_failed = !record_.failure().empty();

  if (listed && !rejoin_.deployment_at_start) note_deployment();
  if (!handing_over) publish_redirect();
}

void Member::note_deployment() {
  node_.inbox().push([this] {
    const SimulationConfig& config = node_.state().game().config;
    const bool differs = !settings_.plugins.empty() && digest_of_builds(config) != own_builds_;
    context_.post([this, differs, deployment = digest_of_deployment(config)] {
      if (rejoin_.deployment_at_start) return;
      rejoin_.deployment_at_start = deployment;
      if (!differs) return;
      log::write(log::Level::warn,
                 "this standby has other plugins or plugin settings than the world, and will "
                 "migrate the world to its own if it takes over");
    });
  });
}

void Member::publish_redirect() {
  const std::optional<v1::ClusterRecord>& record = record_.current();
  // Clients are not sent to a leader that is silent, since it may be frozen and hold them.
  constexpr std::chrono::milliseconds max_silence{500};
  Redirect redirect;
  if (record && follower_ && successor_ == 0 && context_.now - heard_at_ < max_silence) {
    redirect = {record->leader().address(), record->leader().players_url()};
  }
  if (*context_.replication.redirect.load() != redirect) {
    context_.replication.redirect = std::make_shared<const Redirect>(std::move(redirect));
  }
}

void Member::report_problem(const std::string& problem) {
  if (problem == problem_) return;
  problem_ = problem;
  if (!problem.empty()) log::write(log::Level::error, problem);
}

v1::GetClusterResponse Member::status() const {
  using Role = v1::ClusterMember;
  v1::GetClusterResponse out;
  const auto add = [&](const v1::Peer& peer, Role::Role role) {
    v1::ClusterMember& member = *out.add_members();
    member.set_id(peer.id());
    member.set_address(peer.address());
    member.set_role(role);
  };
  const std::optional<v1::ClusterRecord> record = leader_ ? leader_->record() : record_.current();
  if (record) {
    out.set_epoch(record->epoch());
    add(record->leader(), Role::ROLE_LEADER);
    out.mutable_members(0)->set_connected(!context_.replication.redirect.load()->address.empty());
    for (const v1::Peer& peer : record->in_sync()) add(peer, Role::ROLE_IN_SYNC);
  }
  out.set_self(self().id());
  if (std::ranges::count(out.members(), out.self(), &v1::ClusterMember::id) == 0) {
    add(self(), node_state_ == NodeState::open ? Role::ROLE_CATCHING_UP : Role::ROLE_STARTING);
  }
  v1::ClusterMember& own =
      *std::ranges::find(*out.mutable_members(), out.self(), &v1::ClusterMember::id);
  own.set_connected(true);
  own.set_synced_revision(context_.replication.promises.revisions().synced);
  if (own.role() == Role::ROLE_LEADER && !leader_) own.set_role(Role::ROLE_STARTING);
  if (leader_) leader_->describe_standbys(out);
  out.set_coordinator_failure(valid_utf8(record_.failure()));
  out.set_problem(valid_utf8(problem_));
  return out;
}

}  // namespace orrery::server
