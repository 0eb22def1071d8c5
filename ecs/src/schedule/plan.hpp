// Puts systems in order. Within a phase, the orders that were asked for come first. Where those
// leave a pair open, a writer precedes its readers. Two writers that are then still unordered are
// an error, since either order would be a guess. A system that takes the whole world goes last.
#pragma once

#include <array>
#include <vector>

#include "schedule/system_registry.hpp"

namespace orrery::detail {

/// Systems that are independent, and wait only for those of earlier waves.
struct Wave {
  /// Counted through all the phases.
  std::size_t number = 0;
  std::vector<System*> systems;
};

struct PhasePlan {
  struct Step {
    System* system;
    std::vector<const System*> waits_for;
  };

  /// The schedule order, in which commands apply.
  std::vector<Step> steps;
  std::vector<Wave> waves;
};

using Plan = std::array<PhasePlan, static_cast<std::size_t>(Phase::pre_render) + 1>;

/// Throws if a system is unsound, or the order is ambiguous, has a cycle or names the unknown.
[[nodiscard]] Plan make_plan(const SystemRegistry& system_registry);

}  // namespace orrery::detail
