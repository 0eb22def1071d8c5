#pragma once

#include <cstdint>
#include <memory>

namespace orrery::bench::shapes {

/// The shapes of work that games commonly have. rules.hpp says what each one does.
enum class Shape : std::uint8_t {
  inventory,
  matrix,
  branching,
  rare_writes,
  library_calls,
  waypoints,
  tags,
  states,
  projectiles,
  chase,
  attack,
  hierarchy,
};

/// One shape's world, in Orrery or in a yardstick.
class Game {
 public:
  virtual ~Game() = default;

  virtual void run(unsigned ticks) = 0;
  /// Digests the values that the systems write, whatever the order of the entities.
  virtual std::uint64_t digest() = 0;
};

using MakeGame = std::unique_ptr<Game>(Shape shape, std::uint32_t entities);

MakeGame make_orrery_game;
/// Has an array of structs for each component and archetype, on huge pages, and no ECS.
MakeGame make_struct_game;
/// Returns null if this program was built without Flecs.
MakeGame make_flecs_game;

}  // namespace orrery::bench::shapes
