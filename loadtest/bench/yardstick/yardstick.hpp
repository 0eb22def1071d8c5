#pragma once

// Two programs with no ECS that Orrery's speed is measured against. Each worker keeps an equal
// share of every archetype for good, so workers meet once a tick, and they spin while they wait.

#include <memory>
#include <span>

#include "bench/contender.hpp"
#include "bench/yardstick/scenario.hpp"

namespace orrery::bench {

/// One worker's entities, in some layout.
class Share {
 public:
  virtual ~Share() = default;
  virtual scenario::Counts tick() = 0;
};

using Layout = std::unique_ptr<Share> (*)(std::span<const scenario::Group>);

/// An array of structs for each component and archetype, and a pass for each system.
std::unique_ptr<Share> structs_layout(std::span<const scenario::Group> groups);

/// An array for each field, in blocks, with all systems run on a block before the next.
std::unique_ptr<Share> limit_layout(std::span<const scenario::Group> groups);

std::unique_ptr<Contender> make_yardstick(Layout layout, Workload workload);

}  // namespace orrery::bench
