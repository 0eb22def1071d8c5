// How a member finds its leader, and what it does when its own history does not fit the leader's.

#include <fmt/core.h>

#include "base/log.hpp"
#include "cluster/member.hpp"

namespace orrery::server {

void Member::advance_follower() {
  if (node_state_ == NodeState::open) {
    const Journal& journal = node_.persistence()->journal();
    if (!journal.admit_tick().ok()) {
      const std::string why = journal.failure();
      throw std::runtime_error("a standby cannot go on without its journal: " +
                               (why.empty() ? "the disk is too far behind" : why));
    }
  }
  // The copy keeps the follower alive, since `advance` may close its link and reset `follower_`.
  if (const std::shared_ptr<Follower> follower = follower_) return follower->advance();

  const std::optional<v1::ClusterRecord>& record = record_.current();
  if (!record || !directory_ || record_.proposal() || leaving_) return;
  if (node_state_ == NodeState::opening || record->leader().id() == directory_->id()) return;
  if (is_outdated(*record)) {
    return report_problem(
        fmt::format("the cluster's record is of epoch {}, and this member has seen {}. If the "
                    "coordinator was restored and no leader is running, use --cluster-force-epoch "
                    "{}. If the cluster is well, give this daemon an empty directory",
                    record->epoch(), own_epoch_, record->epoch()));
  }
  if (context_.now >= next_dial_at_) follow(*record);
}

void Member::follow(const v1::ClusterRecord& record) {
  if (record.leader().address() == settings_.cluster.advertise) {
    return on_link_closed(
        {Code::failed_precondition,
         "this daemon has that address (--advertise), but not the leader's directory"});
  }
  const auto heard = [this, cluster = record.cluster_id(), epoch = record.epoch()] {
    heard_at_ = context_.now;
    report_problem("");
    if (is_forced(epoch)) refuse_force();
    if (node_state_ != NodeState::open) return;
    own_epoch_ = epoch;
    context_.replication.promises.set_refusal({});
    directory_->join(cluster, &node_.persistence()->manifest());
  };
  const auto fetched = [this, cluster = record.cluster_id()](const std::vector<StoredFile>& files) {
    follower_.reset();
    directory_->install(cluster, files);
    ++metrics_.snapshots_fetched;
    open_node();
  };
  const auto handover = [this](std::uint64_t successor) {
    successor_ = successor;
    record_.poll(context_.now, {});
  };
  follower_ = std::make_shared<Follower>(
      context_,
      Follower::Events{heard, std::bind_front(&Member::on_mismatch, this), fetched, handover,
                       std::bind_front(&Member::on_link_closed, this)},
      std::bind_front(&Member::apply, this));
  follower_->connect(services_.dial, record, self(), node_state_ == NodeState::open);
}

void Member::on_link_closed(const Status& why) {
  using std::chrono::milliseconds;
  follower_.reset();
  const bool transient = why.code == Code::unavailable || why.code == Code::cancelled;
  const bool recent = context_.now - heard_at_ < context_.timeout();
  milliseconds delay(!transient ? 1000 : recent ? 20 : 200);
  // Each of these tries may cost the leader a snapshot.
  const bool costly = why.code == Code::resource_exhausted || why.code == Code::already_exists;
  if (costly && node_state_ == NodeState::closed) delay = std::chrono::seconds(10);
  next_dial_at_ = context_.now + delay;
  const std::optional<v1::ClusterRecord>& record = record_.current();
  if (!record || (transient && recent)) return;
  std::string problem = fmt::format("the leader at {} cannot be followed: {}",
                                    record->leader().address(), why.message);
  if (record->epoch() == 0) {
    problem += ". It is founding the cluster; if it is gone for good, use another cluster name";
  } else if (!lists(*record, directory_->id())) {
    problem += ". This member is not in sync, so it waits for one that is";
    if (directory_->has_world()) {
      problem += fmt::format("; if all those are gone for good, use --cluster-force-epoch {}",
                             record->epoch());
    }
  }
  report_problem(problem);
}

void Member::on_mismatch(const v1::FollowResponse::Mismatch& mismatch, std::uint64_t own_revision) {
  const std::uint64_t shared = mismatch.shared_revision();
  // What a member loses here was never promised. That is not known of any other directory.
  const bool is_member = directory_->cluster_id() && own_epoch_ != 0;
  if (shared == 0 || (shared < own_revision && !is_member)) {
    throw std::runtime_error(fmt::format(
        "{} holds {}. To join the cluster, give this daemon an empty directory. To keep this "
        "world, remove any file `member` from it, and start it first under a new cluster name",
        disk_.path_of(""),
        shared == 0 ? "another world than the cluster's"
                    : fmt::format("revisions after {} that the cluster never had", shared)));
  }
  log::write(log::Level::warn,
             mismatch.in_backlog()
                 ? "going back to the last revision that the leader shares"
                 : "the leader's backlog begins too late, so the world is fetched afresh",
             {{"revision", std::to_string(own_revision)}, {"shared", std::to_string(shared)}});
  rejoin_.diverged = false;
  rejoin(mismatch.in_backlog() ? shared : 0);
}

bool Member::apply(const Record& record) {
  if (diverged_) return false;
  try {
    node_.follow(record);
    return true;
  } catch (const std::runtime_error& error) {
    diverged_ = true;
    context_.post([this, how = std::string(error.what())] { on_diverged(how); });
    return false;
  }
}

void Member::on_diverged(const std::string& how) {
  log::write(log::Level::error, "this standby has computed another result than its leader",
             {{"error", how}});
  ++metrics_.divergences;
  ++rejoin_.divergences;
  // The record was not stored, so the directory is sound. A member that may have been elected
  // meanwhile is the only one that can lead, and so it must keep its id.
  rejoin_.diverged = !leader_ && !campaign_epoch_;
  rejoin(rejoin_.diverged ? std::optional<std::uint64_t>(0) : std::nullopt);
}

}  // namespace orrery::server
