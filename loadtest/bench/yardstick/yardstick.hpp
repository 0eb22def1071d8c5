#pragma once

// The yardsticks are two hand-written versions of the million scenario, with no ECS, that Orrery's
// speed is measured against. Each worker permanently owns an equal part of every archetype, so the
// workers synchronise only once a tick, by spinning.

#include <memory>
#include <span>

#include "bench/scenario_runner.hpp"
#include "bench/yardstick/scenario.hpp"

namespace orrery::bench {

/// Holds and ticks one worker's entities, in one of the memory layouts below.
class Partition {
 public:
  virtual ~Partition() = default;
  virtual scenario::Counts tick() = 0;
};

using Layout = std::unique_ptr<Partition> (*)(std::span<const scenario::EntityRange>);

/// Uses an array of structs for each component and archetype, and a pass for each system.
std::unique_ptr<Partition> structs_layout(std::span<const scenario::EntityRange> ranges);

/// Uses an array for each field, cut into blocks, and runs all systems on a block before the next.
std::unique_ptr<Partition> limit_layout(std::span<const scenario::EntityRange> ranges);

std::unique_ptr<ScenarioRunner> make_yardstick(Layout layout, ScenarioConfig config);

}  // namespace orrery::bench
