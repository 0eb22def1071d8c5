// Puts systems in order. Within a phase, explicit orders take precedence. Where they leave a pair
// of systems unordered, a writer precedes its readers. Two writers that are then still unordered
// are an error, since either order would be a guess. A system that takes World& goes last.
#pragma once

#include <array>
#include <vector>

#include "orrery/host/schedule_details.hpp"
#include "schedule/system_registry.hpp"

namespace orrery::detail {

/// A set of systems that can run in parallel, since they wait only for systems of earlier waves.
struct Wave {
  /// The wave's index, counted across all phases.
  std::size_t number = 0;
  std::vector<System*> systems;
};

/// The order of one phase's systems.
struct PhasePlan {
  /// A system, and the systems that it directly depends on.
  struct Step {
    System* system;
    std::vector<host::Dependency> waits_for;
  };

  /// The schedule order, in which commands apply.
  std::vector<Step> steps;
  std::vector<Wave> waves;
};

using Plan = std::array<PhasePlan, static_cast<std::size_t>(Phase::pre_render) + 1>;

/// Throws if a system is invalid, or if the order is ambiguous, has a cycle or names an unknown
/// system or set. The error lists all of those.
[[nodiscard]] Plan make_plan(const SystemRegistry& system_registry);

}  // namespace orrery::detail
