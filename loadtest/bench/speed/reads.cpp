#include <algorithm>
#include <random>
#include <stdexcept>

#include "bench/measured_daemon.hpp"
#include "bench/speed/groups.hpp"
#include "bench/table.hpp"
#include "client/temporary_folder.hpp"
#include "load/query_tables.hpp"

namespace orrery::bench {
namespace {

constexpr std::array all_components{"Transform", "Velocity", "Mass", "Health", "Sprite", "AI"};

client::Arguments million_of(std::uint32_t entities, const Options& options) {
  return {"--plugin",  "million",
          "--workers", std::to_string(options.workers.back()),
          "--set",     "million.entities=" + std::to_string(entities)};
}

void require_count(std::size_t count, std::size_t expected, const std::string& read) {
  if (count != expected) throw std::runtime_error(read + " gave the wrong number of entities");
}

template <class Request>
Request with_all_fields(Request request = {}) {
  for (const char* component : all_components) request.add_fields(component);
  return request;
}

/// Returns the number of matches, and checks that the limit leaves the rows that were sent.
std::uint64_t run_query(const client::Client& client, const v1::QueryRequest& request) {
  const auto stream = client.call(request);
  std::uint64_t rows = 0;
  std::uint64_t matched = 0;
  for (v1::QueryResponse response; stream->read(response); matched = response.matched()) {
    for (const v1::Table& table : response.tables()) rows += table.entities_size();
  }
  require_count(rows, request.limit() == 0 ? matched : std::min(matched, request.limit()), "Query");
  return matched;
}

std::size_t first_frame_rows(const client::Client& client, const v1::View& view) {
  v1::WatchRequest request;
  *request.add_set() = view;
  const auto stream = client.call(request);
  std::size_t rows = 0;
  for (v1::WatchResponse response; stream->read(response);) {
    for (const v1::ViewDelta& delta : response.deltas()) {
      for (const v1::Table& table : delta.entered()) rows += table.entities_size();
    }
    if (!response.partial()) break;
  }
  return rows;
}

std::size_t existing_spawns(const client::Client& client) {
  v1::ObserveRequest request;
  request.set_on_spawned(true);
  request.set_include_existing(true);
  request.set_include_values(true);
  for (const char* component : all_components) request.add_on_add(component);
  const auto stream = client.call(request);
  std::size_t rows = 0;
  for (v1::ObserveResponse response; stream->read(response);) {
    for (const v1::Notification& notification : response.notifications()) {
      if (notification.type().empty()) rows += notification.rows();
    }
    if (!response.partial()) break;
  }
  return rows;
}

void measure_limit(const Options& options, ResultTable& results) {
  const std::array sizes{std::min(10 * options.entities, 50'000'000U),
                         std::max(options.entities / 100, 1U)};
  MeasuredDaemon large(million_of(sizes[0], options));
  MeasuredDaemon small(million_of(sizes[1], options));
  auto request = with_all_fields<v1::QueryRequest>();
  request.set_limit(1);
  const auto query_large = [&] {
    require_count(run_query(large.client, request), sizes[0], "Query");
  };
  const auto query_small = [&] {
    require_count(run_query(small.client, request), sizes[1], "Query");
  };
  const auto growth_mb = [](MeasuredDaemon& daemon, const std::function<void()>& query) {
    daemon.client.call(v1::GetStatusRequest());
    daemon.reset_peak_memory();
    const double before = daemon.resident_mb("VmHWM");
    query();
    return daemon.resident_mb("VmHWM") - before;
  };
  const double large_mb = growth_mb(large, query_large);
  const double small_mb = growth_mb(small, query_small);
  const auto seconds =
      median_seconds(options.rounds * (options.ticks + 4) / 5, {query_large, query_small});
  const std::string yardstick = "on " + format_count(sizes[1]);
  results.add_ratio("Query with a limit of 1, " + format_count(sizes[0]) + " entities",
                    1e6 * seconds[0], 1e6 * seconds[1], "us", yardstick, 1.2);
  results.add({.work = "The memory that it takes",
               .measured = format_decimal(large_mb) + " MB",
               .baseline = yardstick + ": " + format_decimal(small_mb) + " MB",
               .result = large_mb - small_mb,
               .unit = " MB more",
               .limit = 1});
}

/// One read, which checks its own answer.
struct TimedRead {
  std::string name;
  std::function<void()> run;
  std::vector<double> hold_ms{};
};

/// Returns a tenth of the entities, at most as many as one Get can send, in random order.
std::vector<std::uint64_t> some_ids(const client::Client& client) {
  std::vector<std::uint64_t> ids;
  for (const v1::Table& table : load::query_tables(client, {})) {
    ids.insert(ids.end(), table.entities().begin(), table.entities().end());
  }
  std::ranges::shuffle(ids, std::minstd_rand());
  ids.resize(std::min<std::size_t>((ids.size() + 9) / 10, 100'000));
  return ids;
}

std::vector<TimedRead> large_reads(const client::Client& client, std::size_t entities) {
  const auto all = with_all_fields<v1::QueryRequest>();
  v1::QueryRequest half = all;
  v1::Comparison& light = *half.mutable_selector()->add_where();
  light.set_field("Mass.value");
  light.set_op(v1::Comparison::OP_LT);
  light.mutable_value()->set_number_value(1.5);

  const std::vector<std::uint64_t> ids = some_ids(client);
  v1::QueryRequest named = all;
  named.mutable_selector()->mutable_entities()->mutable_ids()->Add(ids.begin(), ids.end());
  v1::GetRequest get;
  get.mutable_entities()->Add(ids.begin(), ids.begin() + (std::ssize(ids) + 19) / 20);

  const auto everything = with_all_fields<v1::View>();
  v1::View nearest = everything;
  v1::Region& region = *nearest.mutable_region();
  for (const char* axis : {"Transform.position.x", "Transform.position.z"}) {
    region.add_axes(axis);
    region.add_center(2048);
  }
  region.set_radius(8192);
  region.set_nearest(100);

  const auto counted = [](const std::string& name, std::size_t expected, const auto& count) {
    return TimedRead{name, [=] { require_count(count(), expected, name); }};
  };
  const client::Client* const on = &client;
  return {counted("Query of everything", entities, [=] { return run_query(*on, all); }),
          {"Query of half, by a condition", [=] { run_query(*on, half); }},
          counted("Query of " + format_count(ids.size()) + " by id", ids.size(),
                  [=] { return run_query(*on, named); }),
          counted("Get of " + format_count(get.entities_size()), get.entities_size(),
                  [=] { return on->call(get).entities_size(); }),
          counted("Observe of all that exists", entities, [=] { return existing_spawns(*on); }),
          counted("A first frame of everything", entities,
                  [=] { return first_frame_rows(*on, everything); }),
          counted("A first frame of the nearest 100", std::min<std::size_t>(entities, 100),
                  [=] { return first_frame_rows(*on, nearest); })};
}

void measure_holds(const Options& options, ResultTable& results) {
  using client::operator+;
  const client::TemporaryFolder folder;
  const MeasuredDaemon daemon(million_of(options.entities, options) +
                              client::Arguments{"--data-dir", folder.path()});
  Simulation same("million", {{"entities", std::to_string(options.entities)}}, 1);
  std::uint64_t hash = 0;
  std::vector<TimedRead> reads = large_reads(daemon.client, options.entities);
  reads.push_back({"Hash", [&] { hash = daemon.hash(); }});

  // A call is counted once it has returned, which the next call shows.
  const auto rise_ms = [&](const std::string& metric, const std::function<void()>& work) {
    const double before = daemon.metric(metric);
    work();
    daemon.client.call(v1::ListAssetsRequest());
    return 1000 * (daemon.metric(metric) - before);
  };
  std::vector<double> snapshot_ms;
  for (unsigned round = 0; round < options.rounds; ++round) {
    daemon.step(1);
    same.run(1);
    snapshot_ms.push_back(rise_ms("orrery_snapshot_pause_duration_seconds_sum",
                                  [&] { daemon.client.call(v1::SnapshotRequest()); }));
    for (TimedRead& read : reads) {
      read.hold_ms.push_back(rise_ms("orrery_rpc_busy_seconds_total", read.run));
    }
    if (hash != same.app().world().hash()) throw std::runtime_error("the daemon's hash is wrong");
  }
  for (const TimedRead& read : reads) {
    results.add_ratio("Pause at " + format_count(options.entities) + ": " + read.name,
                      load::percentile(read.hold_ms, 0.5), load::percentile(snapshot_ms, 0.5), "ms",
                      "a snapshot's", 1);
  }
}

}  // namespace

void measure_reads(const Options& options, ResultTable& results) {
  measure_crowd(options, results);
  measure_limit(options, results);
  measure_holds(options, results);
}

}  // namespace orrery::bench
