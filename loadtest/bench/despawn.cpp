#include <stdexcept>

#include <orrery/random.hpp>
#include <orrery/world.hpp>

#include "bench/benchmarks.hpp"
#include "bench/table.hpp"
#include "bench/timings.hpp"
#include "million/types.hpp"

namespace orrery::bench {
namespace {

constexpr std::size_t despawns_per_tick = 1000;

/// Despawns and respawns random entities in a world with a given number of sparse types. Each
/// entity has one sparse component and each type has members, so a despawn cannot skip any store as
/// empty. The work that a despawn defers is timed too: reclaiming, and reusing the slot.
class DespawnBenchmark {
 public:
  DespawnBenchmark(std::size_t sparse_types, std::size_t entities) : entities_(entities) {
    for (std::size_t i = 0; i < sparse_types; ++i) {
      patches_.emplace_back(world_.define(
          {"Sparse" + std::to_string(i), Kind::sparse_component, {{"value", Scalar(0.0F)}}}));
    }
    for (std::size_t i = 0; i < entities; ++i) {
      entities_[i] = world_.spawn(million::Health{});
      add_sparse_component(i);
    }
  }

  void tick() {
    // A partial shuffle moves a random choice of entities to the front.
    for (std::size_t i = 0; i < despawns_per_tick; ++i) {
      std::swap(entities_[i],
                entities_[i + random_.below(static_cast<std::uint32_t>(entities_.size() - i))]);
    }
    const std::span targets = std::span(entities_).first(despawns_per_tick);
    time_into(despawns_, [&] {
      for (const Entity target : targets) world_.despawn(target);
    });
    time_into(reclaims_, [&] { world_.reclaim(); });
    time_into(respawns_, [&] {
      for (Entity& target : targets) target = world_.spawn(million::Health{});
    });
    for (std::size_t i = 0; i < despawns_per_tick; ++i) add_sparse_component(i);
    if (world_.size() != entities_.size()) throw std::runtime_error("a despawn did not happen");
  }

  [[nodiscard]] double despawn_ns() const { return ns_per_entity(despawns_); }
  [[nodiscard]] Table::Row row() const {
    return {std::to_string(patches_.size()), format_decimal(despawn_ns(), 1),
            format_decimal(ns_per_entity(reclaims_), 1),
            format_decimal(ns_per_entity(respawns_), 1)};
  }

 private:
  static double ns_per_entity(const Timings& timings) {
    return timings.median_ms() * 1e6 / despawns_per_tick;
  }

  void add_sparse_component(std::size_t i) {
    world_.set_many({&entities_[i], 1}, patches_[i % patches_.size()]);
  }

  World world_;
  std::vector<Patch> patches_;
  std::vector<Entity> entities_;
  Random random_{1};
  Timings despawns_;
  Timings reclaims_;
  Timings respawns_;
};

}  // namespace

void compare_despawns(const Options& options) {
  const std::size_t entities = std::max<std::size_t>(options.entities / 10, despawns_per_tick);
  DespawnBenchmark one(1, entities);
  DespawnBenchmark many(200, entities);
  // The two worlds alternate tick by tick, so that neither starts with a warmer cache.
  for (unsigned tick = 0; tick < options.rounds * options.ticks; ++tick) {
    one.tick();
    many.tick();
  }

  Table table({"sparse types", "despawn ns", "reclaiming it ns", "reusing its slot ns"});
  table.add(one.row());
  table.add(many.row());
  table.at_most(1.2, "a despawn with 200 types / with 1", many.despawn_ns() / one.despawn_ns());
  table.print("despawn: " + std::to_string(despawns_per_tick) + " a tick, one at a time, among " +
              std::to_string(entities));
}

}  // namespace orrery::bench
