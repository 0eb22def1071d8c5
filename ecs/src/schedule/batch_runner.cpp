#include "schedule/batch_runner.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "schedule/placeholders.hpp"
#include "schema/digest.hpp"
#include "schema/refusals.hpp"

namespace orrery::detail {
namespace {

/// Long enough to hide the cost of taking and timing it.
constexpr double task_nanoseconds = 5'000;
/// Of work, that is worth waking one more helper for.
constexpr double helper_nanoseconds = 20'000;

/// Runs game code, and keeps the first thing that it throws.
template <class Call>
void contain(std::string& error, Call call) {
  try {
    call();
  } catch (...) {
    if (error.empty()) error = current_message();
  }
}

void queue_despawns(const Job& job) {
  std::uint8_t* const end = job.mask + job.end;
  for (std::uint8_t* at = job.mask;
       (at = static_cast<std::uint8_t*>(std::memchr(at, 1, end - at))) != nullptr;) {
    *at = 0;
    job.commands->push(
        {.op = Command::Op::despawn, .entity = job.block->entities()[at - job.mask]});
  }
}

double nanoseconds_of(std::chrono::nanoseconds time) { return static_cast<double>(time.count()); }

/// Until it is measured, each row is taken to be worth a helper.
double row_nanoseconds(const System& system) {
  return system.row_cost.nanoseconds(helper_nanoseconds);
}

}  // namespace

void BatchRunner::begin_tick() { std::ranges::fill(busy_, std::chrono::nanoseconds{}); }

void BatchRunner::end_tick() {
  for (const Scratch& scratch : scratches_) scratches_[0].match(scratch);
  for (Scratch& scratch : scratches_) scratch.match(scratches_[0]);
}

bool BatchRunner::brief(const System& system) {
  const double rows = static_cast<double>(std::max<std::size_t>(system.run.rows, 1));
  return system.prepare_cost.nanoseconds(0) + row_nanoseconds(system) * rows < helper_nanoseconds;
}

void BatchRunner::run(std::span<System* const> systems, bool fused) {
  if (systems.empty()) return;
  std::size_t jobs = 0;
  for (System* system : systems) {
    list_jobs(*system);
    jobs += system->run.jobs;
  }
  // However they are packed this time.
  task_bounds_.reserve(jobs + systems.size() + 1);

  core_.gate.locked = !systems[0]->signature.exclusive;
  prepare(systems);
  for (System* system : systems) {
    if (!fused || !system->row_local) queue_alone(*system);
  }
  if (fused) queue_fused(systems);
  run_queued([this](QueuedJob& job) { run_job(job); });
  core_.gate.locked = false;

  bool saw_changes = false;
  for (System* system : systems) {
    finish(*system);
    saw_changes = system->matcher->catch_up() || saw_changes;
  }
  if (saw_changes) core_.storage.advance_clock();
}

void BatchRunner::list_jobs(System& system) {
  SystemRun& run = system.run;
  run.chunks.clear();
  run.queued = 0;
  run.jobs = run.rows = 1;
  if (system.over_rows) {
    run.rows = 0;
    system.matcher->refresh();
    system.matcher->each_chunk([&](const Chunk& chunk) {
      run.chunks.push_back(&chunk);
      run.rows += chunk.size;
    });
    run.jobs = run.chunks.size();
  }
  for (std::size_t job = 0; system.queues && job < run.jobs; ++job) {
    if (job == run.buffers.size()) {
      run.buffers.push_back(std::make_unique<CommandBuffer>(core_.registry));
    }
    run.buffers[job]->next_placeholder = Placeholders::first_of(system, job);
  }
  run.seed = digest(system.key, core_.tick.number);
  run.start = SystemRun::Clock::time_point::max();
  run.end = {};
  run.busy = {};
  run.error.clear();
}

void BatchRunner::prepare(std::span<System* const> systems) {
  for (System* system : systems) {
    jobs_.push_back({system});
    open_nanoseconds_ += system->prepare_cost.nanoseconds(0);
    end_task_if_full();
  }
  run_queued([this](QueuedJob& job) {
    const SystemRun& run = job.system->run;
    contain(job.error, [&] {
      job.system->body->prepare({.seed = run.seed, .scratch = &scratches_[job.worker]}, run.jobs);
    });
  });
  for (System* system : systems) {
    SystemRun& run = system->run;
    run.preparing = run.busy;
    system->prepare_cost.measured(nanoseconds_of(run.preparing));
    if (!run.error.empty()) run.jobs = run.rows = 0;
  }
}

void BatchRunner::queue_alone(System& system) {
  for (std::size_t job = 0; job < system.run.jobs; ++job) {
    queue(system, job);
    if (!system.signature.serial) end_task_if_full();
  }
  end_task_if_full();
}

// A row-local system has a job for every chunk of each archetype that it matches, in their order.
void BatchRunner::queue_fused(std::span<System* const> systems) {
  for (const auto& archetype : core_.storage.archetypes.all()) {
    on_archetype_.clear();
    for (System* system : systems) {
      const SystemRun& run = system->run;
      if (system->row_local && run.queued < run.jobs &&
          run.chunks[run.queued]->archetype == archetype.get()) {
        on_archetype_.push_back(system);
      }
    }
    for (std::size_t chunk = 0; chunk < archetype->chunks().size(); ++chunk) {
      for (System* system : on_archetype_) queue(*system, system->run.queued++);
      end_task_if_full();
    }
  }
}

void BatchRunner::queue(System& system, std::size_t index) {
  jobs_.push_back({&system, index});
  const double rows = system.over_rows ? system.run.chunks[index]->size : 1;
  open_nanoseconds_ += row_nanoseconds(system) * rows;
}

void BatchRunner::end_task() {
  if (task_bounds_.back() != jobs_.size()) task_bounds_.push_back(jobs_.size());
  packed_nanoseconds_ += std::exchange(open_nanoseconds_, 0);
}

void BatchRunner::end_task_if_full() {
  if (open_nanoseconds_ >= task_nanoseconds) end_task();
}

template <class Work>
void BatchRunner::run_queued(Work work) {
  end_task();
  const auto helpers = static_cast<std::size_t>(
      std::min(packed_nanoseconds_ / helper_nanoseconds, static_cast<double>(pool_.workers())));
  pool_.run(task_bounds_.size() - 1, helpers, [&](std::size_t task, std::size_t worker) {
    const InGameCode in_game_code;
    auto now = SystemRun::Clock::now();
    for (std::size_t i = task_bounds_[task]; i < task_bounds_[task + 1]; ++i) {
      QueuedJob& job = jobs_[i];
      job.worker = worker;
      job.start = now;
      work(job);
      job.end = now = SystemRun::Clock::now();
    }
  });
  for (const QueuedJob& job : jobs_) {
    SystemRun& run = job.system->run;
    run.start = std::min(run.start, job.start);
    run.end = std::max(run.end, job.end);
    run.busy += job.end - job.start;
    if (!job.error.empty()) run.fail(job.error);
    busy_[job.worker] += job.end - job.start;
  }
  jobs_.clear();
  task_bounds_.resize(1);
  packed_nanoseconds_ = 0;
}

void BatchRunner::run_job(QueuedJob& queued) {
  const System& system = *queued.system;
  const std::size_t index = queued.index;
  Job job{.index = static_cast<std::uint32_t>(index),
          .seed = system.run.seed,
          .commands = system.queues ? system.run.buffers[index].get() : nullptr,
          .scratch = &scratches_[queued.worker]};
  if (!system.over_rows) return contain(queued.error, [&] { system.body->run(job); });

  job.block = system.run.chunks[index];
  job.end = job.block->size;
  if (system.signature.despawns_rows) job.mask = job.scratch->despawn_mask(job.block->capacity);
  contain(queued.error, [&] {
    system.matcher->each_run(job, Matcher::Pace::ahead,
                             [&](const Job& rows) { system.body->run(rows); });
  });
  if (job.mask != nullptr) queue_despawns(job);
}

void BatchRunner::finish(System& system) {
  SystemRun& run = system.run;
  if (run.rows != 0) {
    system.row_cost.measured(nanoseconds_of(run.busy - run.preparing) /
                             static_cast<double>(run.rows));
  }
  contain(run.error, [&] { system.body->finish(); });
  for (const auto& reader : system.signature.event_readers) {
    if (reader->decides && !run.error.empty()) {
      reader->queue->fail(*reader, spell(system) + " threw: " + run.error);
    }
  }
}

}  // namespace orrery::detail
