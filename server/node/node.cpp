#include "node/node.hpp"

#include <fmt/core.h>

#include <orrery/host/inputs.hpp>

#include "base/log.hpp"
#include "base/memory.hpp"

namespace orrery::server {
namespace {

void require_memory_if_large(const Write::Action& action) {
  const std::uint64_t bytes = std::visit(
      [](const auto& write) -> std::uint64_t {
        if constexpr (requires { write.bytes; }) return write.bytes;
        return 0;
      },
      action);
  if (bytes >= mebibyte) require_memory_for(bytes, "a write of this size");
}

}  // namespace

Node::Node(const Settings& settings, std::unique_ptr<Game> game, Metrics& metrics,
           Services services)
    : settings_(settings),
      metrics_(metrics),
      services_(std::move(services)),
      threads_{[this](Inbox::Job job) { inbox_.push(std::move(job)); }, services_.journal_thread,
               services_.background_thread},
      responses_(metrics.response_bytes, settings.limits.response_bytes,
                 "responses that wait to be sent", "limits.response_bytes"),
      inputs_(metrics.input_bytes, settings.limits.input_bytes, "inputs that wait for a tick",
              "limits.input_bytes"),
      state_(std::move(game), settings.limits, {services_.codec.encode_verdicts}),
      reporter_(state_, metrics, settings.log_level == log::Level::debug),
      change_feed_(settings.limits, Time::clock::now, metrics),
      tracer_(settings.tick_rate),
      loop_(settings.tick_rate, Time::clock::now, inbox_, metrics, [this] { return tick(); }),
      watchers_(settings, state_, responses_, copy_buffers_, metrics,
                {threads_.tick, [this] { return loop_.paused(); }, services_.wake_streams}),
      crashes_(metrics) {
  if (!settings.cluster.url) return;
  const auto promised = [this](std::uint64_t revision) {
    const std::optional<Stamp> stamp = replication_->backlog.stamp_of(revision);
    if (stamp && change_feed_.mark_durable(*stamp)) services_.wake_streams();
  };
  replication_ = std::make_unique<Replication>(settings.limits, metrics, promised);
}

// The path of a write, from admission to its reply.
void Node::write(const Write& write, Acknowledge acknowledge) {
  require_room_for(write.request ? write.request->message.size() : 0);
  // A retry across a takeover must learn that the original was applied.
  if (write.timeline != 0 && write.timeline != state_.stamp().timeline &&
      !(replication_ && state_.request_ids().find(write))) {
    throw StatusError(Code::aborted, fmt::format("the write is for timeline {}, and this is {}",
                                                 write.timeline, state_.stamp().timeline));
  }

  // A retry shares the outcome of the original, and applies nothing.
  Reply reply{std::move(acknowledge), write.skip_sync && !replication_};
  if (const std::optional<RequestIds::Original> original = state_.request_ids().find(write)) {
    if (original->outcome) {
      ++metrics_.write_retries;
      return send(std::move(reply), original->outcome);
    }
    // The original is an Emit that waits for its verdicts, so the retry waits with it.
    input_leases_.emplace(original->write, lease_inputs(write, call_bytes));
    ++metrics_.write_retries;
    replies_.emplace(original->write, std::move(reply));
    return;
  }
  // An error in decoding counts only now, since a retry may name a type that has gone.
  if (write.error) throw StatusError(*write.error);
  if (const auto* push = std::get_if<PushAssetWrite>(&write.action); push && !push->values) {
    return write_once_parsed(write, std::move(reply.acknowledge));
  }
  if (!write.request_id.empty()) state_.request_ids().make_room();
  const auto* emit = std::get_if<EmitWrite>(&write.action);
  Lease lease = emit == nullptr ? nullptr : lease_inputs(write, emit->queue_bytes);
  require_memory_if_large(write.action);

  const FailStopScope fail_stop;
  Commit commit = state_.apply(WriteCommand{write});

  // The reply goes out with the commit that completes the write: this one, or a tick for an Emit.
  const WriteId id = commit.record.stamp.revision;
  if (lease) input_leases_.emplace(id, std::move(lease));
  replies_.emplace(id, std::move(reply));
  publish(std::move(commit));
}

void Node::write_once_parsed(const Write& push, Acknowledge acknowledge) {
  asset_loader_.parse_push(push, [this, acknowledge = std::move(acknowledge)](const Write& parsed) {
    try {
      write(parsed, acknowledge);
    } catch (const std::exception&) {
      acknowledge(current_status(), nullptr);
    }
  });
}

// Inputs whose reader is behind get half of the budget and half of the calls, so that they cannot
// keep out the other inputs and writes, one of which may be what would let the reader go on.
Lease Node::lease_inputs(const Write& write, std::uint64_t bytes) {
  const auto* emit = std::get_if<EmitWrite>(&write.action);
  const bool few_calls = replies_.size() < settings_.limits.calls / 2;
  if (emit == nullptr || (few_calls && inputs_.used() + bytes <= inputs_.limit() / 2))
    return inputs_.take(bytes);
  const Type* checked = nullptr;
  for (const Input& input : emit->inputs) {
    if (std::exchange(checked, &input.value.type()) == &input.value.type()) continue;
    const std::string& type = checked->name();
    if (!host::has_overdue_inputs(state_.game().app, type)) continue;
    throw StatusError(Code::resource_exhausted,
                      fmt::format("a reader of {} is behind, and the inputs that wait would hold "
                                  "over half of the limit ({})",
                                  type, few_calls ? "limits.input_bytes" : "limits.calls"));
  }
  return inputs_.take(bytes);
}

// Every commit passes here, whatever its source.
void Node::publish(Commit commit) {
  const FailStopScope fail_stop;
  const Record& record = commit.record;
  const bool is_batch = record.is<Record::Players>() || record.is<Record::Messages>();
  if (role_ == Role::leader && persistence_) {
    // A tick with nothing for Observe waits for the periodic flush, so a quiet world seldom syncs.
    // Batches of inputs are synced with the tick that follows them, for their verdicts.
    const bool can_wait = record.is<Record::Tick>() || is_batch;
    const bool urgent =
        !can_wait || !commit.changes.empty() || record.stamp.tick <= urgent_until_tick_;
    if (!std::exchange(secret_journalled_, true)) {
      commit.record.secret = std::make_shared<const WorldSecret>(state_.secret());
    }
    if (replication_) {
      if (urgent) replication_->promises.want(record.stamp.revision);
      add_to_backlog(record);
    }
    persistence_->journal().append(record, urgent);
  } else if (!replication_) {
    // The world is in memory, or the record came from the disk, so there is no sync to wait for.
    change_feed_.mark_durable(record.stamp);
  }

  if (change_feed_.append(std::move(commit.changes))) services_.wake_streams();
  // Time travel replays writes together with the next tick, so only that tick makes frames due.
  const bool is_write = record.is<Record::Write>() || is_batch;
  if (role_ == Role::leader || replication_ || !is_write) watchers_.on_commit(record);
  if (role_ == Role::leader && players_ != nullptr) players_->on_commit(commit);
  if (role_ == Role::leader && messages_ != nullptr) messages_->on_commit(commit);

  reporter_.report(commit);
  latest_report_ = commit.report;

  // Replies come last, so that a client that has one finds its write in the metrics too.
  for (const auto& [write, outcome] : commit.completions) {
    // An Emit that skips its verdicts is completed twice, and holds its inputs until the second.
    if (record.is<Record::Tick>()) input_leases_.erase(write);
    while (auto waiting = replies_.extract(write)) send(std::move(waiting.mapped()), outcome);
  }
}

void Node::send(Reply reply, const std::shared_ptr<const Outcome>& outcome) {
  if (!persistence_ || reply.skip_sync) return reply.acknowledge({}, outcome);
  when_promised(outcome->stamp.revision,
                [this, reply = std::move(reply), outcome](const Status& status) {
                  reply.acknowledge(status.ok() ? status : not_promised(status), outcome);
                });
}

void Node::when_promised(std::uint64_t revision, Journal::Waiter waiter) {
  if (!replication_) return persistence_->journal().when_synced(revision, std::move(waiter));
  // The standbys sync while this disk does.
  replication_->promises.want(revision);
  replication_->on_change();
  persistence_->journal().when_synced(
      revision, [this, revision, waiter = std::move(waiter)](const Status& status) mutable {
        if (!status.ok()) return waiter(status);
        replication_->promises.when_promised(revision, std::move(waiter));
      });
}

Status Node::not_promised(const Status& why) const {
  return {
      why.code,
      why.message + (replication_
                         ? ". This write may have been applied: send it again with its request_id"
                         : ". This write was applied, and is kept if Resume succeeds")};
}

Status Node::tick() {
  const Time start = Time::clock::now();
  if (Status status = apply_tick(); !status.ok()) return status;
  finish_tick(start);
  return {};
}

void Node::finish_tick(Time start) {
  const Duration commit_time = Time::clock::now() - start;
  if (role_ == Role::leader && players_ != nullptr) players_->on_tick();
  watchers_.on_tick(Time::clock::now() - start);
  trace_tick(start, commit_time);
}

Status Node::apply_tick() {
  if (role_ == Role::follower) {
    Status status = replayer_.value().step();
    if (!status.ok()) {
      log::write(log::Level::warn, "the replay is paused", {{"cause", status.message}});
    }
    return status;
  }
  Status status = persistence_ ? persistence_->journal().admit_tick() : Status();
  if (!status.ok()) return status;
  // While nothing can be promised, inputs wait as they do on a paused world.
  const bool takes_inputs = !replication_ || replication_->promises.refusal().ok();
  if (auto batch = takes_inputs && messages_ != nullptr ? messages_->take_batch() : nullptr) {
    publish(state_.apply(MessagesCommand{std::move(batch)}));
  }
  if (auto batch = takes_inputs && players_ != nullptr ? players_->take_batch() : nullptr) {
    publish(state_.apply(PlayersCommand{std::move(batch)}));
  }
  publish(state_.apply(TickCommand{.wall_time = wall_time_now()}));
  if (!crash().empty()) forget_crash();
  return {};
}

void Node::forget_crash() {
  crashes_.forget();
  threads_.background([this] { crashes_.remove_report(); });
}

void Node::trace_tick(Time start, Duration commit_time) {
  const Duration duration = Time::clock::now() - start;
  tracer_.on_tick(*latest_report_, {latest_report_->duration, commit_time, duration});
  const Duration pause = persistence_ ? persistence_->snapshotter().take_pause() : Duration();
  if (!tick_feed_.watched()) return;
  tick_feed_.publish(*latest_report_, duration, pause, state_.world().size());
  // While ticks run back to back, sending each one's timings would take a CPU from the next.
  if (!timings_unsent_since_) timings_unsent_since_ = start;
  if (start - *timings_unsent_since_ >= std::chrono::milliseconds(100)) send_timings();
}

void Node::send_timings() {
  if (std::exchange(timings_unsent_since_, std::nullopt)) services_.wake_streams();
}

void Node::record_crash(CrashReport& report) const noexcept {
  // A leader's parsers run beside the ticks, so the command in progress is not to blame for them.
  const bool beside =
      role_ == Role::leader && report.kind == host::GameCodeSite::Kind::asset_parser;
  report.activity = beside ? Activity::Kind::idle : state_.activity().kind();
  report.tick = state_.activity().tick();
  report.replaying =
      role_ == Role::follower && report.activity != Activity::Kind::migration ? 1 : 0;
  report.timeline = state_.stamp().timeline;
  report.builds = state_.activity().builds();
  if (report.activity != Activity::Kind::idle) crashes_.record(report);
}

void Node::flush_journal() {
  if (role_ == Role::leader && persistence_) persistence_->journal().flush();
}

void Node::run() {
  loop_.run([this] { send_timings(); });
  answer_waiting_emits();
}

void Node::answer_waiting_emits() {
  if (!replies_.empty() && !loop_.paused()) tick();
  const Status no_verdicts{
      Code::unavailable,
      persistence_ ? "the daemon is stopping. This write was applied: its inputs are on disk, and "
                     "get their verdicts after a restart"
                   : "the daemon is stopping. This write has no verdicts, and is lost with the "
                     "world, which is in memory only"};
  for (auto& waiting : std::exchange(replies_, {})) {
    when_durable([no_verdicts, reply = std::move(waiting.second)](const Status& status,
                                                                  const Stamp&) {
      reply.acknowledge(
          status.ok() ? no_verdicts
                      : Status{status.code, status.message + ". This write may have been applied"},
          nullptr);
    });
  }
}

void Node::on_second() {
  state_.recorder().expire();
  if (players_ != nullptr) players_->on_second();
  if (messages_ != nullptr) messages_->on_second();
  copy_buffers_.on_second(loop_.paused() ? std::nullopt : std::optional(state_.stamp().tick));
  // The bound keeps the end of a burst of writes from holding up a tick.
  state_.request_ids().expire(4096);
  if (persistence_) persistence_->snapshotter().on_second();
}

void Node::when_durable(Done done) {
  const Stamp& stamp = state_.stamp();
  if (!persistence_) return done({}, stamp);
  when_promised(stamp.revision,
                [done = std::move(done), stamp](const Status& status) { done(status, stamp); });
}

void Node::require_room_for(std::size_t bytes) {
  require_leader();
  if (persistence_) persistence_->journal().require_room_for(bytes);
  const Status refusal = replication_ ? replication_->promises.refusal() : Status();
  if (!refusal.ok()) throw StatusError({refusal.code, refusal.message, ""});
}

void Node::require_leader() const {
  refuse_if_standby();
  if (role_ == Role::leader) return;
  throw StatusError(Code::failed_precondition,
                    crash().empty()
                        ? "this daemon replays the past (--replay-to), which cannot be changed"
                        : "the world is read-only, as " + crash());
}

}  // namespace orrery::server
