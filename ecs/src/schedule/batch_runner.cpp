#include "schedule/batch_runner.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "schedule/job_list.hpp"
#include "schedule/placeholder_resolver.hpp"
#include "schema/digest.hpp"
#include "schema/errors.hpp"
#include "world/game_code_scope.hpp"

namespace orrery::detail {
namespace {

/// The target length of a task, which is long enough to hide the cost of dequeuing and timing it.
constexpr double task_nanoseconds = 5'000;
/// The amount of work that justifies waking one more helper.
constexpr double helper_nanoseconds = 20'000;

void queue_despawns(const IterContext& iter, std::uint32_t begin_row, std::uint32_t end_row) {
  std::uint8_t* const end = iter.mask + end_row;
  for (std::uint8_t* at = iter.mask + begin_row;
       (at = static_cast<std::uint8_t*>(std::memchr(at, 1, end - at))) != nullptr;) {
    *at = 0;
    iter.commands->push(
        {.op = Command::Op::despawn, .entity = iter.chunk->entities()[at - iter.mask]});
  }
}

double nanoseconds_of(std::chrono::nanoseconds time) { return static_cast<double>(time.count()); }

/// Estimates the cost of one row. Until the system is measured, each row is assumed to justify a
/// helper.
double row_nanoseconds(const System& system) {
  return system.row_cost.nanoseconds(helper_nanoseconds);
}

}  // namespace

void BatchRunner::reserve_systems(std::size_t systems) {
  for (Worker& worker : workers_) worker.timings.resize(systems);
}

void BatchRunner::begin_tick() {
  for (Worker& worker : workers_) worker.busy = {};
}

void BatchRunner::end_tick() {
  for (const Worker& worker : workers_) workers_[0].scratch.grow_to_match(worker.scratch);
  for (Worker& worker : workers_) worker.scratch.grow_to_match(workers_[0].scratch);
  std::ranges::transform(workers_, busy_.begin(), &Worker::busy);
}

bool BatchRunner::is_cheap(const System& system) {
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
  // Reserving for the worst packing keeps later ticks from allocating when the packing changes.
  task_bounds_.reserve(jobs + systems.size() + 1);

  core_.mutations.locked = core_.storage.indexes.deferred = !systems[0]->signature.exclusive;
  prepare(systems);
  for (System* system : systems) {
    if (!fused || !system->row_local) queue_alone(*system);
  }
  if (fused) queue_fused(systems);
  for (const System* system : systems) borrow_resources(*system, true);
  run_queued(systems, [this](const QueuedJob& job, Scratch& scratch) { run_job(job, scratch); });
  core_.mutations.locked = core_.storage.indexes.deferred = false;
  core_.checksum.settle_resources();

  bool saw_changes = false;
  for (System* system : systems) {
    finish(*system);
    saw_changes = system->matcher->mark_changes_seen() || saw_changes;
  }
  if (saw_changes) core_.storage.advance_clock();
  for (const System* system : systems) {
    for (const Type* type : system->indexed_writes) core_.storage.indexes.catch_up(*type);
  }
}

void BatchRunner::list_jobs(System& system) {
  SystemRun& run = system.run;
  run.slices.clear();
  run.queued = run.grouped = 0;
  run.jobs = run.numbered_jobs = run.rows = 1;
  if (system.iterates_rows) list_slices(system);
  for (std::size_t job = 0; system.uses_commands && job < run.jobs; ++job) {
    if (job == run.buffers.size()) {
      run.buffers.push_back(std::make_unique<CommandBuffer>(core_.registry));
    }
    run.buffers[job]->placeholders =
        PlaceholderResolver::for_job(core_, system, run.number_of(job));
  }
  system.begin_run(core_.tick.number);
  run.context.seed = run.seed;
  run.context.digests = core_.checksum.active();
}

void BatchRunner::prepare(std::span<System* const> systems) {
  for (System* system : systems) {
    // A system with no jobs is queued too, so that it gets a start and an end time.
    if (!system->prepares && system->run.jobs != 0) continue;
    jobs_.push_back({system});
    open_task_nanoseconds_ += system->prepare_cost.nanoseconds(0);
    end_task_if_full();
  }
  if (jobs_.empty()) return;
  run_queued(systems, [](const QueuedJob& job, Scratch& scratch) {
    const SystemRun& run = job.system->run;
    job.system->body->params().prepare({.seed = run.seed, .scratch = &scratch}, run.numbered_jobs);
  });
  for (System* system : systems) {
    SystemRun& run = system->run;
    run.preparing = run.busy;
    system->prepare_cost.record(nanoseconds_of(run.preparing));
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

// Row-local systems cut a chunk into the same slices, but each may leave some out. Small slices are
// gathered into groups, in the order of rows, and each system runs a whole group before the next
// system starts on it, so that switches between systems stay rare.
void BatchRunner::queue_fused(std::span<System* const> systems) {
  double cost = 0;
  std::size_t rows = 0;
  const auto queue_group = [&] {
    for (System* system : systems) {
      for (SystemRun& run = system->run; run.queued < run.grouped;) queue(*system, run.queued++);
    }
    rows = 0;
    cost = 0;
    end_task_if_full();
  };
  for (find_next_slice(systems); !slice_systems_.empty(); find_next_slice(systems)) {
    std::size_t slice_rows = 0;
    double slice_cost = 0;
    for (const System* system : slice_systems_) {
      const std::uint32_t own = system->run.slices[system->run.grouped].rows();
      slice_rows = std::max<std::size_t>(slice_rows, own);
      slice_cost += row_nanoseconds(*system) * own;
    }
    if (rows + slice_rows > max_job_rows || cost >= helper_nanoseconds) queue_group();
    rows += slice_rows;
    cost += slice_cost;
    for (System* system : slice_systems_) ++system->run.grouped;
  }
  queue_group();
}

void BatchRunner::find_next_slice(std::span<System* const> systems) {
  slice_systems_.clear();
  const SystemRun::Slice* first = nullptr;
  for (System* system : systems) {
    const SystemRun& run = system->run;
    if (!system->row_local || run.grouped == run.jobs) continue;
    const SystemRun::Slice& next = run.slices[run.grouped];
    if (first != nullptr && first->place < next.place) continue;
    if (first != nullptr && next.place < first->place) slice_systems_.clear();
    first = &next;
    slice_systems_.push_back(system);
  }
}

void BatchRunner::queue(System& system, std::size_t index) {
  const std::vector<SystemRun::Slice>& slices = system.run.slices;
  const std::uint32_t rows = system.iterates_rows ? slices[index].rows() : 0;
  jobs_.push_back({&system, index, rows});
  open_task_nanoseconds_ += row_nanoseconds(system) * std::max(rows, 1U);
}

void BatchRunner::end_task() {
  if (task_bounds_.back() != jobs_.size()) task_bounds_.push_back(jobs_.size());
  packed_nanoseconds_ += std::exchange(open_task_nanoseconds_, 0);
}

void BatchRunner::end_task_if_full() {
  if (open_task_nanoseconds_ >= task_nanoseconds) end_task();
}

template <class Work>
void BatchRunner::run_queued(std::span<System* const> systems, Work work) {
  end_task();
  const auto helpers = static_cast<std::size_t>(
      std::min(packed_nanoseconds_ / helper_nanoseconds, static_cast<double>(pool_.workers() - 1)));
  const std::span<SpanReport> spans = log_.add_slots(jobs_.size());
  pool_.run(task_bounds_.size() - 1, helpers, [&](std::size_t task, std::size_t number) {
    Worker& worker = workers_[number];
    const std::size_t end = task_bounds_[task + 1];
    Clock::time_point now = Clock::now();
    std::uint32_t rows = 0;
    for (std::size_t i = task_bounds_[task]; i < end; ++i) {
      try {
        const System& system = *jobs_[i].system;
        const GameCodeScope game_code(GameCodeScope::Kind::system, system.plugin, system.name);
        work(jobs_[i], worker.scratch);
      } catch (...) {
        fail(jobs_[i], current_exception_message());
      }
      rows += jobs_[i].rows;
      // Consecutive jobs of one system are timed together, since reading the clock costs as much as
      // a small job.
      if (i + 1 < end && jobs_[i + 1].system == jobs_[i].system) continue;
      TimingSpan& timing = worker.timings[jobs_[i].system->number];
      if (!std::exchange(timing.begun, true)) timing.start = now;
      timing.end = Clock::now();
      spans[i] = {.worker = static_cast<std::uint32_t>(number),
                  .system = static_cast<std::uint32_t>(jobs_[i].system->number),
                  .rows = std::exchange(rows, 0),
                  .start = log_.since_start(now),
                  .end = log_.since_start(timing.end)};
      timing.busy += timing.end - std::exchange(now, timing.end);
    }
  });
  for (Worker& worker : std::span(workers_).first(helpers + 1)) {
    for (System* system : systems) record_timing(*system, worker);
  }
  jobs_.clear();
  task_bounds_.resize(1);
  packed_nanoseconds_ = 0;
}

void BatchRunner::fail(const QueuedJob& job, const std::string& message, const RowFailures* rows) {
  const std::lock_guard lock(failure_mutex_);
  SystemRun& run = job.system->run;
  if (rows != nullptr) {
    run.row_throws += rows->throws();
    run.jobs_given_up += rows->gave_up() ? 1 : 0;
  }
  if (!run.error.empty() && run.failed_job < job.index) return;
  run.error = message;
  run.failed_job = job.index;
}

void BatchRunner::record_timing(System& system, Worker& worker) {
  TimingSpan& timing = worker.timings[system.number];
  if (!timing.begun) return;
  SystemRun& run = system.run;
  run.start = std::min(run.start, timing.start);
  run.end = std::max(run.end, timing.end);
  run.busy += timing.busy;
  worker.busy += timing.busy;
  timing = {};
}

void BatchRunner::run_job(const QueuedJob& queued, Scratch& scratch) {
  System& system = *queued.system;
  IterContext iter = system.run.context;
  iter.job_index = system.run.number_of(queued.index);
  if (system.uses_commands) iter.commands = system.run.buffers[queued.index].get();
  iter.scratch = &scratch;
  WriteDigest writes(iter.digests);
  // A job is known by its first row. Its index would count the chunks that a change filter could
  // not rule out, which a restore may change.
  std::uint64_t first_row = 0;
  try {
    if (system.iterates_rows) {
      const SystemRun::Slice& slice = system.run.slices[queued.index];
      iter.chunk = slice.chunk;
      iter.begin = slice.begin;
      iter.end = slice.end;
      first_row = slice.chunk->key + slice.begin;
      run_rows(queued, iter, writes);
    } else {
      system.body->run(iter);
    }
  } catch (...) {
    fail(queued, current_exception_message());
  }
  if (!iter.digests) return;
  writes.settle();
  if (writes.value() != 0) system.run.writes += digest(first_row, writes.value());
}

void BatchRunner::run_rows(const QueuedJob& queued, IterContext& iter, WriteDigest& writes) {
  const System& system = *queued.system;
  const std::span<const Candidate> candidates = system.run.slices[queued.index].candidates;
  GameCodeScope::current()->set_rows({iter.chunk->entities() + iter.begin, iter.end - iter.begin});
  RowFailures failures;
  // In format 1, a throw ends its job.
  if (!core_.format_1) iter.failures = &failures;
  const auto call = [&](const IterContext& rows) { system.body->run(rows); };
  const auto run_range = [&](const IterContext& rows) {
    if (rows.failures == nullptr) return call(rows);
    failures.run(rows, call, [](std::uint32_t /*begin*/, std::uint32_t /*end*/) {});
    if (iter.digests) writes.settle();
  };
  if (system.signature.despawns_rows) iter.mask = iter.scratch->despawn_mask(iter.chunk->capacity);
  system.body->params().locate_job(iter);
  try {
    system.matcher->each_range(iter, candidates, run_range);
  } catch (...) {
    fail(queued, current_exception_message());
  }
  if (system.signature.despawns_rows) {
    if (candidates.empty()) queue_despawns(iter, iter.begin, iter.end);
    for (const Candidate& candidate : candidates)
      queue_despawns(iter, candidate.row, candidate.row + 1);
  }
  if (failures.throws() != 0) fail(queued, failures.message(), &failures);
}

void BatchRunner::borrow_resources(const System& system, bool whole) {
  if (!core_.checksum.active()) return;
  core_.checksum.select(system.run.writer);
  for (const Access& access : system.signature.accesses) {
    if (access.writes && is_resource(*access.type) &&
        (access.member == Access::whole_type) == whole) {
      core_.checksum.borrow_resource(*access.type);
    }
  }
}

void BatchRunner::finish(System& system) {
  SystemRun& run = system.run;
  if (run.rows != 0) {
    system.row_cost.record(nanoseconds_of(run.busy - run.preparing) /
                           static_cast<double>(run.rows));
  }
  run.describe_other_throws();
  borrow_resources(system, false);
  try {
    system.body->params().finish();
  } catch (...) {
    run.fail(current_exception_message());
  }
  core_.checksum.settle_resources();
  core_.checksum.credit(run.writes);
  for (const auto& reader : system.signature.event_readers) {
    if (!run.error.empty()) reader->queue->fail(*reader, label_of(system), run.error);
  }
}

}  // namespace orrery::detail
