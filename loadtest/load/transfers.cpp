#include "load/transfers.hpp"

#include <atomic>
#include <cmath>
#include <deque>
#include <iostream>
#include <mutex>
#include <thread>

#include "load/fixed_rate_loop.hpp"
#include "load/ledger.hpp"
#include "load/query_tables.hpp"

namespace orrery::load {
namespace {

/// The rate that a run must reach when it is given none to hold.
constexpr double target_transfer_rate = 300'000;

Balances read_balances(const client::Client& client) {
  v1::QueryRequest request;
  request.mutable_selector()->add_all_of("Account");
  request.add_fields("Account.gold");
  Balances balances;
  for (const v1::Table& table : query_tables(client, request)) {
    for (int row = 0; row < table.entities_size(); ++row) {
      balances[table.entities(row)] = table.columns(0).ints(row);
    }
  }
  return balances;
}

/// Makes one call at a time, on its own connection and thread.
struct Caller {
  Caller(const Target& target, std::uint64_t seed)
      : client(target.client_for_calls()), random(seed) {}

  client::Client client;
  std::mt19937_64 random;
  /// The call that has had no answer. It has no transfers if there is none.
  Ledger::Transfers transfers;
  v1::EmitRequest request;
  // This member is last, so that its thread is joined before the other members are destroyed.
  std::unique_ptr<FixedRateLoop> loop;
};

class Transfers final : public Workload {
 public:
  Transfers(OwnDaemon& daemon, Target target, const TransferOptions& options)
      : daemon_(daemon),
        target_(std::move(target)),
        options_(options),
        ledger_(read_balances(target_.client_for_calls())) {
    const v1::GetStatusResponse status = target_.client_for_calls().call(v1::GetStatusRequest());
    if (status.paused()) throw std::runtime_error("the world is paused, so no transfer would end");
    accounts_ = status.entities();
    timeline_ = status.stamp().timeline();
    for (std::uint32_t i = 0; i < options.callers; ++i) callers_.emplace_back(target_, i);
  }

  void start() override {
    first_ = sample();
    const double each_round = static_cast<double>(options_.per_call) * options_.callers;
    const Seconds interval(options_.rate == 0 ? 0 : each_round / options_.rate);
    for (std::size_t i = 0; i < callers_.size(); ++i) {
      // At a fixed rate the callers take turns, so that each tick gets its share.
      const auto delay = std::chrono::round<Clock::duration>(interval * i / callers_.size());
      callers_[i].loop = std::make_unique<FixedRateLoop>(
          interval, [this, i, delay](std::uint64_t iteration, Clock::time_point due) {
            std::this_thread::sleep_until(due + delay);
            send(i, iteration, options_.rate == 0 ? Clock::now() : due + delay);
          });
    }
  }

  std::string progress() override {
    for (const Caller& caller : callers_) caller.loop->check();
    const Ledger::Counts counts = sample().counts;
    return std::to_string(counts.accepted) + " accepted, " + std::to_string(counts.refused) +
           " refused";
  }

  /// The callers go on, so that the daemon is killed under load.
  void stop() override { last_ = sample(); }

  void finish(Report& report) override {
    report_speed(report);
    kill_daemon();
    const Clock::time_point killed = Clock::now();
    daemon_.start();
    report.add("recovery_seconds", Seconds(Clock::now() - killed).count());

    target_.endpoint.target = daemon_.address();
    const client::Client client = target_.client_for_calls();
    const std::int64_t drift = total_of(read_balances(client)) - ledger_.total();
    // Each of these calls may or may not have been applied. Its id makes that exactly once.
    std::uint64_t retried = 0;
    for (const Caller& caller : callers_) {
      if (caller.transfers.empty()) continue;
      ledger_.settle(caller.transfers, client.call(caller.request));
      ++retried;
    }
    report.add("calls_retried", static_cast<double>(retried));
    report.add("verdicts_wrong", static_cast<double>(ledger_.counts().wrong), must_be_zero);
    report.add("gold_made_or_lost", std::abs(static_cast<double>(drift)), must_be_zero);
    report.add("accounts_wrong", static_cast<double>(ledger_.mismatches(read_balances(client))),
               must_be_zero);
  }

