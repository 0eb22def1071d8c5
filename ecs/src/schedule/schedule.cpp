#include "schedule/schedule.hpp"

#include <algorithm>
#include <exception>
#include <mutex>
#include <set>

#include "schema/digest.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

constexpr auto first_tick_phase = static_cast<std::size_t>(Phase::handlers);

bool uses_commands(const Signature& signature) {
  return signature.has_commands || signature.despawns_rows ||
         std::ranges::count(signature.accesses, Access::Scope::emit, &Access::scope) != 0;
}

/// Counts the failure if the system's latest run failed, and returns whether it did.
bool count_failure(System& system) {
  if (system.run.error.empty()) return false;
  ++system.failures;
  system.last_failure = system.run.error;
  return true;
}

SystemInfo info_of(const PhasePlan::Step& step) {
  const System& system = *step.system;
  std::set<std::string> reads;
  std::set<std::string> writes;
  for (const Access& access : system.signature.accesses) {
    (access.writes ? writes : reads).insert(access.type->name());
  }
  if (system.signature.exclusive) writes.insert("*");
  SystemInfo info{.name = system.name,
                  .plugin = system.plugin,
                  .phase = system.phase,
                  .writes = {writes.begin(), writes.end()},
                  .every_ticks = system.every_ticks,
                  .enabled = system.enabled,
                  .failures = system.failures,
                  .last_failure = system.last_failure};
  std::ranges::set_difference(reads, writes, std::back_inserter(info.reads));
  for (const host::Dependency& earlier : step.waits_for) info.after.push_back(earlier.system);
  return info;
}

}  // namespace

void Schedule::check() {
  const std::size_t indexes = core_.storage.indexes.all().size();
  if (!system_registry_.stale && indexes == planned_indexes_) return;
  plan_ = make_plan(system_registry_);
  planned_indexes_ = indexes;
  for (const auto& system : system_registry_.systems()) {
    system->matcher.emplace(core_.storage, system->signature.terms, system->cursor);
    for (const Access& access : system->signature.accesses) {
      if (access.scope == Access::Scope::row && is_sparse(*access.type)) {
        system->matcher->expect_reads_of(*access.type);
      }
    }
    system->uses_commands = uses_commands(system->signature);
    system->prepares = system->body->params().prepares();
    follow_writes_in_place(*system);
    system->random_key = digest(digest(system->name), system_registry_.seed_of(system->plugin));
  }
  handlers_.analyze(plan_[first_tick_phase]);
  fuser_.analyze(plan_);
  PlaceholderResolver::analyze(plan_);
  runner_.reserve_systems(system_registry_.systems().size());
  for (auto* list : {&due_, &systems_with_commands_})
    list->reserve(system_registry_.systems().size());
  system_reports_.reserve(system_registry_.systems().size());
  report_indices_.resize(system_registry_.systems().size());
  system_registry_.stale = false;
  startup_due_ = true;
}

void Schedule::follow_writes_in_place(System& system) {
  system.indexed_writes.clear();
  for (const Access& access : system.signature.accesses) {
    if (!access.writes || !core_.storage.indexes.covers(*access.type)) continue;
    core_.storage.indexes.expect_writes_in_place(*access.type);
    system.indexed_writes.push_back(access.type);
  }
}

void Schedule::read_wall_time() {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  core_.tick.wall_time = std::max(core_.tick.wall_time, given_wall_time_.value_or(now.count()));
}

void Schedule::require_idle() const {
  if (system_registry_.running) throw failed_precondition("cannot start or tick inside a tick");
  core_.mutations.require_idle("start or tick");
}

void Schedule::start() {
  require_idle();
  check();
  if (!startup_due_) return;
  const SystemRegistry::RunningScope running(system_registry_);
  system_registry_.advance_load_order();
  for (const PhasePlan& phase : std::span(plan_).first(first_tick_phase)) start_up(phase);
  startup_due_ = false;
}

void Schedule::start_up(const PhasePlan& phase) {
  const auto startup_done = [](const PhasePlan::Step& step) { return step.system->startup_done; };
  if (std::ranges::all_of(phase.steps, startup_done)) return;
  read_wall_time();
  run_phase(phase);
  fuser_.drain();
  const System* failed = nullptr;
  for (const auto& [system, waits_for] : phase.steps) {
    system->finish_startup();
    if (system->ran && count_failure(*system) && failed == nullptr) failed = system;
  }
  if (failed != nullptr)
    throw failed_precondition(label_of(*failed) + " threw at start-up: " + failed->run.error);
}

const TickReport& Schedule::tick() {
  start();
  const SystemRegistry::RunningScope running(system_registry_);
  const auto started = SystemRun::Clock::now();
  ++core_.tick.number;
  core_.tick.time = time_origin_.time_at(core_.tick.number, system_registry_.tick_rate());
  read_wall_time();
  spans_.begin_tick(started);
  runner_.begin_tick();
  system_reports_.clear();
  spans_.time(SpanReport::Kind::flush, started, [&] {
    core_.events.begin_tick(core_.options.max_event_backlog_bytes);
    core_.mutations.flush();
  });

  const auto phases = std::span(plan_).subspan(first_tick_phase);
  runner_.add_tick_thread_time(handlers_.run());
  for (const PhasePlan& phase : phases.subspan(1)) run_phase(phase);
  fuser_.drain();
  for (const PhasePlan& phase : phases) {
    for (const auto& [system, waits_for] : phase.steps) {
      if (system->ran) report(*system, started);
    }
  }

  const auto ended = spans_.time(SpanReport::Kind::upkeep, SystemRun::Clock::now(), [&] {
    core_.checksum.begin_stage(ChecksumBuilder::last_stage);
    core_.events.end_tick(core_.observers);
    core_.storage.reclaimer.reclaim(core_.options.reclaimed_per_tick);
  });
  runner_.end_tick();
  const auto spans = spans_.end_tick(report_indices_);
  report_ = {core_.tick.number, ended - started, system_reports_, runner_.busy(), spans};
  core_.reporter.diagnostics->on_tick(report_);
  return report_;
}

