#include "cluster/follower.hpp"

#include <orrery/host/quote.hpp>

#include "journal/encoding.hpp"

namespace orrery::server {

Follower::Follower(const MemberContext& context, Events events, Apply apply)
    : context_(context),
      events_(std::move(events)),
      apply_(std::move(apply)),
      heard_at_(context.now) {}

Follower::~Follower() {
  if (link_) link_->close({Code::cancelled, "the standby has left"});
}

void Follower::connect(const Dial& dial, const v1::ClusterRecord& record, const v1::Peer& self,
                       bool has_world) {
  has_world_ = has_world;
  link_ = dial(record.leader().address(), {context_.bind(weak_from_this(), &Follower::receive),
                                           context_.bind(weak_from_this(), &Follower::on_closed)});
  v1::FollowRequest request;
  *request.mutable_hello()->mutable_standby() = self;
  request.mutable_hello()->set_cluster_id(record.cluster_id());
  request.mutable_hello()->set_epoch(record.epoch());
  if (!has_world) return say_hello(request, {});
  // This comes after the records of any earlier link, which may still wait for the tick thread.
  Node& node = context_.node;
  node.inbox().push([&node, request, done = context_.bind(weak_from_this(), &Follower::say_hello)] {
    done(request, node.state().history());
  });
}

void Follower::say_hello(v1::FollowRequest request, const History& history) {
  v1::FollowRequest::Hello& hello = *request.mutable_hello();
  for (const History::Timeline& timeline : history.timelines) {
    v1::FollowRequest::Hello::Timeline& encoded = *hello.add_timelines();
    encoded.set_id(timeline.id);
    encoded.set_first_revision(timeline.first_revision);
  }
  hello.set_revision(hello_revision_ = history.last_revision);
  link_->send(request.SerializeAsString());
}

void Follower::receive(const std::string& message) {
  heard_at_ = context_.now;
  v1::FollowResponse response;
  if (!response.ParseFromString(message)) response.Clear();
  if (response.has_batch()) return take(*response.mutable_batch());
  if (response.has_handover()) return events_.handover(response.handover().successor());
  if (response.has_mismatch()) return events_.mismatch(response.mismatch(), hello_revision_);
  on_closed({Code::internal, "its message is malformed, or of a later release"});
}

void Follower::take(v1::FollowResponse::Batch& batch) {
  accepted_ = true;
  events_.heard();
  std::vector<Record> records;
  // The directory keeps a build only while its bytes live, and the node has yet to load these.
  std::vector<StoredFile> builds;
  try {
    for (v1::FollowResponse::Part& part : *batch.mutable_parts()) {
      std::optional<Record> record = take(part);
      if (!record) continue;
      std::ranges::move(std::exchange(files_, {}), std::back_inserter(builds));
      records.push_back(*std::move(record));
    }
  } catch (const std::runtime_error& error) {
    return on_closed({Code::internal, error.what()});
  }
  if (!has_world_) {
    if (files_.empty() || !snapshot_named(files_.back().name)) return on_applied();
    return events_.fetched(std::exchange(files_, {}));
  }

  context_.replication.promises.limit_to(batch.promised_revision());
  batch.clear_parts();
  Node& node = context_.node;
  node.inbox().push([&node, apply = apply_, batch, records = std::move(records), builds,
                     done = context_.bind(weak_from_this(), &Follower::on_applied)] {
    if (!std::ranges::all_of(records, apply)) return;
    node.follow_pause(batch.paused());
    // Waiting for the revision is what starts the sync.
    node.persistence()->journal().when_synced(
        std::min(batch.sync_revision(), node.state().stamp().revision), [](const Status&) {});
    done();
  });
}

std::optional<Record> Follower::take(v1::FollowResponse::Part& part) {
  if (pieces_.empty()) {
    pieces_ = std::move(*part.mutable_data());
  } else {
    pieces_ += part.data();
  }
  if (part.more()) return std::nullopt;
  std::string bytes = std::exchange(pieces_, {});
  if (part.file().empty()) {
    std::optional<Record> record = has_world_ ? decode_record(bytes) : std::nullopt;
    if (!record) throw std::runtime_error("its record is malformed, or of a later release");
    record->stamp.timeline = part.timeline();
    return record;
  }
  if (!is_build_name(part.file()) && (has_world_ || !snapshot_named(part.file()))) {
    throw std::runtime_error("it sent the unknown file " + host::quote(part.file()));
  }
  files_.push_back({part.file(), std::make_shared<const std::string>(std::move(bytes))});
  if (has_world_) context_.node.persistence()->store_build(files_.back());
  return std::nullopt;
}

void Follower::on_applied() {
  ++applied_batches_;
  advance();
}

void Follower::advance() {
  constexpr std::chrono::milliseconds report_period{100};
  constexpr std::uint64_t batches_per_report = 4;
  if (context_.now - heard_at_ > context_.timeout()) {
    return on_closed({Code::unavailable, "it is silent"});
  }
  if (!accepted_) return;
  const std::uint64_t synced = context_.replication.promises.revisions().synced;
  if (reported_at_ && context_.now < *reported_at_ + report_period &&
      synced == reported_.synced_revision() &&
      applied_batches_ < reported_.batches() + batches_per_report) {
    return;
  }
  reported_at_ = context_.now;
  reported_.set_batches(applied_batches_);
  reported_.set_synced_revision(synced);
  v1::FollowRequest request;
  *request.mutable_progress() = reported_;
  link_->send(request.SerializeAsString());
}

void Follower::on_closed(const Status& why) { events_.closed(why); }

}  // namespace orrery::server
