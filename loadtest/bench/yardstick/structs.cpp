#include <vector>

#include <orrery/math.hpp>

#include "bench/yardstick/huge_page_arena.hpp"
#include "bench/yardstick/yardstick.hpp"

namespace orrery::bench {
namespace structs {
namespace {

using scenario::bits;

struct Transform {
  Vec3 position;
  Quat rotation;
  Vec3 scale{1, 1, 1};
};

struct Velocity {
  Vec3 linear;
  Vec3 angular;
};

struct Health {
  float current = 100;
  float max = 100;
};

struct Sprite {
  std::uint32_t frame = 0;
  std::uint32_t anim_id = 0;
};

struct Ai {
  std::uint32_t state = 0;
  std::uint32_t target = 0;
};

/// Holds one archetype as an array for each component. A component that the archetype lacks has an
/// empty array.
struct Table {
  std::span<Transform> transforms;
  std::span<Velocity> velocities;
  std::span<float> masses;
  std::span<Health> healths;
  std::span<Sprite> sprites;
  std::span<Ai> ais;
};

constexpr std::size_t widest_row_bytes = sizeof(Transform) + sizeof(Velocity) + sizeof(float) +
                                         sizeof(Health) + sizeof(Sprite) + sizeof(Ai);

/// `__restrict` tells the compiler that columns never overlap, which it could not know.
template <class Row, class... Components>
[[gnu::noinline]] std::uint32_t run_rows(Row row, std::size_t rows,
                                         Components* __restrict... columns) {
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    if constexpr (std::is_void_v<decltype(row(columns[i]...))>) {
      row(columns[i]...);
    } else {
      count += row(columns[i]...) ? 1 : 0;
    }
  }
  return count;
}

/// Stores one worker's entities as arrays of structs, and makes one pass for each system.
class Tables final : public Partition {
 public:
  Tables(std::span<const scenario::EntityRange> ranges, std::size_t rows)
      : memory_(rows * widest_row_bytes) {
    for (const scenario::EntityRange& range : ranges) tables_.push_back(populate(range));
  }

  scenario::Counts tick() override {
    scenario::Counts counts;
    pass<&Table::transforms, &Table::healths, &Table::ais>([](auto& body, auto& health, Ai& ai) {
      ai = {scenario::next_state(ai.state, health.current), bits(body.position.x) & 0xFFFF};
    });
    counts.near_camera = pass<&Table::transforms>([](const Transform& body) {
      return scenario::near_camera(body.position.x, body.position.y, body.position.z);
    });
    pass<&Table::velocities, &Table::masses>([](Velocity& velocity, float mass) {
      velocity.linear.y = scenario::fall(velocity.linear.y, mass);
    });
    pass<&Table::transforms, &Table::velocities>([](Transform& body, const Velocity& velocity) {
      body.position = {scenario::advance(body.position.x, velocity.linear.x),
                       scenario::advance(body.position.y, velocity.linear.y),
                       scenario::advance(body.position.z, velocity.linear.z)};
    });
    pass<&Table::healths>([](Health& health) { health.current = scenario::decay(health.current); });
    counts.healthy =
        pass<&Table::healths>([](const Health& health) { return health.current > 50; });
    pass<&Table::sprites>(
        [](Sprite& sprite) { sprite.frame = scenario::next_frame(sprite.frame); });
    counts.dead = pass<&Table::healths>([](const Health& health) { return health.current <= 0; });
    pass<&Table::transforms, &Table::sprites>([](const Transform& body, Sprite& sprite) {
      sprite.anim_id = bits(body.position.x) ^ bits(body.position.z);
    });
    counts.visible = pass<&Table::transforms, &Table::sprites>(
        [](auto& body, auto& sprite) { return scenario::visible(body.position.x, sprite.frame); });
    return counts;
  }

 private:
  /// Runs `row` over the entities that have all the columns, and counts where it returns true.
  template <auto... columns, class Row>
  std::uint32_t pass(Row row) {
    std::uint32_t count = 0;
    for (const Table& table : tables_) {
      count += run_rows(row, std::min({(table.*columns).size()...}), (table.*columns).data()...);
    }
    return count;
  }

  Table populate(const scenario::EntityRange& range) {
    const Table table{memory_.allocate<Transform>(range.count),
                      memory_.allocate<Velocity>(range.count),
                      memory_.allocate<float>(range.count),
                      memory_.allocate<Health>(range.has_health ? range.count : 0),
                      memory_.allocate<Sprite>(range.has_sprite ? range.count : 0),
                      memory_.allocate<Ai>(range.has_ai() ? range.count : 0)};
    for (std::uint32_t i = 0; i < range.count; ++i) {
      const scenario::InitialValues start = scenario::initial_values(range.first + i);
      table.transforms[i].position = {start.x, start.y, start.z};
      table.velocities[i].linear = {start.speed_x, 0, start.speed_z};
      table.masses[i] = start.mass;
      if (range.has_health) table.healths[i].current = start.health;
      if (range.has_sprite) table.sprites[i].frame = start.frame;
    }
    return table;
  }

  HugePageArena memory_;
  std::vector<Table> tables_;
};

}  // namespace
}  // namespace structs

std::unique_ptr<Partition> structs_layout(std::span<const scenario::EntityRange> ranges) {
  std::size_t rows = 0;
  for (const scenario::EntityRange& range : ranges) rows += range.count;
  return std::make_unique<structs::Tables>(ranges, rows);
}

}  // namespace orrery::bench
