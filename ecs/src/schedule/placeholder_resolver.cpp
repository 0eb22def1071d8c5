#include "schedule/placeholder_resolver.hpp"

#include <algorithm>

#include "schedule/entity_fields.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

/// The second bit keeps these apart from the placeholders that format 1 left in stored worlds.
constexpr std::uint64_t placeholder_tag = std::uint64_t{3} << 62;

// Format 1 packs the system's number, the job and the spawn into bits, the same in every tick.
constexpr unsigned format_1_spawn_bits = 28;
constexpr unsigned format_1_job_bits = 26;

std::span<const std::unique_ptr<CommandBuffer>> buffers_of(const System& system) {
  return std::span(system.run.buffers)
      .first(system.ran && system.uses_commands ? system.run.jobs : 0);
}

bool has_spawned(const System& system) {
  return std::ranges::any_of(buffers_of(system),
                             [](const auto& buffer) { return buffer->placeholders.count != 0; });
}

template <class T>
bool is_listed(const std::vector<const T*>& list, const T* item) {
  return std::ranges::find(list, item) != list.end();
}

bool writes_in_place(const Access& access) {
  return access.writes && access.scope != Access::Scope::emit;
}

bool is_written_in(std::span<const PhasePlan::Step> steps, const Type& type) {
  return std::ranges::any_of(steps, [&](const PhasePlan::Step& step) {
    return step.system->ran &&
           std::ranges::any_of(step.system->signature.accesses, [&](const Access& access) {
             return access.type == &type && writes_in_place(access);
           });
  });
}

}  // namespace

void PlaceholderResolver::analyze(const Plan& plan) {
  for (const PhasePlan& phase : plan) {
    std::size_t count = 0;
    for (const PhasePlan::Step& step : phase.steps) {
      if (step.system->signature.has_commands) step.system->spawner_index = count++;
    }
    for (const PhasePlan::Step& step : phase.steps) step.system->spawner_count = count;
  }
}

CommandBuffer::Placeholders PlaceholderResolver::for_job(const WorldCore& core,
                                                         const System& system, std::size_t job) {
  if (core.format_1) {
    return {std::uint64_t{1} << 63 | (system.number << format_1_job_bits | job)
                                         << format_1_spawn_bits,
            1};
  }
  return {
      placeholder_tag + core.placeholders_used + job * system.spawner_count + system.spawner_index,
      system.run.numbered_jobs * system.spawner_count};
}

void PlaceholderResolver::begin(const PhasePlan& phase) {
  core_.storage.placeholder_writes.reset(!phase.steps.empty() &&
                                         phase.steps[0].system->spawner_count != 0);
}

// A job can pass a placeholder to another only through the world, which makes its system serial. So
// unless the system is serial or `copies`, only the jobs that spawned can have stored one.
template <class Visit>
void PlaceholderResolver::visit_own_rows(const System& system, const Type& type, bool copies,
                                         Visit& visit) {
  const SystemRun& run = system.run;
  for (std::size_t job = 0; job < run.jobs; ++job) {
    if (!copies && !system.signature.serial && run.buffers[job]->placeholders.count == 0) continue;
    const SystemRun::Slice& slice = run.slices[job];
    if (slice.candidates.empty()) {
      visit_entity_fields(core_.storage, type, *slice.chunk, slice.begin, slice.end, visit);
    }
    for (const Candidate& one : slice.candidates) {
      visit_entity_fields(core_.storage, type, *slice.chunk, one.row, one.row + 1, visit);
    }
  }
}

template <class Visit>
void PlaceholderResolver::visit_selected_rows(const Access& access, Visit& visit) {
  Matcher& matcher = selects_.try_emplace(access.rows, core_.storage, *access.rows).first->second;
  matcher.refresh();
  matcher.narrow();
  matcher.each_range(core_.scratch, Matcher::Evaluation::batched, [&](const IterContext& rows) {
    visit_entity_fields(core_.storage, *access.type, *rows_of(rows).chunk, rows.begin, rows.end,
                        visit);
  });
}

template <class Visit>
void PlaceholderResolver::visit_looked_up(const Type& type, Visit& visit) {
  for (const auto& [written, owner] : core_.storage.placeholder_writes.entries()) {
    const RowRange row = core_.storage.entities.find(owner);
    if (written != &type || row.chunk == nullptr) continue;
    visit_entity_fields(core_.storage, type, *row.chunk, row.row, row.row + 1, visit);
  }
}

template <class Visit>
void PlaceholderResolver::visit_written(const System& system, const Access& access, bool copies,
                                        Visit& visit) {
  const Type& type = *access.type;
  // Format 1 also resolves the placeholders that earlier ticks left in other rows.
  const bool by_row = !core_.format_1 && (is_table(type) || is_sparse(type));
  if (by_row && type.layout().entity_fields().empty()) return;
  if (by_row && access.scope == Access::Scope::row) {
    return visit_own_rows(system, type, copies, visit);
  }
  if (by_row && access.rows) return visit_selected_rows(access, visit);
  if (is_listed(visited_, &type)) return;
  visited_.push_back(&type);
  by_row ? visit_looked_up(type, visit) : visit_entity_fields(core_, type, visit);
}

