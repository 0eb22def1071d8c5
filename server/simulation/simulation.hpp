#pragma once

#include <atomic>
#include <memory>
#include <orrery/app.hpp>
#include <vector>

#include "call/budget.hpp"
#include "config/settings.hpp"
#include "simulation/catalog.hpp"
#include "simulation/meter.hpp"
#include "simulation/recorder.hpp"
#include "simulation/request_ids.hpp"

namespace orrery::server {

/// The world and its history. It changes in `start`, `tick` and `commit` alone, each of which makes
/// one revision, so the order of those calls is all that there is to record or replay.
///
/// All but `catalog` is for the tick thread.
class Simulation {
 public:
  /// `on_changes` is called when the log has gained something to send.
  Simulation(std::unique_ptr<App> app, const Settings& settings, ChangeLog& log, Metrics& metrics,
             std::function<void()> on_changes);

  /// Runs the start-up phases.
  void start();
  const TickReport& tick();
  /// Applies a write whole, or throws and changes nothing. The answer comes at once, or, if it
  /// needs verdicts, when the next tick ends.
  void commit(const Write& write, Answer answer);

  /// Calls `job(index)` for each index, on the workers. The jobs may only read the world.
  void spread(std::size_t jobs, const std::function<void(std::size_t)>& job) {
    detail::spread(*app_, jobs, job);
  }

  [[nodiscard]] const World& world() const { return app_->world(); }
  [[nodiscard]] std::vector<SystemInfo> schedule() const { return app_->schedule(); }
  [[nodiscard]] std::size_t workers() const { return app_->workers(); }
  [[nodiscard]] const Stamp& stamp() const { return stamp_; }
  [[nodiscard]] std::shared_ptr<const Catalog> catalog() const { return catalog_; }
  [[nodiscard]] Recorder& recorder() { return recorder_; }

 private:
  /// An Emit whose inputs the next tick reads.
  struct QueuedInputs {
    std::vector<Receipt> receipts;
    Lease lease;
    /// Both empty if it has been answered already.
    std::string request_id;
    Answer answer;
  };

  bool answer_repeat(const Write& write, Answer& answer);
  Outcome apply(const Write::Action& action);
  void queue_inputs(const EmitWrite& emit);
  void answer_inputs();
  void settle(const std::string& request_id, Outcome outcome, const Answer& answer);
  void close_revision();

  std::unique_ptr<App> app_;
  ChangeLog& log_;
  Metrics& metrics_;
  std::function<void()> on_changes_;
  std::shared_ptr<Meter> meter_;
  Stamp stamp_;
  Recorder recorder_;
  std::atomic<std::shared_ptr<const Catalog>> catalog_;

  RequestIds request_ids_{{}};
  Budget input_budget_;
  std::vector<QueuedInputs> queued_inputs_;
  std::map<Verdict::Outcome, Count*> input_counts_;
};

}  // namespace orrery::server
