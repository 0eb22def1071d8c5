#include "load/churn.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <iostream>
#include <mutex>

#include "client/process.hpp"
#include "load/audit.hpp"
#include "load/fixed_rate_loop.hpp"
#include "load/stream_reader.hpp"

namespace orrery::load {
namespace {

using Batch = std::vector<std::uint64_t>;

/// Subscribes to spawns and despawns, and to the adds and removals of one of the bundle's
/// components, with their values.
v1::ObserveRequest subscription_for(const std::string& bundle, const v1::DescribeResponse& world) {
  std::string known;
  for (const v1::Bundle& candidate : world.bundles()) {
    if (candidate.components().empty()) continue;
    known += (known.empty() ? "; it has " : ", ") + candidate.name();
    if (candidate.name() != bundle) continue;
    std::string component = candidate.components().begin()->first;
    for (const auto& [name, values] : candidate.components()) component = std::min(component, name);

    v1::ObserveRequest request;
    request.set_on_spawned(true);
    request.set_on_despawned(true);
    request.add_on_add(component);
    request.add_on_remove(component);
    request.set_include_values(true);
    return request;
  }
  throw std::runtime_error("--bundle: the world has no bundle \"" + bundle + '"' + known);
}

Audit::Stage stage_of(v1::Notification::Kind kind) {
  switch (kind) {
    case v1::Notification::KIND_SPAWNED:
      return Audit::Stage::spawned;
    case v1::Notification::KIND_ADDED:
      return Audit::Stage::added;
    case v1::Notification::KIND_REMOVED:
      return Audit::Stage::removed;
    case v1::Notification::KIND_DESPAWNED:
      return Audit::Stage::despawned;
    default:
      throw std::runtime_error("a stream sent a kind of notification that was not asked for");
  }
}

/// Reads one Observe stream and audits what it delivers.
class Subscriber {
 public:
  Subscriber(const Target& target, const v1::ObserveRequest& request)
      : client_(target.client_for_streams()),
        reader_(client_.call(request), [this](const auto& response) { record(response); }) {}

  void acknowledged(Audit::Write write, const v1::Stamp& stamp, const Batch& entities) {
    const std::scoped_lock lock(mutex_);
    audit_.acknowledged(write, stamp.revision(), entities);
  }

  /// If the stream failed or went silent, the notifications that it did not deliver count as lost.
  Audit::Counts finish() {
    try {
      client::wait_until([this] { return caught_up(); }, call_timeout);
    } catch (const std::exception& error) {
      std::cerr << "an Observe stream ended early: " << error.what() << '\n';
    }
    const std::scoped_lock lock(mutex_);
    return audit_.finish();
  }

 private:
  bool caught_up() {
    reader_.check();
    const std::scoped_lock lock(mutex_);
    return audit_.caught_up();
  }

  void record(const v1::ObserveResponse& response) {
    const std::scoped_lock lock(mutex_);
    for (const v1::Notification& notification : response.notifications()) {
      const Audit::Stage stage = stage_of(notification.kind());
      for (const std::uint64_t entity : notification.entities()) audit_.notified(stage, entity);
    }
    if (!response.partial()) audit_.reached(response.stamp().revision());
  }

  client::Client client_;
  std::mutex mutex_;
  Audit audit_;
  StreamReader<v1::ObserveResponse> reader_;
};

/// Alternates Spawn and Despawn calls at a fixed rate.
class Churn final : public Workload {
 public:
  Churn(const Target& target, ChurnOptions options)
      : options_(std::move(options)), client_(target.client_for_calls()) {
    const auto request = subscription_for(options_.bundle, client_.call(v1::DescribeRequest()));
    for (std::uint32_t i = 0; i < options_.streams; ++i) subscribers_.emplace_back(target, request);
    // One second's entities are spawned in advance, so that despawns run at the full rate from the
    // start.
    while (alive_.size() * options_.batch < options_.rate) spawn();
  }

  void start() override {
    loop_.emplace(
        Seconds(0.5 * options_.batch / options_.rate),
        [this](std::uint64_t iteration, Clock::time_point due) { write(iteration, due); });
  }

  std::string progress() override {
    loop_->check();
    return std::to_string(spawned_) + " spawned, " + std::to_string(despawned_) + " despawned";
  }

  void stop() override { seconds_ = loop_->stop().count(); }

  void finish(Report& report) override {
    while (!alive_.empty()) despawn();
    Audit::Counts total;
    for (Subscriber& subscriber : subscribers_) {
      const Audit::Counts counts = subscriber.finish();
      total.expected += counts.expected;
      total.lost += counts.lost;
      total.disordered += counts.disordered;
    }
    const Report::Gate rate = must_hold_rate(options_.rate);
    report.add("spawns_per_second", static_cast<double>(spawned_) / seconds_, rate);
    report.add("despawns_per_second", static_cast<double>(despawned_) / seconds_, rate);
    report.add("ack_median_ms", percentile(latency_ms_, 0.5));
    report.add("ack_p99_ms", percentile(latency_ms_, 0.99));
    report.add("notifications_expected", static_cast<double>(total.expected));
    report.add("notifications_lost", static_cast<double>(total.lost), must_be_zero);
    report.add("notifications_disordered", static_cast<double>(total.disordered), must_be_zero);
  }

 private:
  void write(std::uint64_t iteration, Clock::time_point due) {
    if (iteration % 2 == 0) {
      spawn();
      spawned_ += options_.batch;
    } else {
      despawn();
      despawned_ += options_.batch;
    }
    latency_ms_.push_back(Milliseconds(Clock::now() - due).count());
  }

  void spawn() {
    v1::SpawnRequest request;
    request.set_bundle(options_.bundle);
    request.set_count(options_.batch);
    const v1::SpawnResponse response = client_.call(request);
    const Batch& batch =
        alive_.emplace_back(response.entities().begin(), response.entities().end());
    if (batch.size() != options_.batch)
      throw std::runtime_error("Spawn gave the wrong count of ids");
    for (Subscriber& subscriber : subscribers_) {
      subscriber.acknowledged(Audit::Write::spawn, response.stamp(), batch);
    }
  }

  void despawn() {
    v1::DespawnRequest request;
    request.mutable_entities()->Add(alive_.front().begin(), alive_.front().end());
    const v1::DespawnResponse response = client_.call(request);
    for (Subscriber& subscriber : subscribers_) {
      subscriber.acknowledged(Audit::Write::despawn, response.stamp(), alive_.front());
    }
    alive_.pop_front();
  }

  ChurnOptions options_;
  client::Client client_;
  std::deque<Subscriber> subscribers_;
  std::deque<Batch> alive_;

  std::atomic<std::uint64_t> spawned_ = 0;
  std::atomic<std::uint64_t> despawned_ = 0;
  std::vector<double> latency_ms_;
  double seconds_ = 0;

  // This member is last, so that its thread is joined before the other members are destroyed.
  std::optional<FixedRateLoop> loop_;
};

}  // namespace

std::unique_ptr<Workload> make_churn(const Target& target, const ChurnOptions& options) {
  return std::make_unique<Churn>(target, options);
}

}  // namespace orrery::load
