#include "schedule/fuser.hpp"

#include <algorithm>

#include "schedule/conflicts.hpp"

namespace orrery::detail {
namespace {

/// A smaller world stays in the cache anyway, and its few chunks are better shared out a system at
/// a time.
constexpr std::size_t least_fused_bytes = std::size_t{512} << 10;

/// A reader of changes is not, since the clock must advance between it and later writers.
bool is_row_local(const System& system) {
  const Terms& terms = system.signature.terms;
  return system.over_rows && !system.signature.serial && terms.changed.empty() &&
         terms.added.empty();
}

}  // namespace

void Fuser::study(const Plan& plan) {
  std::vector<std::pair<const System*, std::size_t>> earlier;
  for (const PhasePlan& phase : plan) {
    for (const Wave& wave : phase.waves) {
      for (System* system : wave.systems) {
        system->row_local = is_row_local(*system);
        system->fuses_from = 0;
        for (const auto& [other, number] : earlier) {
          if (!meet_only_in_rows(*other, *system)) system->fuses_from = number + 1;
        }
        earlier.emplace_back(system, wave.number);
      }
    }
  }
  held_.reserve(earlier.size());
  others_.reserve(earlier.size());
}

void Fuser::add(const Wave& wave, std::span<System* const> due) {
  if (storage_.archetypes.bytes_in_use() < least_fused_bytes) return runner_.run(due, false);

  others_.clear();
  for (System* system : due) {
    if (!system->row_local) others_.push_back(system);
    if (!system->row_local || system->fuses_from > first_wave_) drain();
  }
  // The others are worth running beside the row-local ones only if they take a while.
  if (!std::ranges::all_of(others_,
                           [](const System* other) { return BatchRunner::brief(*other); })) {
    return runner_.run(due, true);
  }
  runner_.run(others_, false);
  if (held_.empty()) first_wave_ = wave.number;
  std::ranges::copy_if(due, std::back_inserter(held_), &System::row_local);
}

void Fuser::drain() {
  runner_.run(held_, true);
  held_.clear();
}

}  // namespace orrery::detail
