#include "cluster/standby_session.hpp"

#include <fmt/core.h>

#include "base/log.hpp"

namespace orrery::server {

StandbySession::StandbySession(const MemberContext& context, const v1::ClusterRecord& record,
                               std::shared_ptr<Link> link)
    : context_(context),
      cluster_id_(record.cluster_id()),
      epoch_(record.epoch()),
      link_(std::move(link)),
      sender_(*link_, context.replication.backlog, context.node.metrics()),
      heard_at_(context.now),
      round_start_(context.now) {}

StandbySession::~StandbySession() { close({Code::unavailable, "it no longer leads"}); }

void StandbySession::close(const Status& why) {
  if (!std::exchange(closed_, true)) link_->close(why);
}

void StandbySession::receive(const std::string& message) {
  if (closed_) return;
  heard_at_ = context_.now;
  v1::FollowRequest request;
  if (!request.ParseFromString(message)) request.Clear();
  if (peer_.id() == 0 && request.hello().standby().id() != 0) return greet(request.hello());
  if (sending_ && request.has_progress()) return note_progress(request.progress());
  close({Code::invalid_argument, "this is not what a standby sends"});
}

void StandbySession::greet(const v1::FollowRequest::Hello& hello) {
  if (hello.cluster_id() != cluster_id_) {
    return close({Code::failed_precondition, "it leads another cluster"});
  }
  if (hello.epoch() != epoch_) {
    return close(
        {Code::unavailable, fmt::format("it leads epoch {}, and not {}", epoch_, hello.epoch())});
  }
  peer_ = hello.standby();
  Node& node = context_.node;
  if (hello.timelines().empty()) {
    log::write(log::Level::info, "a standby fetches the world", {{"address", peer_.address()}});
    sending_ = true;
    return node.inbox().push(
        [&node, done = context_.bind(weak_from_this(), &StandbySession::send_world)] {
          node.export_world(done);
        });
  }
  History standby{.last_revision = hello.revision()};
  if (std::cmp_greater(hello.timelines_size(), History::max_timelines)) {
    return close({Code::invalid_argument, "the standby's history is too long"});
  }
  for (const auto& timeline : hello.timelines()) {
    standby.timelines.push_back({timeline.id(), timeline.first_revision()});
  }
  node.inbox().push(
      [&node, standby, done = context_.bind(weak_from_this(), &StandbySession::compare)] {
        done(standby, node.state().history());
      });
}

void StandbySession::compare(const History& standby, const History& leader) {
  const std::uint64_t shared = standby.shared_with(leader);
  const Backlog& backlog = context_.replication.backlog;
  if (shared != 0 && shared == standby.last_revision && backlog.has_all_after(shared)) {
    sending_ = following_ = true;
    round_revision_ = backlog.last_revision();
    return sender_.start_after(shared);
  }
  // The standby closes the link once it has this.
  v1::FollowResponse response;
  response.mutable_mismatch()->set_shared_revision(shared);
  response.mutable_mismatch()->set_in_backlog(backlog.has_all_after(shared));
  link_->send(response.SerializeAsString());
}

void StandbySession::send_world(const Status& status, const std::vector<StoredFile>& files) {
  if (!status.ok()) return close({Code::resource_exhausted, status.message});
  for (const StoredFile& file : files) sender_.add(file);
}

void StandbySession::note_progress(const v1::FollowRequest::Progress& progress) {
  sender_.acknowledge(progress.batches());
  if (!following_) return;
  synced_revision_ = progress.synced_revision();
  if (progress.synced_revision() < round_revision_) return;
  last_round_ = context_.now - std::exchange(round_start_, context_.now);
  round_revision_ = context_.replication.backlog.last_revision();
}

void StandbySession::advance(v1::FollowResponse::Batch header) {
  if (context_.now - heard_at_ > context_.timeout()) {
    close({Code::unavailable, "the standby was silent"});
  }
  if (closed_ || !sending_) return;
  // Until writes wait for it, the standby syncs at once, so that its rounds show its true speed.
  if (!awaited) header.set_sync_revision(std::max(header.sync_revision(), round_revision_));
  if (!sender_.send(header, context_.now)) {
    close({Code::out_of_range, "the standby has fallen behind by limits.backlog_bytes"});
  }
}

void StandbySession::announce_handover(std::uint64_t successor) {
  v1::FollowResponse response;
  response.mutable_handover()->set_successor(successor);
  if (following_) link_->send(response.SerializeAsString());
}

Duration StandbySession::lag() const { return context_.now - round_start_; }

bool StandbySession::is_near() const {
  return !closed_ && std::max(last_round_, lag()) < context_.timeout() / 4;
}

}  // namespace orrery::server
