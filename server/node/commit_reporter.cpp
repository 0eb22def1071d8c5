#include "node/commit_reporter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/log.hpp"

namespace orrery::server {

CommitReporter::CommitReporter(const StateMachine& state, Metrics& metrics, bool log_timings)
    : state_(state),
      metrics_(metrics),
      log_timings_(log_timings),
      verdicts_{{Verdict::Outcome::accepted, &metrics.inputs.with({"accepted"})},
                {Verdict::Outcome::cancelled, &metrics.inputs.with({"cancelled"})},
                {Verdict::Outcome::failed, &metrics.inputs.with({"failed"})},
                {Verdict::Outcome::unread, &metrics.inputs.with({"unread"})},
                {Verdict::Outcome::invalid, &metrics.inputs.with({"invalid"})}},
      window_busy_(state.workers()) {
  for (std::size_t worker = 0; worker < state.workers(); ++worker) {
    workers_.push_back(&metrics.worker_busy.with({std::to_string(worker)}));
  }
  bind_instruments();
}

void CommitReporter::report(const Commit& commit) {
  if (commit.record.is<Record::Migration>()) bind_instruments();
  if (counting_) count(commit);
  if (commit.report != nullptr) logging_.on_tick(*commit.report);
  for (const auto& note : commit.notes) log::write(log::Level::warn, "migration", {{"note", note}});
  if (counting_) report_crashes();
  report_world();
}

void CommitReporter::report_crashes() {
  if (input_crashes_ == state_.input_crashes()) return;
  report_refused_types(state_.input_crashes());
  report_suspended_senders(state_.input_crashes());
  input_crashes_ = state_.input_crashes();
}

void CommitReporter::set_counting(bool counting) {
  counting_ = counting;
  if (counting) game_metrics_.bind(state_.game().app);
}

void CommitReporter::count(const Commit& commit) {
  const App& app = state_.game().app;
  commit.record.is<Record::Migration>() ? game_metrics_.bind(app) : game_metrics_.sample(app);
  if (commit.record.is<Record::Write>()) ++metrics_.writes;
  if (commit.report != nullptr) report_tick(*commit.report);
  for (const Commit::Failures& failures : commit.failures) report_failures(failures);
  if (commit.completions.empty()) return;
  constexpr auto invalid = static_cast<std::size_t>(Verdict::Outcome::invalid);
  std::array<std::uint64_t, invalid + 1> inputs{};
  for (const auto& [write, outcome] : commit.completions) {
    for (const Verdict& verdict : outcome->verdicts) {
      ++inputs.at(static_cast<std::size_t>(verdict.outcome));
    }
    inputs[invalid] += outcome->layout.invalid_inputs();
  }
  for (const auto& [outcome, counter] : verdicts_) {
    *counter += inputs.at(static_cast<std::size_t>(outcome));
  }
}

void CommitReporter::bind_instruments() {
  window_ticks_ = static_cast<std::uint64_t>(std::ceil(state_.game().config.tick_rate));
  LoggingDiagnostics::Options options{.timings_every_ticks = window_ticks_};
  options.failures = [](std::string_view line) {
    log::write(log::Level::error, with_setting_name(std::string(line)));
  };
  if (log_timings_) {
    options.timings = [](std::string_view line) { log::write(log::Level::debug, line); };
  }
  logging_ = LoggingDiagnostics(options);

  for (const Type* type : state_.world().types()) {
    if (type->kind() == Kind::input) bind_input(type->name());
  }
  systems_.clear();
  phases_ = {};
  for (const SystemInfo& system : state_.schedule()) {
    if (system.phase < Phase::handlers) continue;
    if (system.phase == Phase::handlers) bind_input(system.name);
    systems_[system.name] = {&metrics_.system_duration.with({system.name}),
                             &metrics_.system_failures.with({system.name})};
    phases_.at(static_cast<std::size_t>(system.phase)) =
        &metrics_.phase_duration.with({std::string(to_string(system.phase))});
  }
}

void CommitReporter::report_tick(const TickReport& report) {
  ++metrics_.ticks;
  std::array<std::chrono::nanoseconds, phase_count> phase_busy{};
  for (const SystemReport& system : report.systems) {
    phase_busy.at(static_cast<std::size_t>(system.phase)) += system.busy;
    const auto found = systems_.find(system.name);
    if (found != systems_.end()) found->second.duration->observe(system.busy);
  }
  for (std::size_t phase = 0; phase < phase_count; ++phase) {
    if (phases_[phase] != nullptr) phases_[phase]->observe(phase_busy[phase]);
  }
  report_workers(report.worker_busy);
}

void CommitReporter::report_workers(std::span<const std::chrono::nanoseconds> busy) {
  for (std::size_t worker = 0; worker < busy.size(); ++worker) {
    workers_.at(worker)->add(busy[worker]);
    window_busy_.at(worker) += busy[worker];
  }
  if (++ticks_in_window_ < window_ticks_) return;
  metrics_.worker_imbalance = imbalance(window_busy_);
  std::ranges::fill(window_busy_, std::chrono::nanoseconds::zero());
  ticks_in_window_ = 0;
}

void CommitReporter::report_failures(const Commit::Failures& failures) {
  if (failures.source != Failure::Source::observer) {
    const auto found = systems_.find(failures.name);
    // A start-up system's failure stops the start or the reload, which reports it.
    if (found == systems_.end()) return;
    *found->second.failures += failures.count;
  }
  // The logger writes one line a second, and counts the failures that it leaves out.
  for (std::uint64_t i = 0; i < failures.count; ++i) {
    logging_.on_failure({failures.source, failures.name, failures.message});
  }
}

void CommitReporter::bind_input(const std::string& type) {
  if (inputs_.contains(type)) return;
  inputs_[type] = {&metrics_.input_crashes.with({type}), &metrics_.input_refused.with({type})};
}

void CommitReporter::report_refused_types(const InputCrashes& crashes) {
  // Any event can be blamed, if a timer delivers it.
  for (const auto& [name, type] : crashes.by_type) bind_input(name);
  for (const auto& [name, instruments] : inputs_) {
    const auto found = crashes.by_type.find(name);
    const bool crashed = found != crashes.by_type.end();
    const bool refused = crashed && found->second.refused();
    *instruments.crashes = crashed ? found->second.crashes() : 0;
    if (instruments.refused->exchange(refused) != 0 || !refused) continue;
    log::write(log::Level::error, "a type of input keeps crashing the game, and is refused",
               {{"type", name}, {"next", "load a build that mends it, or call AllowInput"}});
  }
}

void CommitReporter::report_suspended_senders(const InputCrashes& crashes) {
  std::uint64_t suspended = 0;
  for (const auto& [entity, sender] : crashes.by_sender) {
    if (!sender.suspended()) continue;
    ++suspended;
    if (input_crashes_.is_suspended(entity)) continue;
    log::write(log::Level::error, "a sender keeps crashing the game, and is suspended",
               {{"sender", std::to_string(entity.id())},
                {"next", "load a build that mends it, or call AllowInput"}});
  }
  for (const auto& [name, account] : crashes.by_account) {
    if (!account.suspended()) continue;
    if (!crashes.is_suspended(account.sender)) ++suspended;
    if (input_crashes_.is_suspended(name)) continue;
    log::write(log::Level::error, "a player keeps crashing the game, and is suspended",
               {{"account", name},
                {"type", account.type},
                {"next", "load a build that mends it, or call AllowInput"}});
  }
  metrics_.senders_suspended = suspended;
}

void CommitReporter::report_world() {
  const World& world = state_.world();
  const WorldStats stats = world.stats();
  metrics_.request_ids = state_.request_ids().size();
  metrics_.request_id_bytes = state_.request_ids().bytes();
  metrics_.entities = stats.entities;
  metrics_.archetypes = stats.archetypes;
  metrics_.types = world.types().size();
  metrics_.relations = stats.relations;
  metrics_.timers = stats.timers;
  metrics_.sparse_components = stats.sparse_components;
  metrics_.reclamation_epochs = stats.reclamation_epochs;
  metrics_.chunk_memory_bytes = stats.chunk_memory_bytes;

  const WorldStats before = std::exchange(totals_, stats);
  if (!counting_) return;
  const auto add_growth = [&](Count& counter, std::uint64_t WorldStats::* total) {
    counter += stats.*total - std::min(before.*total, stats.*total);
  };
  add_growth(metrics_.events, &WorldStats::events_emitted);
  add_growth(metrics_.events_cancelled, &WorldStats::events_cancelled);
  add_growth(metrics_.events_dropped, &WorldStats::events_dropped);
  add_growth(metrics_.commands_skipped, &WorldStats::commands_skipped);
  add_growth(metrics_.observer_failures, &WorldStats::observer_failures);
}

}  // namespace orrery::server