// A type is visited only if a system that spawned writes it, or a system that reads a holder. So
// the search goes no further in a game that stores no placeholder.
template <class Visit>
void PlaceholderResolver::trace(Steps steps, Visit visit) {
  visited_.clear();
  holders_.clear();
  stored_ = false;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const System& system = *steps[i].system;
    const std::vector<Access>& accesses = system.signature.accesses;
    const bool stores = has_spawned(system) && !is_listed(stored_none_, &system);
    const bool copies = system.ran && std::ranges::any_of(accesses, [&](const Access& access) {
                          return is_listed(holders_, access.type);
                        });
    if (!stores && !copies) continue;
    copied_ = copied_ || copies;
    for (const Access& access : accesses) {
      const Type& type = *access.type;
      if (!writes_in_place(access)) continue;
      found_ = false;
      visit_written(system, access, copies, visit);
      if (is_message(type) || type.layout().entity_fields().empty()) continue;
      stored_ = stored_ || found_;
      // A later writer may have moved the placeholder out, and left none to find.
      if (found_ || is_written_in(steps.subspan(i + 1), type)) holders_.push_back(&type);
    }
  }
}

void PlaceholderResolver::before_exclusive_system(const PhasePlan& phase) {
  if (core_.format_1 || anywhere_) return;
  trace(phase.steps, [this](Entity entity) {
    if (entity.id() >= placeholder_tag + core_.placeholders_used) found_ = true;
    return false;
  });
  anywhere_ = stored_;
  for (const PhasePlan::Step& step : phase.steps) {
    if (has_spawned(*step.system)) stored_none_.push_back(step.system);
  }
}

void PlaceholderResolver::resolve(const PhasePlan& phase) {
  if (core_.format_1) {
    for (const PhasePlan::Step& step : phase.steps) {
      first_id_ = for_job(core_, *step.system, 0).first;
      resolve_among({&step, 1});
    }
    return;
  }
  first_id_ = placeholder_tag + core_.placeholders_used;
  resolve_among(phase.steps);
  core_.placeholders_used += id_count_;
  stored_none_.clear();
  core_.storage.placeholder_writes.reset(false);
  anywhere_ = copied_ = false;
}

void PlaceholderResolver::resolve_among(Steps steps) {
  id_count_ = 0;
  spawned_.clear();
  job_starts_.assign(1, 0);
  spawners_.assign(steps.empty() ? 0 : steps[0].system->spawner_count, {});
  for (const PhasePlan::Step& step : steps) prepare_commands(*step.system);
  if (spawned_.empty()) return;
  if (core_.format_1) id_count_ = std::uint64_t{1} << (format_1_job_bits + format_1_spawn_bits);

  const auto visit = [this](Entity& entity) {
    if (entity.id() - first_id_ >= id_count_ || !replace(entity)) return false;
    found_ = true;
    return true;
  };
  anywhere_ ? visit_entity_fields(core_, visit) : trace(steps, visit);
  for (const PhasePlan::Step& step : steps) {
    if (!anywhere_ && !copied_ && !has_spawned(*step.system)) continue;
    for (const auto& buffer : buffers_of(*step.system)) visit_entity_fields(*buffer, visit);
  }
}

void PlaceholderResolver::prepare_commands(System& system) {
  const auto buffers = buffers_of(system);
  if (system.signature.has_commands) {
    spawners_[core_.format_1 ? 0 : system.spawner_index] = {job_starts_.size() - 1, buffers.size(),
                                                            &system.run};
  }
  for (const auto& buffer : buffers) {
    for (Command& command : buffer->commands()) prepare_command(system, *buffer, command);
    job_starts_.push_back(spawned_.size());
    id_count_ = std::max(id_count_, buffer->placeholders.count * buffer->placeholders.step);
  }
}

void PlaceholderResolver::prepare_command(System& system, CommandBuffer& buffer, Command& command) {
  const bool spawns = command.op == Command::Op::spawn;
  try {
    for (ComponentRef& ref : buffer.refs(command)) {
      if (ref.type == nullptr) ref.type = &core_.resolve(*ref.key);
    }
  } catch (const Error& error) {
    system.run.fail(error.what());
    buffer.fail_causes_of(command, reason_for_rejected(system, command.op, error.what()));
    command.op = Command::Op::dropped;
  }
  if (!spawns) return;
  spawned_.push_back(command.op == Command::Op::dropped ? Entity{}
                                                        : core_.storage.entities.reserve());
}

bool PlaceholderResolver::replace(Entity& entity) const {
  const std::uint64_t number = entity.id() - first_id_;
  const Spawner& spawner = spawners_[core_.format_1 ? 0 : number % spawners_.size()];
  if (spawner.jobs == 0) return false;
  const SystemRun& run = *spawner.run;
  std::size_t job = number / spawners_.size() % run.numbered_jobs;
  std::size_t spawn = number / spawners_.size() / run.numbered_jobs;
  if (core_.format_1) {
    job = number >> format_1_spawn_bits;
    spawn = number - (job << format_1_spawn_bits);
    if (job >= run.numbered_jobs) return false;
  }
  if (spawner.jobs != run.numbered_jobs) {
    const auto slice = std::ranges::lower_bound(run.slices, job, {}, &SystemRun::Slice::number);
    if (slice == run.slices.end() || slice->number != job) return false;
    job = slice - run.slices.begin();
  }
  const std::size_t position = job_starts_[spawner.first_job + job] + spawn;
  if (position >= job_starts_[spawner.first_job + job + 1]) return false;
  entity = spawned_[position];
  return true;
}

}  // namespace orrery::detail
