#include "schedule/system_fuser.hpp"

#include <algorithm>

#include "schedule/conflicts.hpp"

namespace orrery::detail {
namespace {

/// A smaller world is not fused: it stays in the cache anyway, and its few chunks spread better
/// over the workers one system at a time.
constexpr std::size_t min_fused_bytes = std::size_t{512} << 10;

/// A system with change filters is not row-local, since the clock must advance between it and later
/// writers.
bool is_row_local(const System& system) {
  const Terms& terms = system.signature.terms;
  return system.iterates_rows && !system.signature.serial && terms.changed.empty() &&
         terms.added.empty();
}

}  // namespace

// Only row-local systems wait to be fused. Any other has finished when the next wave is added, so a
// conflict with it keeps nothing apart.
void SystemFuser::analyze(const Plan& plan) {
  std::size_t widest_wave = 0;
  std::vector<System*> systems;
  std::vector<std::size_t> wave_of;
  for (const PhasePlan& phase : plan) {
    for (const Wave& wave : phase.waves) {
      for (System* system : wave.systems) system->row_local = is_row_local(*system);
      std::ranges::copy_if(wave.systems, std::back_inserter(systems), &System::row_local);
      widest_wave = std::max(widest_wave, wave.systems.size());
      wave_of.resize(systems.size(), wave.number);
    }
  }
  const ConflictIndex conflicts(systems);
  for (std::size_t i = 0; i < systems.size(); ++i) {
    System& system = *systems[i];
    const NodeSet candidates = conflicts.candidates(system, ConflictIndex::Kind::beyond_row);
    std::optional<std::size_t> other = candidates.last_below(i);
    while (other && conflict_only_within_row(*systems[*other], system)) {
      other = candidates.last_below(*other);
    }
    system.first_fusable_wave = other ? wave_of[*other] + 1 : 0;
  }
  pending_.reserve(systems.size());
  others_.reserve(widest_wave);
}

void SystemFuser::add(const Wave& wave, std::span<System* const> due) {
  if (storage_.archetypes.arena().bytes_in_use() < min_fused_bytes) return runner_.run(due, false);

  others_.clear();
  for (System* system : due) {
    if (!system->row_local) others_.push_back(system);
    if (!system->row_local || system->first_fusable_wave > first_wave_) drain();
  }
  // Systems that are not row-local run beside the row-local ones only if they are slow. Cheap ones
  // run first, so that the row-local ones can wait to be fused with later waves.
  if (!std::ranges::all_of(others_,
                           [](const System* other) { return BatchRunner::is_cheap(*other); })) {
    return runner_.run(due, true);
  }
  runner_.run(others_, false);
  if (pending_.empty()) first_wave_ = wave.number;
  std::ranges::copy_if(due, std::back_inserter(pending_), &System::row_local);
}

void SystemFuser::drain() {
  runner_.run(pending_, true);
  pending_.clear();
}

}  // namespace orrery::detail
