#include "bench/daemon_runner.hpp"

#include <atomic>
#include <ctime>
#include <thread>

#include "bench/simulation.hpp"
#include "load/stream_reader.hpp"

namespace orrery::bench {
namespace {

void record(const v1::TickReport& report, Timings& timings) {
  timings.add_tick(std::chrono::nanoseconds(report.duration_ns()));
  for (int worker = 0; worker < report.worker_busy_ns_size(); ++worker) {
    timings.add_busy(worker, std::chrono::nanoseconds(report.worker_busy_ns(worker)));
  }
}

}  // namespace

DaemonRunner::DaemonRunner(ScenarioConfig config, const client::Arguments& flags)
    : daemon_({program_folder() / "orreryd"},
              client::operator+({"--paused", "--tick-rate", "60", "--workers",
                                 std::to_string(config.workers), "--plugin", "million", "--set",
                                 "million.entities=" + std::to_string(config.entities)},
                                flags)),
      client_(daemon_.address(), std::chrono::hours(1)) {}

Totals DaemonRunner::run(unsigned ticks, Timings& timings) {
  v1::StepRequest step;
  step.set_ticks(ticks);
  time_ticks(timings, [&] { return client_.call(step).stamp().tick(); });
  return {read_counter("Totals", "near_camera"), read_counter("Totals", "healthy"),
          read_counter("Totals", "visible")};
}

std::uint64_t DaemonRunner::read_counter(const std::string& resource,
                                         const std::string& field) const {
  v1::GetRequest get;
  get.add_resources(resource);
  return std::stoull(client_.call(get).resources().at(resource).fields().at(field).string_value());
}

void DaemonRunner::run_paced(std::chrono::milliseconds time, Timings& timings) {
  time_ticks(timings, [&] {
    client_.call(v1::ResumeRequest());
    std::this_thread::sleep_for(time);
    return client_.call(v1::PauseRequest()).stamp().tick();
  });
}

void DaemonRunner::time_ticks(Timings& timings, const std::function<std::uint64_t()>& run_ticks) {
  std::atomic<std::uint64_t> reported = 0;
  const load::StreamReader<v1::WatchTicksResponse> reader(
      client_.call(v1::WatchTicksRequest()), [&](const v1::WatchTicksResponse& response) {
        for (const v1::TickReport& report : response.ticks()) {
          record(report, timings);
          reported = report.tick();
        }
      });
  const std::uint64_t last = run_ticks();
  // A report can be dropped, which shows as fewer ticks timed.
  client::wait_until([&] { return reported == last; }, std::chrono::seconds(5));
  reader.check();
}

std::uint64_t DaemonRunner::resident_bytes() const {
  return client_.call(v1::GetStatusRequest()).resident_bytes();
}

double DaemonRunner::cpu_seconds() {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(daemon_.process().pid(), &clock) != 0 ||
      clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("cannot read the daemon's CPU time");
  }
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

}  // namespace orrery::bench
