#include "load/hand_offs.hpp"

#include <cmath>
#include <limits>
#include <random>
#include <thread>

#include "load/fixed_rate_loop.hpp"
#include "load/timed_trader.hpp"

namespace orrery::load {
namespace {

constexpr double target_hand_off_rate = 5000;
/// The timed trader rests for up to this long, so that it leaves at every moment of a tick.
constexpr Seconds longest_rest(0.05);

class HandOffs final : public Workload {
 public:
  HandOffs(const std::array<Target, 2>& targets, const OwnWorlds* own)
      : own_(own), worlds_{TradersWorld(targets[0]), TradersWorld(targets[1])} {
    if (worlds_[0].name() == worlds_[1].name()) {
      throw std::runtime_error("both targets are the world " + worlds_[0].name());
    }
    opening_ = settle();
    std::array<std::vector<std::string>, 2> travellers;
    for (std::size_t i = 0; i < worlds_.size(); ++i) {
      for (const TradersWorld::Trader& trader : worlds_[i].traders()) {
        if (timed_) {
          travellers[i].push_back(trader.name);
        } else {
          timed_ = std::make_unique<TimedTrader>(targets, worlds_, i, trader);
        }
      }
      worlds_[i].set_resting(false);
    }
    if (!timed_) throw std::runtime_error("the worlds have no traders; raise traders.count");
    for (std::size_t i = 0; i < worlds_.size(); ++i) set_off(travellers[i], i);
  }

  void start() override {
    first_ = sample();
    loop_ = std::make_unique<FixedRateLoop>(Seconds(0), [this](std::uint64_t, Clock::time_point) {
      std::this_thread::sleep_for(longest_rest * std::uniform_real_distribution()(random_));
      latency_ms_.push_back(timed_->travel().count());
    });
  }

  std::string progress() override {
    loop_->check();
    const Sample now = sample();
    return std::to_string(now.completed - first_.completed) + " hand-offs, " +
           std::to_string(now.refused - first_.refused) + " refused";
  }

  void stop() override {
    last_ = sample();
    loop_->stop();
    // However short the run was, it has a sample.
    if (latency_ms_.empty()) latency_ms_.push_back(timed_->travel().count());
  }

  void finish(Report& report) override {
    report_speed(report);
    const Census closing = settle();
    const auto add_check = [&](const char* name, auto value) {
      report.add(name, std::abs(static_cast<double>(value)), must_be_zero);
    };
    report.add("journeys_audited", static_cast<double>(closing.journeys - opening_.journeys));
    add_check("journeys_miscounted", miscounted_journeys(opening_, closing));
    add_check("traders_misplaced", misplaced_traders(opening_, closing));
    add_check("traders_broken", closing.broken);
    add_check("gold_made_or_lost", closing.gold - opening_.gold);
  }

 private:
  struct Sample {
    std::int64_t completed = 0;
    std::int64_t refused = 0;
    Clock::time_point time;
    Seconds daemon_cpu{};
  };

  [[nodiscard]] Sample sample() const {
    Sample sample;
    for (const TradersWorld& world : worlds_) {
      const TradersWorld::Totals totals = world.totals();
      sample.completed += totals.completed;
      sample.refused += totals.refused;
    }
    sample.time = Clock::now();
    if (own_ != nullptr) sample.daemon_cpu = own_->cpu_time();
    return sample;
  }

  /// Each call takes a tick. So the traders leave in groups, and every tick then has its share.
  void set_off(const std::vector<std::string>& traders, std::size_t from) const {
    constexpr std::size_t groups = 24;
    for (std::size_t group = 0; group < groups; ++group) {
      const auto edge = [&](std::size_t index) {
        return traders.begin() + static_cast<std::ptrdiff_t>(traders.size() * index / groups);
      };
      worlds_[from].send({edge(group), edge(group + 1)}, worlds_[1 - from].name(),
                         std::numeric_limits<std::uint32_t>::max());
    }
  }

  /// Stops the traders, waits until none is in transit, and counts them.
  [[nodiscard]] Census settle() const {
    for (const TradersWorld& world : worlds_) world.set_resting(true);
    // The second world's last hand-offs may leave timers in the first, so that is asked again.
    for (const std::size_t i : {0U, 1U, 0U}) {
      std::string reason;
      const auto settled = [&] {
        reason = worlds_[i].why_unsettled(worlds_[1 - i].name());
        return reason.empty();
      };
      if (!client::wait_until(settled, call_timeout)) throw std::runtime_error(reason);
    }
    Census census;
    for (const TradersWorld& world : worlds_) world.add_to(census);
    return census;
  }

  void report_speed(Report& report) const {
    const auto completed = static_cast<double>(last_.completed - first_.completed);
    const double seconds = Seconds(last_.time - first_.time).count();
    report.add("seconds", seconds);
    report.add("traders", static_cast<double>(opening_.names.size()));
    report.add("handoffs", completed);
    report.add("handoffs_refused", static_cast<double>(last_.refused - first_.refused));
    report.add("handoffs_per_second", completed / seconds,
               {Report::Bound::at_least, target_hand_off_rate, true});
    report.add("handoffs_timed", static_cast<double>(latency_ms_.size()));
    report.add("handoff_median_ms", percentile(latency_ms_, 0.5));
    report.add("handoff_p99_ms", percentile(latency_ms_, 0.99));
    if (own_ == nullptr) return;
    const double cpu = (last_.daemon_cpu - first_.daemon_cpu).count();
    report.add("daemons_cpu_percent", 100 * cpu / seconds);
    report.add("daemons_cpu_per_handoff_us", 1e6 * cpu / completed);
  }

  const OwnWorlds* own_;
  std::array<TradersWorld, 2> worlds_;
  Census opening_;
  Sample first_;
  Sample last_;

  std::unique_ptr<TimedTrader> timed_;
  std::mt19937_64 random_{std::random_device()()};
  std::vector<double> latency_ms_;
  // This member is last, so that its thread is joined before the other members are destroyed.
  std::unique_ptr<FixedRateLoop> loop_;
};

}  // namespace

std::unique_ptr<Workload> make_hand_offs(const std::array<Target, 2>& targets,
                                         const OwnWorlds* own) {
  return std::make_unique<HandOffs>(targets, own);
}

}  // namespace orrery::load
