#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "orrery/app.hpp"
#include "schedule/batch_runner.hpp"
#include "schedule/handler_runner.hpp"
#include "schedule/placeholder_resolver.hpp"
#include "schedule/plan.hpp"
#include "schedule/system_fuser.hpp"

namespace orrery::detail {

/// Runs a world's handlers and systems, phase by phase, at start-up and in each tick.
class Schedule {
 public:
  /// The tick and time at which the tick rate last changed. Time is counted from there, so that it
  /// never jumps.
  struct TimeOrigin {
    std::uint64_t tick = 0;
    double time = 0;

    [[nodiscard]] double time_at(std::uint64_t later, double rate) const {
      return time + static_cast<double>(later - tick) / rate;
    }
  };

  Schedule(WorldCore& core, SystemRegistry& system_registry, std::size_t workers)
      : core_(core),
        system_registry_(system_registry),
        runner_(core, spans_, workers),
        placeholders_(core) {}

  /// These implement the corresponding calls of App.
  void check();
  void start();
  const TickReport& tick();
  [[nodiscard]] std::vector<SystemInfo> describe();
  [[nodiscard]] std::vector<host::SystemDetails> details();
  void parallel_for(std::size_t jobs, const std::function<void(std::size_t)>& job);

  void set_wall_time(double seconds) { given_wall_time_ = seconds; }
  /// Brings `Tick::wall_time` up to the given time, or else to the system's clock.
  void read_wall_time();

  [[nodiscard]] const TimeOrigin& time_origin() const { return time_origin_; }
  /// Continues from a restored tick, which was reached at the tick rate `rate`.
  void resume_at(std::uint64_t tick, double rate, TimeOrigin time_origin);

 private:
  void require_idle() const;
  /// Has the indexes follow what the system writes in place.
  void follow_writes_in_place(System& system);
  [[nodiscard]] bool should_run(System& system) const;
  /// Submits the phase's systems. The fuser may still hold some of them back when this returns.
  void run_phase(const PhasePlan& phase);
  void start_up(const PhasePlan& phase);
  void apply_commands(const PhasePlan& phase);
  void fail_rejected(System& system, CommandBuffer& buffer);
  void report(System& system, SystemRun::Clock::time_point tick_start);

  WorldCore& core_;
  SystemRegistry& system_registry_;
  SpanLog spans_;
  BatchRunner runner_;
  HandlerRunner handlers_{core_, spans_};
  SystemFuser fuser_{core_.storage, runner_};
  PlaceholderResolver placeholders_;
  Plan plan_;
  TimeOrigin time_origin_;
  std::optional<double> given_wall_time_;
  bool startup_due_ = false;
  /// The number of indexes that the plan was made for.
  std::size_t planned_indexes_ = 0;
  std::vector<System*> due_;
  /// The systems of the current phase that may have queued commands, in schedule order.
  std::vector<System*> systems_with_commands_;
  std::vector<SystemReport> system_reports_;
  /// Maps System::number to the system's index in `system_reports_`.
  std::vector<std::uint32_t> report_indices_;
  TickReport report_;
};

}  // namespace orrery::detail
