#include <stdexcept>

#include <orrery/random.hpp>
#include <orrery/world.hpp>

#include "bench/benchmarks.hpp"
#include "bench/table.hpp"
#include "bench/timings.hpp"
#include "million/types.hpp"

namespace orrery::bench {
namespace {

constexpr std::size_t deaths_a_tick = 1000;

template <class Work>
void time_into(Timings& timings, Work work) {
  const Clock::time_point start = Clock::now();
  work();
  timings.add_tick(Clock::now() - start);
}

/// Each entity has one sparse component, and each type has members, so no store can be passed over
/// for being empty. Work that a despawn puts off is timed too: reclaiming, and reusing the slot.
class Turnover {
 public:
  Turnover(std::size_t sparse_types, std::size_t entities) : entities_(entities) {
    for (std::size_t i = 0; i < sparse_types; ++i) {
      patches_.emplace_back(world_.define(
          {"Sparse" + std::to_string(i), Kind::sparse_component, {{"value", Scalar(0.0F)}}}));
    }
    for (std::size_t i = 0; i < entities; ++i) {
      entities_[i] = world_.spawn(million::Health{});
      give_sparse(i);
    }
  }

  void tick() {
    // The victims are drawn at random, and moved to the front.
    for (std::size_t i = 0; i < deaths_a_tick; ++i) {
      std::swap(entities_[i],
                entities_[i + random_.below(static_cast<std::uint32_t>(entities_.size() - i))]);
    }
    const std::span victims = std::span(entities_).first(deaths_a_tick);
    time_into(despawns_, [&] {
      for (const Entity victim : victims) world_.despawn(victim);
    });
    time_into(reclaims_, [&] { world_.reclaim(); });
    time_into(respawns_, [&] {
      for (Entity& victim : victims) victim = world_.spawn(million::Health{});
    });
    for (std::size_t i = 0; i < deaths_a_tick; ++i) give_sparse(i);
    if (world_.size() != entities_.size()) throw std::runtime_error("a despawn did not happen");
  }

  [[nodiscard]] double despawn_ns() const { return ns_each(despawns_); }
  [[nodiscard]] Table::Row row() const {
    return {std::to_string(patches_.size()), decimal(despawn_ns(), 1),
            decimal(ns_each(reclaims_), 1), decimal(ns_each(respawns_), 1)};
  }

 private:
  static double ns_each(const Timings& timings) {
    return timings.median_ms() * 1e6 / deaths_a_tick;
  }

  void give_sparse(std::size_t i) {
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
  const std::size_t entities = std::max<std::size_t>(options.entities / 10, deaths_a_tick);
  Turnover one(1, entities);
  Turnover many(200, entities);
  // Tick about, so that each finds the cache as the other left it.
  for (unsigned tick = 0; tick < options.rounds * options.ticks; ++tick) {
    one.tick();
    many.tick();
  }

  Table table({"sparse types", "despawn ns", "reclaiming it ns", "reusing its slot ns"});
  table.add(one.row());
  table.add(many.row());
  table.at_most(1.2, "a despawn with 200 types / with 1", many.despawn_ns() / one.despawn_ns());
  table.print("despawn: " + std::to_string(deaths_a_tick) + " a tick, one at a time, among " +
              std::to_string(entities));
}

}  // namespace orrery::bench
