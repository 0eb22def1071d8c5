// How a member founds a cluster, takes over and steps down.

#include <fmt/core.h>

#include "base/log.hpp"
#include "cluster/member.hpp"

namespace orrery::server {

void Member::on_record() {
  const std::optional<v1::ClusterRecord>& record = record_.current();
  if (!directory_) {
    directory_.emplace(disk_, settings_.cluster.url->name,
                       record ? std::optional(record->cluster_id()) : std::nullopt,
                       rejoin_.rewind_to, services_.random());
    if (directory_->has_world()) open_node();
  }
  if (leader_) {
    const v1::ClusterRecord& own = leader_->record();
    const bool same_cluster = record && record->cluster_id() == own.cluster_id();
    if (!same_cluster || record->epoch() < own.epoch() ||
        (record->epoch() == own.epoch() && record->leader().id() == directory_->id())) {
      report_problem(record && !same_cluster ? "the coordinator holds another cluster's record"
                                             : "");
      if (same_cluster && !leader_->is_handing_over()) services_.coordinator.route_to_self();
      return leader_->on_record();
    }
    step_down(record->leader().address() + " has taken over");
    finish_switchover({});
  }
  const std::optional<std::uint64_t> campaigned = std::exchange(campaign_epoch_, std::nullopt);
  if (!record) return on_no_record();
  directory_->require_cluster(record->cluster_id());
  // The leader will write its record again.
  if (is_outdated(*record) && !is_forced(record->epoch())) return;
  if (std::exchange(seen_epoch_, record->epoch()) != record->epoch()) {
    follower_.reset();
    heard_at_ = context_.now;
    successor_ = 0;
  }
  if (record->epoch() == campaigned && record->leader().id() == directory_->id()) {
    return take_over();
  }
  consider_takeover(*record);
}

void Member::on_no_record() {
  if (leaving_ || follower_) return;
  v1::ClusterRecord first;
  first.set_cluster_id(directory_->cluster_id().value_or(services_.random()));
  if (node_state_ != NodeState::open && !directory_->cluster_id()) {
    // Epoch 0 reserves the name, so that no other daemon makes a world while this one opens its
    // own.
    if (!directory_->has_files()) directory_->join(first.cluster_id());
    *first.mutable_leader() = self();
    return record_.propose(first);
  }
  if (node_state_ == NodeState::opening) return;
  const bool is_new = !directory_->cluster_id() || own_epoch_ == 0;
  if (directory_->has_world() && is_new) return campaign(first);
  if (directory_->has_world() && is_forced(own_epoch_)) return force_when_unopposed(first);
  report_problem(fmt::format(
      "the coordinator has no record of the cluster {}. If it has lost that, and no leader is "
      "running, start the member with the newest data with the flag that it names here. This one "
      "is "
      "at revision {}, and needs --cluster-force-epoch {}",
      settings_.cluster.url->name, context_.replication.backlog.last_revision(), own_epoch_));
}

bool Member::is_outdated(const v1::ClusterRecord& record) const {
  return directory_->cluster_id() && record.epoch() < own_epoch_;
}

void Member::consider_takeover(const v1::ClusterRecord& record) {
  const bool led_last = record.leader().id() == directory_->id();
  if (led_last && record.epoch() == 0 && node_state_ == NodeState::closed) {
    // The record may be a late proposal of an earlier run, which chose another id for the cluster.
    directory_->join(record.cluster_id());
    directory_->clear();
    log::write(log::Level::warn, "no cluster has this name yet, so a new world is made",
               {{"name", settings_.cluster.url->name}});
    return open_node();
  }
  if (leaving_ || node_state_ != NodeState::open) return;
  const bool leader_gone =
      successor_ == directory_->id() || context_.now - heard_at_ >= context_.timeout();
  // A reservation has promised nothing, and may be this directory's own from before a crash.
  const bool founds = record.epoch() == 0 && !directory_->cluster_id();
  if (!is_outdated(record) &&
      (led_last || founds || (lists(record, directory_->id()) && leader_gone))) {
    return campaign(record);
  }
  if (is_forced(record.epoch())) challenge(record);
}

// The other listed standbys hold all that was promised too, so they stay listed.
void Member::campaign(v1::ClusterRecord next) {
  follower_.reset();
  directory_->join(next.cluster_id(), &node_.persistence()->manifest());
  auto& in_sync = *next.mutable_in_sync();
  const auto own = std::ranges::find(in_sync, directory_->id(), &v1::Peer::id);
  if (own != in_sync.end()) in_sync.erase(own);
  *next.mutable_leader() = self();
  next.clear_challenger();
  next.set_epoch(std::max(next.epoch(), own_epoch_) + 1);
  campaign_epoch_ = next.epoch();
  record_.propose(std::move(next));
}

void Member::take_over() {
  own_epoch_ = record_.current()->epoch();
  leader_ = std::make_shared<Leader>(context_, record_);
  report_problem("");
  ++metrics_.takeovers;
  const std::optional<std::uint64_t> at_start = rejoin_.deployment_at_start;
  node_.inbox().push([this, epoch = own_epoch_, at_start] {
    if (diverged_) return;
    // A world that was updated since this daemon started is newer than this daemon's own files.
    const std::uint64_t deployment = digest_of_deployment(node_.state().game().config);
    const bool updated = at_start.value_or(deployment) != deployment;
    if (updated && digest_of_builds(node_.state().game().config) != own_builds_) {
      log::write(log::Level::info,
                 "the world keeps its plugins, which have changed since this daemon joined");
    }
    node_.take_over(epoch, !updated && !settings_.plugins.empty());
    log::write(
        log::Level::info, "leading",
        {{"epoch", std::to_string(epoch)}, {"tick", std::to_string(node_.state().stamp().tick)}});
  });
  rejoin_.deployment_at_start = 0;
  services_.coordinator.route_to_self();
}

void Member::advance_leader() {
  leader_->advance();
  if (leader_->has_bad_disk()) std::ignore = leader_->hand_over("");
  const std::string reason = leader_->reason_to_resign();
  if (reason.empty()) return;
  step_down(reason);
  finish_switchover({Code::aborted, reason});
}

void Member::step_down(const std::string& why) {
  log::write(leader_->is_handing_over() ? log::Level::info : log::Level::warn, "stepping down",
             {{"cause", why}});
  leader_.reset();
  metrics_.cluster_lag_seconds = 0;
  context_.replication.promises.set_refusal(
      {Code::unavailable, "this daemon has stopped leading, as " + why});
  node_.inbox().push([this] { node_.step_down(); });
}

void Member::finish_switchover(const Status& status) {
  v1::SwitchoverResponse response;
  if (const std::optional<v1::ClusterRecord>& record = record_.current()) {
    response.set_leader(record->leader().address());
    response.set_epoch(record->epoch());
  }
  for (const SwitchedOver& done : std::exchange(switchovers_, {})) done(status, response);
}

}  // namespace orrery::server
