#include <functional>
#include <stdexcept>

#include <orrery/orrery.hpp>

#include "bench/shapes/build.hpp"

namespace orrery::bench::shapes {
namespace {

class OrreryGame final : public Game {
 public:
  void run(unsigned ticks) override {
    for (unsigned i = 0; i < ticks; ++i) app_.tick();
  }
  std::uint64_t digest() override {
    for (const SystemInfo& system : app_.schedule()) {
      if (system.failures != 0) throw std::runtime_error(system.last_failure);
    }
    return digest_();
  }

  template <class Rules>
  void rows(std::uint32_t count) {
    populate<Rules>(count);
    std::apply([&](auto... systems) { (system().each(systems), ...); }, Rules::systems);
    digest_by(Rules::digest);
  }

  void tags(std::uint32_t count) {
    const std::vector<Entity> all = populate<TagRules>(count);
    for (std::uint32_t k = 1; k < count; k += 2) app_.world().set(all[k], Stunned{});
    system().without<Stunned>().each(
        [](Entity entity, const Counter& turn, const Tick& tick, Commands commands) {
          if (TagRules::is_due(turn, tick.number)) commands.set(entity, Stunned{});
        });
    system().with<Stunned>().each(
        [](Entity entity, const Counter& turn, const Tick& tick, Commands commands) {
          if (TagRules::is_due(turn, tick.number)) commands.remove<Stunned>(entity);
        });
    digest_by<Stunned>(TagRules::digest);
  }

  void states(std::uint32_t count) {
    const std::vector<Entity> all = populate<StateRules>(count);
    for (std::uint32_t k = 0; k < count; ++k) {
      k % 2 == 0 ? app_.world().set(all[k], Resting{}) : app_.world().set(all[k], Walking{});
    }
    system().with<Resting>().each([](Entity entity, const Counter& turn, const Transform& transform,
                                     const Tick& tick, Commands commands) {
      if (!TagRules::is_due(turn, tick.number)) return;
      commands.remove<Resting>(entity);
      commands.set(entity, StateRules::walk_from(transform));
    });
    system().with<Walking>().each(
        [](Entity entity, const Counter& turn, const Tick& tick, Commands commands) {
          if (!TagRules::is_due(turn, tick.number)) return;
          commands.remove<Walking>(entity);
          commands.set(entity, Resting{});
        });
    digest_by(StateRules::digest);
  }

  void projectiles(std::uint32_t count) {
    populate<ProjectileRules>(count);
    system().each(
        [](Row row, Position& position, const Heading& heading, Counter& life, Commands commands) {
          if (!ProjectileRules::fly(position, heading, life)) return;
          row.despawn();
          commands.spawn(position, ProjectileRules::rebound(heading), ProjectileRules::full_life);
        });
    digest_by(ProjectileRules::digest);
  }

  void chase(std::uint32_t count) {
    populate_with_targets(count);
    system().each([](const Target& target, const Position& own, Motion& motion,
                     Lookup<const Position> positions) {
      TargetRules::chase(own, positions.get(target.entity), motion);
    });
  }

  void attack(std::uint32_t count) {
    populate_with_targets(count);
    system().each([](const Target& target, Lookup<Health> healths) {
      healths.modify(target.entity, [](Health& health) { TargetRules::attack(health); });
    });
  }

  void hierarchy(std::uint32_t count) {
    World& world = app_.world();
    for (std::uint32_t k = 0; k < HierarchyRules::parents_among(count); ++k) {
      const Entity parent = world.spawn(Transform{point_of(k)});
      for (std::uint32_t child = 0; child < HierarchyRules::children; ++child) {
        world.relate<AttachedTo>(world.spawn(HierarchyRules::offset_of(child), Position{}), parent);
      }
    }
    system().each(HierarchyRules::move);
    system().each([](Entity entity, const Offset& offset, Position& position,
                     Relations<const AttachedTo> attached, Lookup<const Transform> transforms) {
      HierarchyRules::follow(transforms.get(attached.target(entity)), offset, position);
    });
    digest_by(HierarchyRules::digest);
  }

 private:
  /// Adds a system that runs after the previous one.
  SystemBuilder system() {
    SystemBuilder added = app_.system("system" + std::to_string(systems_));
    if (systems_ != 0) added.after("system" + std::to_string(systems_ - 1));
    ++systems_;
    return added;
  }

  template <class Rules>
  std::vector<Entity> populate(std::uint32_t count) {
    std::vector<Entity> all(count);
    for (std::uint32_t k = 0; k < count; ++k) {
      all[k] = std::apply([&](const auto&... parts) { return app_.world().spawn(parts...); },
                          Rules::initial(k));
    }
    return all;
  }

  void populate_with_targets(std::uint32_t count) {
    const std::vector<Entity> all = populate<TargetRules>(count);
    for (std::uint32_t k = 0; k < count; ++k) app_.world().set(all[k], Target{all[draw(k, count)]});
    digest_by(TargetRules::digest);
  }

  template <class... With, class F>
  void digest_by(F function) {
    digest_ = [&world = app_.world(), function] {
      return with_parameters_of(function, [&]<class... A>() {
        const Selector all{{{&world.type<std::decay_t<A>>()}..., {&world.type<With>()}...}};
        std::uint64_t sum = 0;
        for (const Entity e : world.select(all)) sum += function(world.get<std::decay_t<A>>(e)...);
        return sum;
      });
    };
  }

  App app_{{.workers = 1}};
  unsigned systems_ = 0;
  std::function<std::uint64_t()> digest_;
};

}  // namespace

std::unique_ptr<Game> make_orrery_game(Shape shape, std::uint32_t entities) {
  return build<OrreryGame>(shape, entities);
}

}  // namespace orrery::bench::shapes
