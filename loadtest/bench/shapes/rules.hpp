// What each shape does to one entity, which Orrery and the yardsticks share. Each shape has the
// components that entity k starts with, and a digest of an entity.
#pragma once

#include <algorithm>
#include <bit>
#include <tuple>

#include <orrery/random.hpp>

#include "bench/shapes/components.hpp"

namespace orrery::bench::shapes {

inline constexpr float step_seconds = 1.0F / 60;

template <class... V>
std::uint64_t digest_of(V... values) {
  std::uint64_t state = 0;
  ((state = Random(state, std::bit_cast<std::uint64_t>(static_cast<double>(values))).next()), ...);
  return state;
}

inline std::uint32_t draw(std::uint32_t k, std::uint32_t bound) { return Random(k).below(bound); }
inline Vec3 point_of(std::uint32_t k) {
  Random random(k, 1);
  return {random.uniform(0, 1000), random.uniform(0, 1000), random.uniform(0, 1000)};
}
inline Position position_of(std::uint32_t k) {
  const Vec3 point = point_of(k);
  return {point.x, point.y, point.z};
}

// In these shapes a system touches only its own row, so every side runs the same `systems`.

/// Counts an item in a slot that a value chooses.
struct InventoryRules {
  static auto initial(std::uint32_t k) { return std::tuple{Inventory{}, Counter{draw(k, 64)}}; }
  static constexpr std::tuple systems{[](Inventory& inventory, Counter& slot) {
    slot.value = (slot.value * 5 + 1) % 64;
    ++inventory.counts[slot.value];
  }};
  static constexpr auto digest = [](const Inventory& inventory, const Counter& slot) {
    return digest_of(inventory.counts[slot.value], inventory.counts[7], slot.value);
  };
};

/// Multiplies a 4 by 4 matrix by a rotation.
struct MatrixRules {
  static auto initial(std::uint32_t k) {
    const Vec3 at = point_of(k);
    return std::tuple{Matrix{{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {at.x, at.y, at.z, 1}}}}};
  }
  static constexpr Matrix turn{{{{0.36F, 0.48F, -0.8F, 0},
                                 {-0.8F, 0.6F, 0, 0},
                                 {0.48F, 0.64F, 0.6F, 0},
                                 {0.1F, 0.2F, 0.3F, 1}}}};
  static constexpr std::tuple systems{[](Matrix& matrix) {
    Matrix product;
    for (std::size_t row = 0; row < 4; ++row) {
      for (std::size_t column = 0; column < 4; ++column) {
        for (std::size_t i = 0; i < 4; ++i) {
          product.rows[row][column] += matrix.rows[row][i] * turn.rows[i][column];
        }
      }
    }
    matrix = product;
  }};
  static constexpr auto digest = [](const Matrix& matrix) {
    return digest_of(matrix.rows[0][1], matrix.rows[3][0], matrix.rows[3][2]);
  };
};

/// Seven systems that branch on small structs with fields of mixed sizes.
struct BranchingRules {
  static auto initial(std::uint32_t k) {
    const Fighter fighter{Status::spawning, k % 16 == 0, static_cast<std::int16_t>(draw(k, 30)),
                          static_cast<std::int32_t>(k % 12)};
    return std::tuple{position_of(k), Heading{}, Mood{0, k + 1}, fighter, Health{}, Glyph{}};
  }
  static constexpr std::tuple systems{
      [](Position& position, const Heading& heading) {
        position.x += heading.x * step_seconds;
        position.y += heading.y * step_seconds;
      },
      [](Mood& mood) {
        mood.seed = mood.seed * 1664525 + 1013904223;
        mood.patience += 0.001;
        mood.restless = mood.seed >> 29 == 0;
      },
      [](const Position& position, const Mood& mood, Heading& heading) {
        if (!mood.restless) return;
        const auto pace = static_cast<float>(mood.seed >> 8 & 7);
        heading = position.x > position.y ? Heading{-pace, 1} : Heading{1, -pace};
      },
      [](Health& health, Fighter& fighter) {
        if (fighter.status == Status::dead) {
          health.current = health.max;
          fighter.status = Status::spawning;
        } else {
          fighter.status = health.current <= 0 ? Status::dead : Status::alive;
        }
      },
      [](Health& health, const Fighter& fighter) {
        const std::int32_t damage = fighter.attack - fighter.defence;
        if (fighter.status == Status::alive && damage > 0) {
          health.current = std::max(health.current - damage, 0);
        }
      },
      [](Glyph& glyph, const Fighter& fighter) {
        switch (fighter.status) {
          case Status::spawning:
            glyph.code = '*';
            break;
          case Status::alive:
            glyph.code = fighter.is_player ? '@' : 'm';
            break;
          case Status::dead:
            glyph.code = '+';
            break;
        }
      },
      [](Position& position, const Glyph& glyph) {
        if (glyph.code == '*' || position.x < 0 || position.y < 0) position.x = position.y = 500;
      }};
  static constexpr auto digest = [](const Position& position, const Health& health,
                                    const Mood& mood, const Glyph& glyph) {
    return digest_of(position.x, position.y, health.current, mood.patience, glyph.code);
  };
};

