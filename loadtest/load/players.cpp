#include "load/players.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <iostream>
#include <random>
#include <tuple>

#include "load/fixed_rate_loop.hpp"
#include "load/player_audit.hpp"

namespace orrery::load {
namespace {

constexpr double player_frame_rate = 20;
constexpr double most_bytes_per_update = 5;
/// The players' thread wakes this often, and not for each message, to leave the cores to the
/// daemon.
constexpr Seconds poll_interval(0.002);

void allow_all_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

/// Real clients take no time from a tick, so this thread gets the priority of the daemon's own
/// socket threads. On Linux a nice value is per thread.
void yield_to_ticks() { std::ignore = nice(5); }

class Players final : public Workload {
 public:
  Players(const OwnDaemon& daemon, const Target& target, const PlayerOptions& options)
      : daemon_(daemon), options_(options), client_(target.client_for_calls()) {
    allow_all_descriptors();
    std::cerr << "Connecting " << options.players << " players\n";
    const std::string address = daemon.address("players");
    pool_.connect(static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1))),
                  options.players);
  }

  void start() override {
    first_ = sample();
    loop_.emplace(poll_interval, [this](std::uint64_t iteration, Clock::time_point due) {
      if (iteration == 0) yield_to_ticks();
      steer(iteration, due);
      pool_.receive();
    });
  }

  std::string progress() override {
    loop_->check();
    return std::to_string(inputs_due_) + " inputs";
  }

  void stop() override {
    loop_->stop();
    last_ = sample();
  }

  void finish(Report& report) override {
    report_traffic(report);
    audit_players(client_, pool_, options_.held, report);
  }

 private:
  struct Sample {
    /// Since the sample before.
    PlayerTraffic traffic;
    Clock::time_point time;
    Seconds daemon_cpu{};
    Seconds own_cpu{};
  };

  Sample sample() {
    pool_.receive();
    return {pool_.take_traffic(), Clock::now(), daemon_.cpu_time(), own_cpu_time()};
  }

  [[nodiscard]] double input_rate() const {
    return static_cast<double>(options_.players) * options_.inputs;
  }

  /// The players take turns, so that their inputs are spread evenly over time.
  void steer(std::uint64_t iteration, Clock::time_point due) {
    const auto total = static_cast<std::uint64_t>(static_cast<double>(iteration + 1) *
                                                  poll_interval.count() * input_rate());
    std::uniform_real_distribution<float> speed(-8, 8);
    for (std::uint64_t input = inputs_due_; input < total; ++input) {
      const float x = speed(random_);
      pool_.players()[input % options_.players].move(x, speed(random_), due);
    }
    inputs_due_ = total;
  }

  void report_traffic(Report& report) const {
    const PlayerTraffic& traffic = last_.traffic;
    const double seconds = Seconds(last_.time - first_.time).count();
    const auto each_second = [&](auto total) { return static_cast<double>(total) / seconds; };
    const double daemon_cores = each_second((last_.daemon_cpu - first_.daemon_cpu).count());

    report.add("players", options_.players);
    report.add("frames_per_second", each_second(traffic.frames));
    report.add("frames_incomplete", static_cast<double>(traffic.incomplete_frames));
    report.add("updates_per_second", each_second(traffic.updates),
               must_hold_rate(player_frame_rate * options_.players * options_.held));
    // A slow daemon sends fewer frames, with larger changes, so this gate depends on speed too.
    report.add("bytes_per_update", each_second(traffic.bytes) / each_second(traffic.updates),
               {Report::Bound::at_most, most_bytes_per_update, true});
    report.add("inputs_per_second", each_second(traffic.inputs), must_hold_rate(input_rate()));
    report.add("verdict_median_ms", percentile(traffic.verdict_ms, 0.5));
    report.add("verdict_p99_ms", percentile(traffic.verdict_ms, 0.99));
    report.add("daemon_cpu_percent", 100 * daemon_cores);
    report.add("daemon_cpu_per_player_us", 1e6 * daemon_cores / options_.players);
    report.add("client_cpu_percent", 100 * each_second((last_.own_cpu - first_.own_cpu).count()));
  }

  const OwnDaemon& daemon_;
  PlayerOptions options_;
  client::Client client_;
  /// From `start` until `stop`, only the loop's thread uses it.
  PlayerPool pool_;
  std::minstd_rand random_;
  std::atomic<std::uint64_t> inputs_due_ = 0;
  Sample first_;
  Sample last_;
  // This member is last, so that its thread is joined before the other members are destroyed.
  std::optional<FixedRateLoop> loop_;
};

}  // namespace

client::Arguments environment_for_players(const PlayerOptions& options) {
  const std::string players = std::to_string(options.players);
  return {"ORRERY_PLUGINS=million,million_players",
          "ORRERY_SET=million_players.seats=" + players +
              ",million_players.nearest=" + std::to_string(options.held) +
              ",million_players.crowd=" + (options.crowd ? "true" : "false"),
          "ORRERY_PLAYERS_LISTEN=127.0.0.1:0", "ORRERY_LIMITS_PLAYERS=" + players,
          "ORRERY_LIMITS_PLAYERS_PER_ADDRESS=" + players};
}

std::unique_ptr<Workload> make_players(const OwnDaemon& daemon, const Target& target,
                                       const PlayerOptions& options) {
  return std::make_unique<Players>(daemon, target, options);
}

}  // namespace orrery::load
