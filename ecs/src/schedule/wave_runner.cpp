#include "schedule/wave_runner.hpp"

#include <algorithm>
#include <cstring>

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

}  // namespace

void WaveRunner::begin_tick() { std::ranges::fill(busy_, std::chrono::nanoseconds{}); }

void WaveRunner::end_tick() {
  for (const Scratch& scratch : scratches_) scratches_[0].match(scratch);
  for (Scratch& scratch : scratches_) scratch.match(scratches_[0]);
}

void WaveRunner::run(std::span<System* const> systems) {
  if (systems.empty()) return;
  std::size_t jobs = 0;
  for (System* system : systems) {
    list_jobs(*system);
    jobs += system->run.jobs;
  }
  // However they are packed this time.
  tasks_.reserve(jobs + systems.size());

  core_.gate.locked = !systems[0]->signature.exclusive;
  prepare(systems);
  double expected = 0;
  for (System* system : systems) expected += add_tasks(*system);
  run_tasks(expected, [this](Task& task) {
    for (std::size_t job = task.first_job; job < task.end_job; ++job) run_job(task, job);
  });
  core_.gate.locked = false;

  bool saw_changes = false;
  for (System* system : systems) {
    finish(*system);
    saw_changes = system->matcher->catch_up() || saw_changes;
  }
  if (saw_changes) core_.storage.advance_clock();
}

void WaveRunner::list_jobs(System& system) {
  SystemRun& run = system.run;
  run.chunks.clear();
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

void WaveRunner::prepare(std::span<System* const> systems) {
  double expected = 0;
  for (System* system : systems) {
    tasks_.push_back({system});
    expected += system->prepare_cost.nanoseconds(0);
  }
  run_tasks(expected, [this](Task& task) {
    const SystemRun& run = task.system->run;
    contain(task.error, [&] {
      task.system->body->prepare({.seed = run.seed, .scratch = &scratches_[task.worker]}, run.jobs);
    });
  });
  for (System* system : systems) {
    system->run.preparing = system->run.busy;
    system->prepare_cost.measured(nanoseconds_of(system->run.preparing));
    if (!system->run.error.empty()) system->run.jobs = system->run.rows = 0;
  }
}

double WaveRunner::add_tasks(System& system) {
  const SystemRun& run = system.run;
  const double row_nanoseconds = system.row_cost.nanoseconds(helper_nanoseconds);
  double packed = 0;
  for (std::size_t job = 0, first = 0; job < run.jobs; ++job) {
    if (system.over_rows) packed += row_nanoseconds * run.chunks[job]->size;
    if (job + 1 < run.jobs && (system.signature.serial || packed < task_nanoseconds)) continue;
    tasks_.push_back({&system, first, job + 1});
    first = job + 1;
    packed = 0;
  }
  return row_nanoseconds * static_cast<double>(run.rows);
}

template <class Work>
void WaveRunner::run_tasks(double expected_nanoseconds, Work work) {
  const double helpers =
      std::min(expected_nanoseconds / helper_nanoseconds, static_cast<double>(pool_.workers()));
  pool_.run(tasks_.size(), static_cast<std::size_t>(helpers),
            [&](std::size_t index, std::size_t worker) {
              const InGameCode in_game_code;
              Task& task = tasks_[index];
              task.worker = worker;
              task.start = SystemRun::Clock::now();
              work(task);
              task.end = SystemRun::Clock::now();
            });
  for (const Task& task : tasks_) {
    SystemRun& run = task.system->run;
    run.start = std::min(run.start, task.start);
    run.end = std::max(run.end, task.end);
    run.busy += task.end - task.start;
    run.fail(task.error);
    busy_[task.worker] += task.end - task.start;
  }
  tasks_.clear();
}

void WaveRunner::run_job(Task& task, std::size_t index) {
  const System& system = *task.system;
  Job job{.index = static_cast<std::uint32_t>(index),
          .seed = system.run.seed,
          .commands = system.queues ? system.run.buffers[index].get() : nullptr,
          .scratch = &scratches_[task.worker]};
  if (!system.over_rows) return contain(task.error, [&] { system.body->run(job); });

  job.block = system.run.chunks[index];
  job.end = job.block->size;
  if (system.signature.despawns_rows) job.mask = job.scratch->despawn_mask(job.block->capacity);
  contain(task.error, [&] {
    system.matcher->each_run(job, Matcher::Pace::ahead,
                             [&](const Job& rows) { system.body->run(rows); });
  });
  if (job.mask != nullptr) queue_despawns(job);
}

void WaveRunner::finish(System& system) {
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
