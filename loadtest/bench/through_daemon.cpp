#include "bench/through_daemon.hpp"

#include <atomic>

#include "bench/simulation.hpp"
#include "client/local_daemon.hpp"
#include "load/stream_reader.hpp"

namespace orrery::bench {
namespace {

class DaemonContender final : public Contender {
 public:
  explicit DaemonContender(Workload workload)
      : daemon_({program_folder() / "orreryd"},
                {"--paused", "--tick-rate", "60", "--workers", std::to_string(workload.workers),
                 "--plugin", "million", "--set",
                 "million.entities=" + std::to_string(workload.entities)}),
        client_(daemon_.address(), std::chrono::hours(1)) {}

  Totals run(unsigned ticks, Timings& timings) override {
    std::atomic<std::uint64_t> reported = 0;
    const load::StreamReader<v1::WatchTicksResponse> reader(
        client_.call(v1::WatchTicksRequest()), [&](const v1::WatchTicksResponse& response) {
          for (const v1::TickReport& report : response.ticks()) {
            record(report, timings);
            reported = report.tick();
          }
        });
    v1::StepRequest step;
    step.set_ticks(ticks);
    const std::uint64_t last = client_.call(step).stamp().tick();
    // A report can be dropped, which the table shows as fewer ticks timed.
    client::wait_until([&] { return reported == last; }, std::chrono::seconds(5));
    reader.check();
    return totals();
  }

 private:
  static void record(const v1::TickReport& report, Timings& timings) {
    timings.add_tick(std::chrono::nanoseconds(report.duration_ns()));
    for (int worker = 0; worker < report.worker_busy_ns_size(); ++worker) {
      timings.add_busy(worker, std::chrono::nanoseconds(report.worker_busy_ns(worker)));
    }
  }

  [[nodiscard]] Totals totals() const {
    v1::GetRequest get;
    get.add_resources("Totals");
    const v1::GetResponse response = client_.call(get);
    const auto count = [&](const std::string& field) {
      return std::stoull(response.resources().at("Totals").fields().at(field).string_value());
    };
    return {count("near_camera"), count("healthy"), count("visible")};
  }

  client::LocalDaemon daemon_;
  client::Client client_;
};

}  // namespace

std::unique_ptr<Contender> make_daemon_contender(Workload workload) {
  return std::make_unique<DaemonContender>(workload);
}

}  // namespace orrery::bench