void Schedule::resume_at(std::uint64_t tick, double rate, TimeOrigin time_origin) {
  core_.tick.number = tick;
  core_.tick.time = time_origin.time_at(tick, rate);
  time_origin_ =
      rate == system_registry_.tick_rate() ? time_origin : TimeOrigin{tick, core_.tick.time};
}

std::vector<SystemInfo> Schedule::describe() {
  check();
  std::vector<SystemInfo> infos;
  for (const PhasePlan& phase : plan_) {
    for (const PhasePlan::Step& step : phase.steps) infos.push_back(info_of(step));
  }
  return infos;
}

std::vector<host::SystemDetails> Schedule::details() {
  check();
  std::vector<host::SystemDetails> details;
  for (const PhasePlan& phase : plan_) {
    for (const auto& [system, waits_for] : phase.steps) {
      details.push_back({waits_for, system->refusals, system->last_refusal});
    }
  }
  return details;
}

void Schedule::parallel_for(std::size_t jobs, const std::function<void(std::size_t)>& job) {
  require_idle();
  std::once_flag failed;
  std::exception_ptr failure;
  runner_.pool().run(jobs, jobs, [&](std::size_t index, std::size_t /*worker*/) {
    try {
      job(index);
    } catch (...) {
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  });
  if (failure) std::rethrow_exception(failure);
}

bool Schedule::should_run(System& system) const {
  if (system.enabled) return !system.startup_done && core_.tick.number % system.every_ticks == 0;
  for (const auto& reader : system.signature.event_readers) reader->queue->skip(*reader);
  return false;
}

void Schedule::run_phase(const PhasePlan& phase) {
  if (phase.steps.empty() && !core_.mutations.has_queued()) return;
  core_.checksum.begin_stage(static_cast<std::size_t>(&phase - plan_.data()));
  for (const PhasePlan::Step& step : phase.steps) step.system->ran = false;
  placeholders_.begin(phase);
  for (const Wave& wave : phase.waves) {
    due_.clear();
    for (System* system : wave.systems) {
      system->ran = should_run(*system);
      if (!system->ran) continue;
      due_.push_back(system);
      system->run.writer = core_.checksum.add_system(system->name);
    }
    if (!due_.empty() && due_[0]->signature.exclusive) {
      fuser_.drain();
      placeholders_.before_exclusive_system(phase);
    }
    fuser_.add(wave, due_);
  }
  systems_with_commands_.clear();
  for (const auto& [system, waits_for] : phase.steps) {
    if (system->ran && system->uses_commands) systems_with_commands_.push_back(system);
  }
  if (systems_with_commands_.empty() && !core_.mutations.has_queued()) return;
  fuser_.drain();
  spans_.time(SpanReport::Kind::flush, SystemRun::Clock::now(), [&] { apply_commands(phase); });
}

void Schedule::apply_commands(const PhasePlan& phase) {
  // All placeholders are resolved first, so that no observer sees one.
  placeholders_.resolve(phase);
  core_.mutations.flush();
  for (System* system : systems_with_commands_) {
    const ChecksumBuilder::Scope writes(core_.checksum, ChecksumBuilder::Kind::commands,
                                        system->name);
    for (std::size_t job = 0; job < system->run.jobs; ++job) {
      CommandBuffer& buffer = *system->run.buffers[job];
      if (buffer.commands().empty()) continue;
      core_.mutations.playback().play(buffer, buffer.commands());
      if (!buffer.rejections.empty()) fail_rejected(*system, buffer);
      buffer.clear();
    }
  }
}

// Fails the system, and each event that a rejected command was queued for or whose reply names an
// entity that was not spawned. Otherwise the emitter would be told of a success that never
// happened.
void Schedule::fail_rejected(System& system, CommandBuffer& buffer) {
  system.run.fail(buffer.rejections[0].why);
  std::set<Entity> unspawned;
  std::string first_spawn_reason;
  for (const auto& [command, why] : buffer.rejections) {
    const std::string reason = reason_for_rejected(system, command->op, why);
    buffer.fail_causes_of(*command, reason);
    if (command->op != Command::Op::spawn) continue;
    if (unspawned.empty()) first_spawn_reason = reason;
    unspawned.insert(command->entity);
  }
  for (const Command& command : buffer.commands()) {
    if (core_.format_1 && command.op == Command::Op::spawn &&
        !core_.storage.entities.alive(command.entity)) {
      unspawned.insert(command.entity);
    }
  }
  for (const auto& reader : system.signature.event_readers) {
    reader->queue->fail_replies([&](Entity entity) { return unspawned.contains(entity); },
                                first_spawn_reason);
  }
}

void Schedule::report(System& system, SystemRun::Clock::time_point tick_start) {
  const SystemRun& run = system.run;
  report_indices_[system.number] = static_cast<std::uint32_t>(system_reports_.size());
  system_reports_.push_back({system.name, system.phase, run.start - tick_start,
                             run.end - tick_start, run.busy, run.error});
  if (!count_failure(system)) return;
  const auto source =
      system.phase == Phase::handlers ? Failure::Source::handler : Failure::Source::system;
  core_.reporter.report({source, system.name, run.error});
}

}  // namespace orrery::detail
