#include "cluster/leader.hpp"

#include <fmt/core.h>

#include <limits>

#include "base/log.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t max_standbys = 16;

void log_changes(const v1::ClusterRecord& before, const v1::ClusterRecord& after) {
  for (const v1::Peer& peer : before.in_sync()) {
    if (lists(after, peer.id())) continue;
    log::write(log::Level::warn, "a standby is no longer in sync", {{"address", peer.address()}});
  }
  for (const v1::Peer& peer : after.in_sync()) {
    if (lists(before, peer.id())) continue;
    log::write(log::Level::info, "a standby is in sync", {{"address", peer.address()}});
  }
}

}  // namespace

Leader::Leader(const MemberContext& context, SharedRecord& shared)
    : context_(context),
      shared_(shared),
      promises_(context.replication.promises),
      record_(shared.current().value()),
      started_(context.now),
      unblocked_at_(context.now),
      synced_at_(context.now) {
  for (const v1::Peer& peer : record_.in_sync()) expected_.insert(peer.id());
  limit_promises();
}

Leader::~Leader() { promises_.limit_to(0); }

std::shared_ptr<StandbySession> Leader::accept(std::shared_ptr<Link> link) {
  if (sessions_.size() >= max_standbys) {
    link->close(
        {Code::resource_exhausted, fmt::format("a leader has at most {} standbys", max_standbys)});
    return nullptr;
  }
  return sessions_.emplace_back(
      std::make_shared<StandbySession>(context_, record_, std::move(link)));
}

void Leader::on_record() {
  const std::optional<v1::ClusterRecord>& seen = shared_.current();
  if (seen && seen->cluster_id() != record_.cluster_id()) return;
  if (seen && seen->epoch() == record_.epoch()) {
    log_changes(record_, *seen);
    record_ = *seen;
    return;
  }
  // Nobody else can have taken over while every standby that might have is still following.
  if (!all_listed_keep_up() || handover_) return;
  log::write(log::Level::warn,
             "the coordinator has lost the cluster's record, so it is written again");
  shared_.propose(record_);
}

void Leader::advance() {
  drop_closed_sessions();
  for (const auto& session : sessions_) {
    session->awaited = session->awaited ? keeps_up(session->peer().id()) : session->is_near();
  }
  limit_promises();
  if (all_listed_keep_up()) unblocked_at_ = context_.now;
  if (handover_ && handover_->announced) return;
  if (!handover_) update_list();

  const PromiseGate::Revisions revisions = promises_.revisions();
  if (std::exchange(synced_revision_, revisions.synced) != revisions.synced ||
      revisions.synced == context_.replication.backlog.last_revision()) {
    synced_at_ = context_.now;
  }
  v1::FollowResponse::Batch header;
  header.set_sync_revision(revisions.wanted);
  header.set_promised_revision(revisions.promised);
  // A failed journal pauses only this member.
  header.set_paused(context_.node.loop().paused() &&
                    context_.node.persistence()->journal().failure().empty());
  Duration lag{};
  for (const auto& session : sessions_) {
    session->advance(header);
    lag = std::max(lag, session->lag());
  }
  context_.node.metrics().cluster_lag_seconds = std::chrono::duration<double>(lag).count();
  if (handover_) advance_handover();
}

void Leader::drop_closed_sessions() {
  for (const auto& session : sessions_) {
    const std::uint64_t id = session->peer().id();
    expected_.erase(id);
    if (id != 0 && find(id) != session.get()) {
      session->close({Code::aborted, "the standby has connected again"});
    } else if (id != 0 && has_anothers_address(*session)) {
      session->close(
          {Code::already_exists, fmt::format("another member has the address {} (--advertise)",
                                             session->peer().address())});
    }
  }
  std::erase_if(sessions_, [](const auto& session) { return session->closed(); });
}

bool Leader::has_anothers_address(const StandbySession& session) const {
  const auto first = std::ranges::find_if(sessions_, [&](const auto& other) {
    return !other->closed() && other->peer().address() == session.peer().address();
  });
  return first != sessions_.end() && (*first)->peer().id() != session.peer().id();
}

void Leader::limit_promises() {
  std::uint64_t limit = std::numeric_limits<std::uint64_t>::max();
  const auto wait_for = [&](const StandbySession* session) {
    limit = std::min(limit, session == nullptr ? 0 : session->synced_revision().value_or(0));
  };
  for (const v1::Peer& peer : record_.in_sync()) wait_for(find(peer.id()));
  if (const auto& proposal = shared_.proposal()) {
    for (const v1::Peer& peer : proposal->in_sync()) wait_for(find(peer.id()));
  }
  for (const auto& session : sessions_) {
    if (session->awaited) wait_for(session.get());
  }
  const bool lacks_standby = context_.settings.require_standby && record_.in_sync().empty();
  promises_.limit_to(lacks_standby ? 0 : limit);
  promises_.set_refusal(
      lacks_standby ? Status{Code::unavailable, "no standby is in sync (--cluster-require-standby)"}
                    : Status());
}

void Leader::update_list() {
  const std::optional<v1::ClusterRecord>& seen = shared_.current();
  if (shared_.proposal() || !seen || seen->cluster_id() != record_.cluster_id() ||
      seen->epoch() != record_.epoch()) {
    return;
  }
  const std::uint64_t promised = promises_.revisions().promised;
  std::vector<const v1::Peer*> listed;
  for (const v1::Peer& peer : record_.in_sync()) {
    if (keeps_up(peer.id())) listed.push_back(&peer);
  }
  bool changed = std::ssize(listed) != record_.in_sync_size() || record_.challenger() != 0;
  for (const auto& session : sessions_) {
    if (!session->awaited || lists(record_, session->peer().id())) continue;
    if (session->synced_revision() < promised || !shared_.failure().empty()) continue;
    listed.push_back(&session->peer());
    changed = true;
  }
  if (!changed) return;
  v1::ClusterRecord next = record_;
  next.clear_challenger();
  next.clear_in_sync();
  for (const v1::Peer* peer : listed) *next.add_in_sync() = *peer;
  shared_.propose(std::move(next));
}

