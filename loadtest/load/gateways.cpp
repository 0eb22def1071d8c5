#include "load/gateways.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <random>

#include "load/fixed_rate_loop.hpp"
#include "load/gateway.hpp"
#include "load/query_tables.hpp"

namespace orrery::load {
namespace {

/// The million world's entities are spread evenly over a square of this side.
constexpr double world_size = 4096;
/// Each gateway sends its inputs in this many Emit calls a second.
constexpr double batches_per_second = 20;

std::vector<std::uint64_t> choose_players(const client::Client& client, std::uint32_t count) {
  v1::QueryRequest request;
  request.mutable_selector()->add_all_of("Velocity");
  request.set_limit(count);
  std::vector<std::uint64_t> players;
  for (const v1::Table& table : query_tables(client, request)) {
    players.insert(players.end(), table.entities().begin(), table.entities().end());
  }
  if (players.size() == count) return players;
  throw std::runtime_error("--views: the world has only " + std::to_string(players.size()) +
                           " entities to follow");
}

/// Runs all the gateways, and sends Steer inputs for their players at a fixed rate.
class Gateways final : public Workload {
 public:
  Gateways(const Target& target, const GatewayOptions& options)
      : options_(options), client_(target.client_for_calls()) {
    if (options.views < options.gateways)
      throw std::runtime_error("--views is less than --gateways");
    std::vector<std::uint64_t> players = choose_players(client_, options.views);
    if (options.crowd) std::ranges::fill(players, players[0]);
    const auto entities = static_cast<double>(client_.call(v1::GetStatusRequest()).entities());
    const double radius = world_size * std::sqrt(options.held / entities / std::numbers::pi);
    for (std::uint64_t i = 0; i < options.gateways + options.stalled; ++i) {
      const auto bound = [&](std::uint64_t share) {
        return players.begin() +
               static_cast<std::ptrdiff_t>(share * options.views / options.gateways);
      };
      const std::uint64_t share = i % options.gateways;
      gateways_.emplace_back(target, std::vector(bound(share), bound(share + 1)), radius,
                             options.every_ticks);
      if (i < options.gateways) gateways_.back().start_reading();
    }
  }

  void start() override {
    for (Gateway& gateway : gateways_) gateway.take_traffic();
    loop_.emplace(
        Seconds(1 / (batches_per_second * options_.gateways)),
        [this](std::uint64_t iteration, Clock::time_point due) { steer(iteration, due); });
  }

  std::string progress() override {
    loop_->check();
    for (const Gateway& gateway : gateways_) gateway.check();
    return std::to_string(inputs_sent_) + " inputs";
  }

  void stop() override {
    seconds_ = loop_->stop().count();
    for (std::uint32_t i = 0; i < options_.gateways; ++i)
      traffic_.push_back(gateways_[i].take_traffic());
  }

  void finish(Report& report) override {
    const std::uint64_t revision = client_.call(v1::PauseRequest()).stamp().revision();
    v1::QueryRequest everything;
    everything.add_fields(position_field);
    everything.mutable_selector()->add_all_of("Transform");
    const PositionIndex expected(query_tables(client_, everything));
    std::uint64_t views = 0;
    std::uint64_t held = 0;
    std::uint64_t mismatches = 0;
    for (Gateway& gateway : gateways_) {
      gateway.catch_up(revision);
      views += gateway.players().size();
      held += gateway.entities_held();
      mismatches += gateway.mismatches(expected);
    }
    client_.call(v1::ResumeRequest());

    report.add("views", static_cast<double>(views));
    report.add("entities_per_view", static_cast<double>(held) / static_cast<double>(views));
    report_traffic(report);
    report.add("inputs_per_second", static_cast<double>(inputs_sent_) / seconds_,
               must_hold_rate(options_.inputs));
    const std::vector<double> latency_ms = input_latencies();
    report.add("input_to_frame_median_ms", percentile(latency_ms, 0.5));
    report.add("input_to_frame_p99_ms", percentile(latency_ms, 0.99));
    report.add("mismatches", static_cast<double>(mismatches), must_be_zero);
  }

 private:
  /// Records one Emit call, so that its latency can be worked out afterwards.
  struct Batch {
    std::size_t gateway;
    /// The tick that reads the batch's inputs.
    std::uint64_t tick;
    Clock::time_point due;
  };

  void steer(std::uint64_t iteration, Clock::time_point due) {
    const std::size_t gateway = iteration % options_.gateways;
    const std::vector<std::uint64_t>& players = gateways_[gateway].players();
    const double share =
        static_cast<double>(iteration + 1) / (batches_per_second * options_.gateways);
    v1::EmitRequest request;
    request.set_skip_verdicts(true);
    std::uniform_real_distribution<double> speed(-8, 8);
    for (auto sent = inputs_sent_.load();
         sent < static_cast<std::uint64_t>(share * options_.inputs); ++sent) {
      v1::Input& input = *request.add_inputs();
      input.set_type("Steer");
      auto& fields = *input.mutable_value()->mutable_fields();
      fields["entity"].set_string_value(std::to_string(players[sent % players.size()]));
      fields["x"].set_number_value(speed(random_));
      fields["z"].set_number_value(speed(random_));
    }
    if (request.inputs().empty()) return;
    batches_.push_back({gateway, client_.call(request).stamp().tick() + 1, due});
    inputs_sent_ += request.inputs_size();
  }

  /// Returns, for each batch, the time from when it was due until its gateway received a frame that
  /// shows its effect.
  [[nodiscard]] std::vector<double> input_latencies() const {
    std::vector<double> latency_ms;
    for (const auto& [gateway, tick, due] : batches_) {
      const auto& arrivals = traffic_[gateway].arrivals;
      const auto frame = std::ranges::lower_bound(arrivals, tick, {}, &Gateway::Arrival::tick);
      if (frame != arrivals.end()) latency_ms.push_back(Milliseconds(frame->time - due).count());
    }
    return latency_ms;
  }

  void report_traffic(Report& report) const {
    std::uint64_t frames = 0;
    std::uint64_t coalesced = 0;
    std::uint64_t bytes = 0;
    for (const auto& [arrivals, received] : traffic_) {
      frames += arrivals.size();
      bytes += received;
      for (std::size_t i = 1; i < arrivals.size(); ++i) {
        const std::uint64_t due =
            arrivals[i].tick / options_.every_ticks - arrivals[i - 1].tick / options_.every_ticks;
        coalesced += std::max<std::uint64_t>(due, 1) - 1;
      }
    }
    report.add("frames", static_cast<double>(frames));
    report.add("frames_coalesced", static_cast<double>(coalesced));
    report.add("frame_mb_per_second", static_cast<double>(bytes) / 1e6 / seconds_);
  }

  GatewayOptions options_;
  client::Client client_;
  /// The stalled gateways come last.
  std::deque<Gateway> gateways_;
  std::vector<Gateway::Traffic> traffic_;
  std::minstd_rand random_;
  std::vector<Batch> batches_;
  std::atomic<std::uint64_t> inputs_sent_ = 0;
  double seconds_ = 0;
  // This member is last, so that its thread is joined before the other members are destroyed.
  std::optional<FixedRateLoop> loop_;
};

}  // namespace

std::unique_ptr<Workload> make_gateways(const Target& target, const GatewayOptions& options) {
  return std::make_unique<Gateways>(target, options);
}

}  // namespace orrery::load