/// Counts down in every entity, and resets two wide components in one of 60.
struct RareWriteRules {
  static auto initial(std::uint32_t k) {
    return std::tuple{Counter{1 + draw(k, 60)}, Transform{point_of(k)}, Stats{}};
  }
  static constexpr std::tuple systems{[](Counter& wait, Transform& transform, Stats& stats) {
    if (--wait.value != 0) return;
    wait.value = 60;
    transform = {.position = transform.position * 0.5F + Vec3{1, 2, 3}};
    stats = {.luck = stats.luck + 1};
  }};
  static constexpr auto digest = [](const Transform& transform, const Stats& stats) {
    return digest_of(transform.position.x, stats.luck);
  };
};

/// Is compiled apart from its callers, as a physics library's function is.
void integrate(Transform& transform, const Motion& motion);

/// Passes whole structs to a function that cannot be inlined.
struct LibraryCallRules {
  static auto initial(std::uint32_t k) {
    return std::tuple{Transform{point_of(k)}, Motion{{1, 2, 3}, point_of(k + 1) / 1000}};
  }
  static constexpr std::tuple systems{
      [](Transform& transform, const Motion& motion) { integrate(transform, motion); }};
  static constexpr auto digest = [](const Transform& transform) {
    return digest_of(transform.position.y, transform.rotation.w);
  };
};

/// Walks round a std::vector of points.
struct WaypointRules {
  static auto initial(std::uint32_t k) {
    return std::tuple{position_of(k), Route{{point_of(k + 1), point_of(k + 2), point_of(k + 3)}}};
  }
  static constexpr std::tuple systems{[](Position& position, Route& route) {
    const Vec3 goal = route.points.at(route.next);
    const Vec3 reached = move_towards({position.x, position.y, position.z}, goal, 10);
    position = {reached.x, reached.y, reached.z};
    if (reached == goal && ++route.next == route.points.size()) route.next = 0;
  }};
  static constexpr auto digest = [](const Position& position, const Route& route) {
    return digest_of(position.x, route.next);
  };
};

// In the other shapes, each side changes or finds entities in its own way.

/// Each tick, a tenth of the entities gain or lose Stunned, which half of them have. Their 8
/// components take 160 bytes.
struct TagRules {
  static auto initial(std::uint32_t k) {
    return std::tuple{
        Transform{point_of(k)}, Motion{}, Bounds{}, Stats{}, Health{}, Appearance{k}, Brain{},
        Counter{draw(k, 10)}};
  }
  static bool is_due(const Counter& turn, std::uint64_t tick) { return turn.value == tick % 10; }
  static constexpr auto digest = [](const Transform& transform, const Appearance& appearance) {
    return digest_of(transform.position.z, appearance.mesh);
  };
};

/// Each tick, a tenth of the entities swap Resting for Walking, or back.
struct StateRules {
  static auto initial(std::uint32_t k) {
    return std::tuple{Transform{point_of(k)}, Health{}, Counter{draw(k, 10)}};
  }
  static Walking walk_from(const Transform& transform) { return {transform.position * 0.5F}; }
  static constexpr auto digest = [](const Transform& transform, const Walking& walking) {
    return digest_of(transform.position.x, walking.destination.y);
  };
};

/// A projectile flies for 20 ticks, and is then despawned, and another spawned in its place.
struct ProjectileRules {
  static auto initial(std::uint32_t k) {
    return std::tuple{position_of(k), Heading{}, Counter{1 + draw(k, 20)}};
  }
  /// Returns whether the flight is over.
  static bool fly(Position& position, const Heading& heading, Counter& life) {
    position.x += heading.x * step_seconds;
    position.y += heading.y * step_seconds;
    return --life.value == 0;
  }
  static Heading rebound(const Heading& heading) { return {heading.y, -heading.x}; }
  static constexpr Counter full_life{20};
  static constexpr auto digest = [](const Position& position, const Counter& life) {
    return digest_of(position.x, position.y, life.value);
  };
};

/// Each entity has the handle of another, chosen at random. It heads for that one's position, or
/// attacks its health.
struct TargetRules {
  static auto initial(std::uint32_t k) {
    return std::tuple{position_of(k), Motion{}, Health{}, Target{}};
  }
  static void chase(const Position& own, const Position& other, Motion& motion) {
    motion.linear = {other.x - own.x, other.y - own.y, other.z - own.z};
  }
  static void attack(Health& health) {
    health.current = health.current == 0 ? health.max : health.current - 1;
  }
  static constexpr auto digest = [](const Motion& motion, const Health& health) {
    return digest_of(motion.linear.x, motion.linear.z, health.current);
  };
};

/// A fifth of the entities are parents that move, and each has four children that follow it.
struct HierarchyRules {
  static constexpr std::uint32_t children = 4;
  static std::uint32_t parents_among(std::uint32_t entities) {
    return std::max(entities / (children + 1), 1U);
  }
  static Offset offset_of(std::uint32_t child) { return {static_cast<float>(child), 1, 2}; }
  static constexpr auto move = [](Transform& transform) { transform.position.x += 1; };
  static void follow(const Transform& parent, const Offset& offset, Position& position) {
    position = {parent.position.x + offset.x, parent.position.y + offset.y,
                parent.position.z + offset.z};
  }
  static constexpr auto digest = [](const Position& position) {
    return digest_of(position.x, position.y);
  };
};

}  // namespace orrery::bench::shapes
