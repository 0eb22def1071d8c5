#include <algorithm>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <thread>

#include "bench/measured_daemon.hpp"
#include "bench/speed/groups.hpp"
#include "bench/table.hpp"
#include "load/fixed_rate_loop.hpp"
#include "load/query_tables.hpp"
#include "load/stream_reader.hpp"
#include "load/view_copy.hpp"

namespace orrery::bench {
namespace {

constexpr double crowd_tick_rate = 60;
constexpr std::uint32_t crowd_nearest = 100;
/// Every view's region covers the whole crowd, so only `nearest` narrows it.
constexpr double crowd_radius = 8192;

/// One stream, with a view for each of some players.
class CrowdGateway {
 public:
  CrowdGateway(const std::string& address, std::vector<std::uint64_t> players)
      : players_(std::move(players)),
        copies_(players_.size()),
        client_(address, std::chrono::hours(1)),
        reader_(client_.call(request()), [this](const auto& response) { record(response); }) {}

  [[nodiscard]] std::uint64_t frames() {
    const std::scoped_lock lock(mutex_);
    return frames_;
  }

  /// Waits for the paused world's frame, and checks every tenth view against all the positions.
  void verify(std::uint64_t revision, const load::PositionIndex& positions) {
    const auto caught_up = [&] {
      reader_.check();
      const std::scoped_lock lock(mutex_);
      return revision_ == revision;
    };
    if (!client::wait_until(caught_up, load::call_timeout)) {
      throw std::runtime_error("a stream did not catch up with the paused world");
    }
    const std::scoped_lock lock(mutex_);
    for (std::size_t view = 0; view < players_.size(); view += 10) {
      if (copies_[view].mismatches(positions.nearest(players_[view], crowd_nearest)) == 0) continue;
      throw std::runtime_error("a view does not hold the nearest entities");
    }
  }

 private:
  [[nodiscard]] v1::WatchRequest request() const {
    v1::WatchRequest request;
    for (const std::uint64_t player : players_) {
      v1::View& view = *request.add_set();
      view.set_id(request.set_size() - 1);
      view.add_fields(load::position_field);
      v1::Region& region = *view.mutable_region();
      region.add_axes("Transform.position.x");
      region.add_axes("Transform.position.z");
      region.set_follow(player);
      region.set_radius(crowd_radius);
      region.set_nearest(crowd_nearest);
    }
    return request;
  }

  void record(const v1::WatchResponse& response) {
    const std::scoped_lock lock(mutex_);
    for (const v1::ViewDelta& delta : response.deltas()) copies_.at(delta.view()).apply(delta);
    revision_ = response.partial() ? 0 : response.stamp().revision();
    frames_ += response.partial() ? 0 : 1;
  }

  std::vector<std::uint64_t> players_;
  std::mutex mutex_;
  std::vector<load::ViewCopy> copies_;
  std::uint64_t revision_ = 0;
  std::uint64_t frames_ = 0;
  client::Client client_;
  load::StreamReader<v1::WatchResponse> reader_;
};

struct CrowdRun {
  std::vector<double> acknowledgement_ms;
  double seconds = 0;
  std::uint64_t ticks = 0;
  std::uint64_t frames = 0;
};

std::vector<v1::Table> all_positions(const client::Client& client) {
  v1::QueryRequest request;
  request.add_fields(load::position_field);
  return load::query_tables(client, request);
}

/// Runs the world with that many views, and times writes from when they were due.
void run_crowd(const MeasuredDaemon& daemon, std::size_t views, std::chrono::milliseconds time,
               CrowdRun& run) {
  std::vector<std::uint64_t> ids;
  for (const v1::Table& table : all_positions(daemon.client)) {
    ids.insert(ids.end(), table.entities().begin(), table.entities().end());
  }
  std::vector<std::uint64_t> players(views);
  for (std::size_t i = 0; i < views; ++i) players[i] = ids[i * ids.size() / views];
  std::optional<CrowdGateway> gateway;
  if (views != 0) gateway.emplace(daemon.address(), std::move(players));
  v1::UpdateRequest update;
  update.add_entities(ids[0]);
  (*(*update.mutable_set())["Mass"].mutable_fields())["value"].set_number_value(1);

  const std::uint64_t first_tick = daemon.client.call(v1::ResumeRequest()).stamp().tick();
  // The interval shares no factor with the period, so writes meet every phase of a tick.
  load::FixedRateLoop writes(load::Seconds(1.0 / 97), [&](std::uint64_t, Clock::time_point due) {
    daemon.client.call(update);
    run.acknowledgement_ms.push_back(milliseconds_since(due));
  });
  std::this_thread::sleep_for(time);
  run.seconds += writes.stop().count();
  const v1::Stamp paused = daemon.client.call(v1::PauseRequest()).stamp();
  run.ticks += paused.tick() - first_tick;
  if (!gateway) return;
  run.frames += gateway->frames() - 1;
  gateway->verify(paused.revision(), load::PositionIndex(all_positions(daemon.client)));
}

}  // namespace

void measure_crowd(const Options& options, ResultTable& results) {
  const std::uint32_t entities = std::max(options.entities / 10, 1U);
  const std::size_t views = std::clamp(entities / 200, 1U, 500U);
  const MeasuredDaemon daemon({"--plugin", "million", "--tick-rate", "60", "--workers",
                               std::to_string(options.workers.back()), "--set",
                               "million.entities=" + std::to_string(entities)});
  CrowdRun without;
  CrowdRun with;
  for (unsigned round = 0; round < (options.rounds + 1) / 2; ++round) {
    run_crowd(daemon, 0, std::chrono::milliseconds(2 * options.ticks), without);
    run_crowd(daemon, views, std::chrono::milliseconds(7 * options.ticks), with);
  }
  const auto median = [](const CrowdRun& run) {
    return load::percentile(run.acknowledgement_ms, 0.5);
  };
  const auto rate = [&](std::uint64_t count) { return static_cast<double>(count) / with.seconds; };
  results.add({.work = "Acknowledgement, " + std::to_string(views) + " nearest-100 views on " +
                       format_count(entities),
               .measured = format_decimal(median(with)) + " ms",
               .baseline = "no views: " + format_decimal(median(without)) + " ms",
               .result = median(with) * crowd_tick_rate / 1000,
               .unit = " ticks",
               .limit = 1});
  results.add({.work = "Ticks a second with those views",
               .measured = format_decimal(rate(with.ticks), 1) + ", with " +
                           format_decimal(rate(with.frames), 1) + " frames",
               .baseline = "tick rate: 60",
               .result = rate(with.ticks) / crowd_tick_rate,
               .bound = ResultRow::Bound::at_least,
               .limit = 0.98});
}

}  // namespace orrery::bench
