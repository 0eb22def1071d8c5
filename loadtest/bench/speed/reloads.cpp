#include <algorithm>
#include <future>
#include <stdexcept>

#include "bench/measured_daemon.hpp"
#include "bench/speed/groups.hpp"
#include "client/temporary_folder.hpp"

namespace orrery::bench {
namespace {

/// Makes the call while another client reads a resource over and over, and returns the longest
/// that a read took. Reads wait for the tick thread, so that is how long the call held it up.
template <class Request>
double pause_ms(const MeasuredDaemon& daemon, const std::string& resource, const Request& request) {
  v1::GetRequest get;
  get.add_resources(resource);
  auto call = std::async(std::launch::async, [&] { daemon.client.call(request); });
  double longest = 0;
  do {
    const Clock::time_point start = Clock::now();
    daemon.client.call(get);
    longest = std::max(longest, milliseconds_since(start));
  } while (call.wait_for(std::chrono::microseconds(200)) != std::future_status::ready);
  call.get();
  return longest;
}

v1::ReloadPluginRequest reload_of(const std::string& plugin) {
  v1::ReloadPluginRequest request;
  request.set_name(plugin);
  return request;
}

double median_of(const std::vector<double>& times) { return load::percentile(times, 0.5); }

void measure_world_reloads(const Options& options, ResultTable& results) {
  using client::operator+;
  const unsigned workers = options.workers.back();
  const client::Arguments flags{
      "--workers", std::to_string(workers),
      "--plugin",  "million",
      "--set",     "million.entities=" + std::to_string(options.entities)};
  const client::TemporaryFolder folder;
  const client::Arguments stored{"--snapshot-seconds", "86400", "--data-dir"};
  const MeasuredDaemon never_reloaded(flags + stored + client::Arguments{folder.path() / "a"});
  const MeasuredDaemon with_folder(flags + stored + client::Arguments{folder.path() / "b"});
  const MeasuredDaemon in_memory(flags);

  std::vector<double> snapshot_ms;
  std::vector<double> with_folder_ms;
  std::vector<double> in_memory_ms;
  for (unsigned round = 0; round < 2 * options.rounds - 1; ++round) {
    for (const MeasuredDaemon* daemon : {&never_reloaded, &with_folder, &in_memory})
      daemon->step(1);
    snapshot_ms.push_back(pause_ms(never_reloaded, "Totals", v1::SnapshotRequest()));
    in_memory_ms.push_back(pause_ms(in_memory, "Totals", reload_of("million")));
    with_folder_ms.push_back(pause_ms(with_folder, "Totals", reload_of("million")));
    // This waits for the snapshot that follows a reload, which would disturb the next round.
    with_folder.client.call(v1::SnapshotRequest());
  }
  const std::uint64_t expected = never_reloaded.hash();
  if (with_folder.hash() != expected || in_memory.hash() != expected) {
    throw std::runtime_error("a reloaded world differs from one that was never reloaded");
  }
  results.add_ratio("A reload's pause, " + format_count(options.entities) + " entities, " +
                        format_workers(workers),
                    median_of(in_memory_ms), median_of(snapshot_ms), "ms", "a snapshot's", 3);
  results.add_ratio("The same with a data directory", median_of(with_folder_ms),
                    median_of(snapshot_ms), "ms", "a snapshot's", 3);
}

client::Arguments many_systems_flags(const std::string& shape, std::uint32_t systems) {
  return {"--workers", "1",
          "--plugin",  program_folder() / "../lib/many_systems.so",
          "--set",     "many_systems.shape=" + shape,
          "--set",     "many_systems.systems=" + std::to_string(systems)};
}

void measure_schedule_reloads(const std::string& shape, const std::string& label,
                              const Options& options, ResultTable& results) {
  const std::uint32_t few = std::clamp(options.entities / 2000, 1U, 1000U);
  const MeasuredDaemon small(many_systems_flags(shape, few));
  const MeasuredDaemon large(many_systems_flags(shape, 4 * few));
  const auto order_of = [](const MeasuredDaemon& daemon) {
    return daemon.client.call(v1::GetScheduleRequest()).SerializeAsString();
  };
  const std::string before = order_of(large);
  const v1::ReloadPluginRequest reload = reload_of("many_systems");
  const std::vector<double> seconds =
      median_seconds(2 * options.rounds - 1,
                     {[&] { small.client.call(reload); }, [&] { large.client.call(reload); }});
  if (order_of(large) != before) throw std::runtime_error("a reload has changed the schedule");
  results.add_ratio("A reload with " + format_count(std::uint64_t{4} * few) + ' ' + label,
                    1000 * seconds[1], 1000 * seconds[0], "ms", "with " + format_count(few), 6);
}

}  // namespace

void measure_reloads(const Options& options, ResultTable& results) {
  measure_world_reloads(options, results);
  measure_schedule_reloads("independent", "independent systems", options, results);
  measure_schedule_reloads("chain", "systems in a chain", options, results);
  measure_schedule_reloads("writers", "writers of one component", options, results);
}

}  // namespace orrery::bench