 private:
  struct Sample {
    Ledger::Counts counts;
    std::size_t calls = 0;
    Clock::time_point time;
    Seconds daemon_cpu{};
    Seconds own_cpu{};
  };

  Sample sample() {
    const std::scoped_lock lock(mutex_);
    return {ledger_.counts(), latency_ms_.size(), Clock::now(), daemon_.cpu_time(), own_cpu_time()};
  }

  void send(std::size_t index, std::uint64_t iteration, Clock::time_point due) {
    Caller& caller = callers_[index];
    caller.transfers =
        ledger_.draw(options_.per_call, options_.refused_percent / 100, caller.random);
    caller.request = ledger_.request_for(caller.transfers);
    // The timeline keeps these ids apart from those of an earlier run on the same directory.
    caller.request.mutable_options()->set_request_id(
        std::to_string(timeline_) + '/' + std::to_string(index) + '/' + std::to_string(iteration));
    const v1::EmitResponse response = caller.client.call(caller.request);
    const Milliseconds latency = Clock::now() - due;
    const std::scoped_lock lock(mutex_);
    latency_ms_.push_back(latency.count());
    ledger_.settle(std::exchange(caller.transfers, {}), response);
  }

  void kill_daemon() {
    for (const Caller& caller : callers_) caller.loop->check();
    std::cerr << "Killing the daemon\n";
    daemon_.kill();
    for (const Caller& caller : callers_) {
      try {
        caller.loop->stop();
      } catch (const client::CallError& error) {
        if (error.code() != grpc::StatusCode::UNAVAILABLE) throw;
      }
    }
  }

  void report_speed(Report& report) {
    const auto refused = static_cast<double>(last_.counts.refused);
    const double transfers = static_cast<double>(last_.counts.accepted) + refused;
    const double seconds = Seconds(last_.time - first_.time).count();
    const auto each_us = [&](Seconds cpu) { return 1e6 * cpu.count() / transfers; };
    const std::scoped_lock lock(mutex_);
    const std::vector<double> latency_ms(
        latency_ms_.begin(), latency_ms_.begin() + static_cast<std::ptrdiff_t>(last_.calls));

    report.add("seconds", seconds);
    report.add("accounts", static_cast<double>(accounts_));
    report.add("transfers", transfers);
    report.add("refused_percent", 100 * refused / transfers);
    report.add("transfers_per_second", transfers / seconds,
               options_.rate == 0
                   ? Report::Gate{Report::Bound::at_least, target_transfer_rate, true}
                   : must_hold_rate(options_.rate));
    report.add("ack_median_ms", percentile(latency_ms, 0.5));
    report.add("ack_p99_ms", percentile(latency_ms, 0.99));
    report.add("daemon_cpu_per_transfer_us", each_us(last_.daemon_cpu - first_.daemon_cpu));
    report.add("client_cpu_per_transfer_us", each_us(last_.own_cpu - first_.own_cpu));
  }

  OwnDaemon& daemon_;
  Target target_;
  TransferOptions options_;
  std::uint64_t accounts_ = 0;
  std::uint64_t timeline_ = 0;
  Sample first_;
  Sample last_;

  /// Guards the ledger's bookings and the latencies.
  std::mutex mutex_;
  Ledger ledger_;
  std::vector<double> latency_ms_;

  // This member is last, so that its threads are joined before the other members are destroyed.
  std::deque<Caller> callers_;
};

}  // namespace

std::unique_ptr<Workload> make_transfers(OwnDaemon& daemon, const Target& target,
                                         const TransferOptions& options) {
  return std::make_unique<Transfers>(daemon, target, options);
}

}  // namespace orrery::load