// The latest link counts, if a standby has made two.
const StandbySession* Leader::find(std::uint64_t id) const {
  for (const auto& session : std::views::reverse(sessions_)) {
    if (session->peer().id() == id) return session.get();
  }
  return nullptr;
}

bool Leader::keeps_up(std::uint64_t id) const {
  const Duration patience = context_.timeout() / 2;
  const StandbySession* const session = find(id);
  if (session == nullptr) return expected_.contains(id) && context_.now - started_ < patience;
  // A listed standby that lacks a promised revision has had its disk rolled back.
  const std::optional<std::uint64_t> synced = session->synced_revision();
  if (lists(record_, id) && synced && *synced < promises_.revisions().promised) return false;
  return !session->closed() && session->lag() < patience;
}

bool Leader::all_listed_keep_up() const {
  const auto all_keep_up = [this](const v1::ClusterRecord& record) {
    return std::ranges::all_of(record.in_sync(),
                               [this](const v1::Peer& peer) { return keeps_up(peer.id()); });
  };
  return all_keep_up(record_) && (!shared_.proposal() || all_keep_up(*shared_.proposal()));
}

Status Leader::hand_over(const std::string& address) {
  if (handover_) return {Code::failed_precondition, "a switchover is under way"};
  if (address == record_.leader().address()) {
    return {Code::failed_precondition, address + " leads already"};
  }
  if (!shared_.failure().empty()) {
    return {Code::failed_precondition, "the coordinator cannot be used: " + shared_.failure()};
  }
  const StandbySession* best = nullptr;
  for (const v1::Peer& peer : record_.in_sync()) {
    const StandbySession* const session = find(peer.id());
    if (session == nullptr || !keeps_up(peer.id())) continue;
    if (!address.empty() && peer.address() != address) continue;
    if (best == nullptr || session->synced_revision() > best->synced_revision()) best = session;
  }
  if (best == nullptr) {
    return {Code::failed_precondition,
            address.empty() ? "no standby is in sync"
                            : fmt::format("no standby in sync advertises {}", address)};
  }
  handover_ = Handover{best->peer(), context_.now};
  log::write(log::Level::info, "handing over", {{"to", best->peer().address()}});
  context_.replication.redirect = std::make_shared<const Redirect>(
      Redirect{best->peer().address(), best->peer().players_url()});
  Node& node = context_.node;
  node.inbox().push([&node, done = context_.bind(weak_from_this(), &Leader::on_stepped_down)] {
    node.step_down();
    node.when_durable([](const Status&, const Stamp&) {});
    done(node.state().stamp().revision);
  });
  return {};
}

void Leader::on_stepped_down(std::uint64_t last_revision) {
  handover_->last_revision = last_revision;
  advance();
}

void Leader::advance_handover() {
  const StandbySession* const successor = find(handover_->successor.id());
  const std::optional<std::uint64_t> last = handover_->last_revision;
  if (!last || successor == nullptr || successor->synced_revision() < last) return;
  // The writes that wait are answered first, unless this disk or a third member holds them up.
  const bool answered =
      promises_.revisions().promised >= *last || has_bad_disk() || !all_listed_keep_up();
  if (!answered || shared_.proposal()) return;
  handover_->announced = true;
  for (const auto& session : sessions_) session->announce_handover(handover_->successor.id());
}

bool Leader::has_bad_disk() const {
  return context_.now - synced_at_ > 2 * context_.timeout() ||
         !context_.node.persistence()->journal().failure().empty();
}

std::string Leader::reason_to_resign() const {
  if (handover_) {
    const bool lost = !handover_->announced && !keeps_up(handover_->successor.id());
    const bool late = context_.now - handover_->started > context_.timeout();
    return lost || late ? handover_->successor.address() + " did not take over" : "";
  }
  return context_.now - unblocked_at_ > 2 * context_.timeout()
             ? "it reaches neither a standby nor the coordinator"
             : "";
}

void Leader::describe_standbys(v1::GetClusterResponse& out) const {
  const std::uint64_t last = context_.replication.backlog.last_revision();
  for (const auto& session : sessions_) {
    const v1::Peer& peer = session->peer();
    if (peer.id() == 0) continue;
    const auto found = std::ranges::find(*out.mutable_members(), peer.id(), &v1::ClusterMember::id);
    v1::ClusterMember& member = found == out.mutable_members()->end() ? *out.add_members() : *found;
    member.set_id(peer.id());
    member.set_address(peer.address());
    member.set_connected(true);
    const std::optional<std::uint64_t> synced = session->synced_revision();
    if (!lists(record_, peer.id())) {
      member.set_role(synced ? v1::ClusterMember::ROLE_CATCHING_UP
                             : v1::ClusterMember::ROLE_STARTING);
    }
    member.set_synced_revision(synced.value_or(0));
    member.set_lag_revisions(last - std::min(last, synced.value_or(0)));
    member.set_lag_seconds(
        member.lag_revisions() == 0 ? 0 : std::chrono::duration<double>(session->lag()).count());
  }
}

}  // namespace orrery::server
