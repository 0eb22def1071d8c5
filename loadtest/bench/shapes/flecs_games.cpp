#include "bench/shapes/game.hpp"

#ifdef ORRERY_HAS_FLECS

#include <flecs.h>

#include <functional>

#include "bench/shapes/build.hpp"

namespace orrery::bench::shapes {
namespace {

/// Runs a shape as systems of Flecs's pipeline, with its default settings.
class FlecsGame final : public Game {
 public:
  void run(unsigned ticks) override {
    for (unsigned i = 0; i < ticks; ++i) {
      ++tick_;
      world_.progress(step_seconds);
    }
  }
  std::uint64_t digest() override { return digest_(); }

  template <class Rules>
  void rows(std::uint32_t count) {
    populate<Rules>(count);
    std::apply([&](auto... systems) { (add_system(systems), ...); }, Rules::systems);
    digest_by(Rules::digest);
  }

  void tags(std::uint32_t count) {
    const std::vector<flecs::entity> all = populate<TagRules>(count);
    for (std::uint32_t k = 1; k < count; k += 2) all[k].add<Stunned>();
    world_.system<const Counter>().without<Stunned>().each(
        [this](flecs::entity entity, const Counter& turn) {
          if (TagRules::is_due(turn, tick_)) entity.add<Stunned>();
        });
    world_.system<const Counter>().with<Stunned>().each(
        [this](flecs::entity entity, const Counter& turn) {
          if (TagRules::is_due(turn, tick_)) entity.remove<Stunned>();
        });
    digest_by<Stunned>(TagRules::digest);
  }

  void states(std::uint32_t count) {
    const std::vector<flecs::entity> all = populate<StateRules>(count);
    for (std::uint32_t k = 0; k < count; ++k)
      k % 2 == 0 ? all[k].add<Resting>() : all[k].set(Walking{});
    world_.system<const Counter, const Transform>().with<Resting>().each(
        [this](flecs::entity entity, const Counter& turn, const Transform& transform) {
          if (!TagRules::is_due(turn, tick_)) return;
          entity.remove<Resting>().set(StateRules::walk_from(transform));
        });
    world_.system<const Counter>().with<Walking>().each(
        [this](flecs::entity entity, const Counter& turn) {
          if (TagRules::is_due(turn, tick_)) entity.remove<Walking>().add<Resting>();
        });
    digest_by(StateRules::digest);
  }

  void projectiles(std::uint32_t count) {
    populate<ProjectileRules>(count);
    world_.system<Position, const Heading, Counter>().each(
        [](flecs::entity entity, Position& position, const Heading& heading, Counter& life) {
          if (!ProjectileRules::fly(position, heading, life)) return;
          entity.destruct();
          entity.world()
              .entity()
              .set(position)
              .set(ProjectileRules::rebound(heading))
              .set(ProjectileRules::full_life);
        });
    digest_by(ProjectileRules::digest);
  }

  void chase(std::uint32_t count) {
    populate_with_targets(count);
    add_system([this](const Target& target, const Position& own, Motion& motion) {
      TargetRules::chase(own, entity_of(target).get<Position>(), motion);
    });
  }

  void attack(std::uint32_t count) {
    populate_with_targets(count);
    add_system(
        [this](const Target& target) { TargetRules::attack(entity_of(target).get_mut<Health>()); });
  }

  // Parent keeps the children in one table, where ChildOf would make a table for each family.
  void hierarchy(std::uint32_t count) {
    for (std::uint32_t k = 0; k < HierarchyRules::parents_among(count); ++k) {
      const flecs::entity parent = world_.entity().set(Transform{point_of(k)});
      for (std::uint32_t child = 0; child < HierarchyRules::children; ++child) {
        world_.entity(flecs::Parent{parent}).set(HierarchyRules::offset_of(child)).set(Position{});
      }
    }
    add_system(HierarchyRules::move);
    add_system([this](const flecs::Parent& parent, const Offset& offset, Position& position) {
      HierarchyRules::follow(flecs::entity(world_, parent.value).get<Transform>(), offset,
                             position);
    });
    digest_by(HierarchyRules::digest);
  }

 private:
  [[nodiscard]] flecs::entity entity_of(const Target& target) const {
    return flecs::entity(world_, target.entity.id());
  }

  template <class F>
  void add_system(F function) {
    with_parameters_of(function, [&]<class... A>() {
      world_.system<std::remove_reference_t<A>...>().each(function);
    });
  }

  template <class Rules>
  std::vector<flecs::entity> populate(std::uint32_t count) {
    std::vector<flecs::entity> all;
    for (std::uint32_t k = 0; k < count; ++k) {
      const flecs::entity entity = all.emplace_back(world_.entity());
      std::apply([&](const auto&... parts) { (entity.set(parts), ...); }, Rules::initial(k));
    }
    return all;
  }

  void populate_with_targets(std::uint32_t count) {
    const std::vector<flecs::entity> all = populate<TargetRules>(count);
    for (std::uint32_t k = 0; k < count; ++k) all[k].set(Target{Entity(all[draw(k, count)].id())});
    digest_by(TargetRules::digest);
  }

  template <class... With, class F>
  void digest_by(F function) {
    digest_ = [this, function] {
      std::uint64_t sum = 0;
      with_parameters_of(function, [&]<class... A>() {
        auto query = world_.query_builder<std::remove_reference_t<A>...>();
        (query.template with<With>(), ...);
        query.build().each([&](A... values) { sum += function(values...); });
      });
      return sum;
    };
  }

  flecs::world world_;
  std::uint64_t tick_ = 0;
  std::function<std::uint64_t()> digest_;
};

}  // namespace

std::unique_ptr<Game> make_flecs_game(Shape shape, std::uint32_t entities) {
  return build<FlecsGame>(shape, entities);
}

}  // namespace orrery::bench::shapes

#else

std::unique_ptr<orrery::bench::shapes::Game> orrery::bench::shapes::make_flecs_game(
    Shape /*shape*/, std::uint32_t /*entities*/) {
  return {};
}

#endif
