// Applies random operations to a real world and a naive one, through every API that can make a
// change. Then compares their contents, their queries, and what their observers and event readers
// received.
#include "model/naive_world.hpp"
#include "sim.hpp"

namespace orrery::test {
namespace {

/// A component so wide that a few dozen rows fill a chunk.
struct Wide {
  int first = 0;
  std::array<double, 40> filler{};
  int last = 0;
};
ORRERY_COMPONENT(Wide, first, filler, last);

/// The types are in the order of TypeId.
using ModelTypes = std::tuple<Health, Wide, Frozen, Stun, Name, Likes, ChildOf>;
constexpr int component_types = 5;

template <class T>
T make_value(int value) {
  if constexpr (std::is_empty_v<T>) {
    return {};
  } else if constexpr (std::is_same_v<T, Name>) {
    return {long_text(value)};
  } else if constexpr (std::is_same_v<T, Wide>) {
    return {.first = value, .last = -value};
  } else {
    return {value};
  }
}

int value_of(const Health& health) { return health.current; }
int value_of(const Wide& wide) { return wide.first == -wide.last ? wide.first : -1; }
int value_of(const Frozen&) { return 0; }
int value_of(const Stun& stun) { return stun.ticks; }
int value_of(const Name& name) { return std::stoi(name.text); }
int value_of(const Likes& likes) { return likes.how_much; }
int value_of(const ChildOf&) { return 0; }

/// Calls `visit(type_id, value)` with a default value of each type.
template <class Visit>
void each_type(Visit visit) {
  int index = 0;
  std::apply([&](const auto&... type) { (visit(static_cast<TypeId>(index++), type), ...); },
             ModelTypes{});
}

struct Step {
  enum class Op { spawn, despawn, set, remove, unrelate };

  Op op;
  TypeId type_id;
  /// Indices into the list of all handles so far. A handle need not exist until the step is played.
  std::size_t entity, target;
  int value;

  [[nodiscard]] bool is_relation() const { return static_cast<int>(type_id) >= component_types; }
};

/// Plays a step on a World or on Commands.
template <class Target>
void play(Target& on, const Step& step, Entities& handles) {
  using enum Step::Op;
  if (step.op == despawn) return static_cast<void>(on.despawn(handles[step.entity]));
  each_type([&]<class T>(TypeId type_id, const T&) {
    if (type_id != step.type_id) return;
    const T value = make_value<T>(step.value);
    if (step.op == remove) on.template remove<T>(handles[step.entity]);
    if constexpr (detail::Relation<T>) {
      if (step.op == set) on.relate(handles[step.entity], handles[step.target], value);
      if (step.op == unrelate) on.template unrelate<T>(handles[step.entity], handles[step.target]);
    } else {
      if (step.op == set) on.set(handles[step.entity], value);
      if (step.op == spawn) handles.push_back(on.spawn(value));
    }
  });
}

class ModelCheck : public Sim {
 public:
  explicit ModelCheck(std::uint64_t seed)
      : Sim(1 + seed % 3, {.chunk_bytes = 16 << 10, .reclaimed_per_tick = 1 + seed % 4 * 20}),
        random_(seed) {
    add_observers();
    add_systems();
  }

  void play_round() {
    const std::uint32_t roll = random_.below(100);
    if (roll < 65) {
      play_directly();
    } else if (roll < 75) {
      play_batch();
    } else if (roll < 88) {
      hits_.push_back({static_cast<int>(random_.below(30)), handles_[pick(handles_.size())]});
      world.emit(hits_.back());
    } else if (roll < 92) {
      world.flush();
      naive_.flush();
    } else {
      play_tick();
      compare_contents();
    }
    REQUIRE(sorted(std::exchange(observations_, {})) ==
            sorted(std::exchange(naive_.observations, {})));
    REQUIRE(world.size() == naive_.entities.size());
    REQUIRE(world.stats().relations == naive_.links.size());
    REQUIRE(world.stats().commands_skipped == naive_.skipped);
  }

 private:
  void add_observers() {
    using On = Trigger::On;
    world.on_spawned("log", [this](World&, Entity entity) {
      observations_.emplace_back(On::spawned, TypeId::none, entity, Entity{}, Cause::none, 0);
      spawned_.push_back(entity);
    });
    world.on_despawned("log", [this](World&, Entity entity) {
      observations_.emplace_back(On::despawned, TypeId::none, entity, Entity{}, Cause::none, 0);
    });
    world.on_event<Hit>("log", [this](World&, const Hit& hit) {
      observations_.emplace_back(On::event, TypeId::none, hit.victim, Entity{}, Cause::none,
                                 hit.damage);
    });
    each_type([&]<class T>(TypeId type_id, const T&) {
      const auto log = [this, type_id](World&, const Change<T>& change) {
        observations_.emplace_back(change.cause == Cause::none ? On::added : On::removed, type_id,
                                   change.entity, change.target, change.cause,
                                   value_of(change.value));
      };
      world.on_add<T>("log", log);
      world.on_remove<T>("log", log);
      if constexpr (detail::Component<T>) {
        changed_.emplace(type_id, world.query().changed<T>());
        added_.emplace(type_id, world.query().added<T>());
      }
    });
    world.on_add<Stun>(
        "freeze", [](World& whole, const Change<Stun>& stun) { whole.set(stun.entity, Frozen{}); });
    world.on_remove<Likes>("grieve", [](World& whole, const Change<Likes>& link) {
      if (link.cause == Cause::target_despawned)
        whole.set(link.entity, Stun{NaiveWorld::stun_on_lost_target});
    });
  }

  void add_systems() {
    app.system("hurt").run([](Events<const Hit> hits, Lookup<Health> healths) {
      for (const Hit& hit : hits) {
        if (healths.has(hit.victim)) healths.set(hit.victim, {hit.damage});
      }
    });
    app.system("block").run([](Events<Hit> hits) {
      for (const auto& hit : hits) {
        if (hit->damage % 3 == 0) hit.cancel("blocked");
      }
    });
    app.system("slow").every_ticks(3).run([this](Events<const Hit> hits) {
      for (const Hit& hit : hits) read_damage_.push_back(hit.damage);
    });
    app.system("load").without<Frozen>().each([](const Stun& stun, Wide& wide) {
      wide.first = stun.ticks;
      wide.last = -stun.ticks;
    });
    app.system("script").run([this](Commands commands) {
      Entities with_placeholders = handles_;
      for (const Step& step : script_) play(commands, step, with_placeholders);
    });
  }

  /// Picks a handle's index, usually among the newest, so that steps often touch the same entities.
  std::size_t pick(std::size_t count) {
    const auto window = std::min<std::size_t>(count, random_.chance(0.7F) ? 12 : 600);
    return count - 1 - random_.below(static_cast<std::uint32_t>(window));
  }

  Step random_step(std::size_t handles) {
    using enum Step::Op;
    constexpr Step::Op ops[] = {spawn, spawn, despawn, set, set, set, set, set, remove, unrelate};
    Step step{ops[random_.below(std::size(ops))],
              {},
              pick(handles),
              pick(handles),
              static_cast<int>(random_.below(4))};
    const bool relation = step.op == unrelate || (step.op != spawn && random_.chance(0.4F));
    step.type_id = relation ? (random_.chance(0.7F) ? TypeId::likes : TypeId::child_of)
                            : static_cast<TypeId>(random_.below(component_types));
    if (step.type_id == TypeId::frozen || step.type_id == TypeId::child_of) step.value = 0;
    return step;
  }

  [[nodiscard]] bool names_dead_entity(const Step& step) const {
    using enum Step::Op;
    const auto dead = [&](std::size_t index) { return !naive_.entities.contains(handles_[index]); };
    return step.op != spawn &&
           (dead(step.entity) || (step.op == set && step.is_relation() && dead(step.target)));
  }

  /// Spawns in the naive world, with the handle that the real world gave to the same spawn.
  Entity spawn_naively() {
    const Entity entity = spawned_.at(handles_.size());
    REQUIRE(std::ranges::count(spawned_, entity) == 1);
    handles_.push_back(entity);
    naive_.spawn(entity);
    return entity;
  }

  /// Consecutive despawns form one batch, which affects the causes reported for removed relations.
  void play_script_naively() {
    std::set<Entity> to_despawn;
    for (const Step& step : script_) {
      if (step.op != Step::Op::despawn) {
        naive_.despawn(std::exchange(to_despawn, {}));
        const bool skipped =
            names_dead_entity(step) ||
            (step.op == Step::Op::unrelate && !naive_.entities.contains(handles_[step.target]));
        skipped ? naive_.skip() : play_naively(step);
      } else if (names_dead_entity(step) ||
                 naive_.with_cascades(to_despawn).contains(handles_[step.entity])) {
        naive_.skip();
      } else {
        to_despawn.insert(handles_[step.entity]);
      }
    }
    naive_.despawn(to_despawn);
  }

  void play_naively(const Step& step) {
    const Entity entity = handles_[step.entity];
    const Entity target = handles_[step.target];
    switch (step.op) {
      case Step::Op::spawn:
        return naive_.set(spawn_naively(), step.type_id, step.value);
      case Step::Op::despawn:
        return static_cast<void>(naive_.despawn({entity}));
      case Step::Op::set:
        return step.is_relation() ? naive_.relate({step.type_id, entity, target, step.value})
                                  : naive_.set(entity, step.type_id, step.value);
      case Step::Op::remove:
        return naive_.remove(entity, step.type_id);
      case Step::Op::unrelate:
        return naive_.unrelate(entity, target, step.type_id);
    }
  }

  void play_directly() {
    const Step step = random_step(handles_.size());
    Entities handles = handles_;
    if (names_dead_entity(step) && step.op != Step::Op::despawn) {
      CHECK_REFUSED(not_found, "", play(world, step, handles));
    } else {
      play(world, step, handles);
      play_naively(step);
    }
  }

  void play_batch() {
    const std::uint32_t count = random_.below(random_.chance(0.2F) ? 150 : 8);
    Entities batch;
    for (std::uint32_t i = 0; i < count; ++i) batch.push_back(handles_[pick(handles_.size())]);
    const std::uint32_t op = random_.below(4);
    if (op == 0) {
      REQUIRE(world.despawn_many(batch) == naive_.despawn({batch.begin(), batch.end()}));
    } else if (op == 1) {
      world.spawn_many(count, [](std::size_t k) { return make_value<Wide>(static_cast<int>(k)); });
      for (std::uint32_t k = 0; k < count; ++k) {
        naive_.set(spawn_naively(), TypeId::wide, static_cast<int>(k));
      }
    } else {
      std::erase_if(batch, [&](Entity entity) { return !naive_.entities.contains(entity); });
      const bool sparse = random_.chance(0.5F);
      const TypeId type_id = sparse ? TypeId::stun : TypeId::health;
      const Type& type = sparse ? world.type<Stun>() : world.type<Health>();
      op == 2 ? world.set_many(batch, Patch(type).set(0, 1)) : world.remove_many(batch, type);
      for (const Entity entity : batch) {
        op == 2 ? naive_.set(entity, type_id, 1) : naive_.remove(entity, type_id);
      }
    }
  }

  void play_tick() {
    script_.clear();
    for (std::size_t handles = handles_.size(); random_.chance(0.9F);) {
      script_.push_back(random_step(handles));
      handles += script_.back().op == Step::Op::spawn;
    }
    tick();

    // A real tick flushes often enough, before and after its update phase, to drain these
    // observers.
    naive_.flush_all();
    for (const Hit& hit : std::exchange(hits_, {})) {
      if (hit.damage % 3 == 0) continue;
      accepted_damage_.push_back(hit.damage);
      naive_.observe(Trigger::On::event, TypeId::none, hit.victim, {}, Cause::none, hit.damage);
      const auto victim = naive_.entities.find(hit.victim);
      if (victim != naive_.entities.end() && victim->second.contains(TypeId::health)) {
        naive_.set(hit.victim, TypeId::health, hit.damage);
      }
    }
    for (const auto& [entity, components] : naive_.entities) {
      if (components.contains(TypeId::frozen) || !components.contains(TypeId::stun)) continue;
      if (components.contains(TypeId::wide))
        naive_.set(entity, TypeId::wide, components.at(TypeId::stun));
    }
    play_script_naively();
    naive_.flush_all();
    if (world.tick().number % 3 == 0) REQUIRE(read_damage_ == accepted_damage_);
  }

  void compare_contents() {
    std::map<Entity, NaiveWorld::Components> found;
    for (const Entity entity : world.query()) found[entity];
    each_type([&]<class T>(TypeId type_id, const T&) {
      if constexpr (detail::Relation<T>) {
        compare_relation<T>(type_id);
      } else {
        world.query().each(
            [&](Entity entity, const T& value) { found[entity][type_id] = value_of(value); });
      }
    });
    REQUIRE(found == naive_.entities);

    const auto type_id = static_cast<TypeId>(random_.below(component_types));
    const auto take_all = [](std::set<Entity>& set) {
      Entities taken(set.begin(), set.end());
      set.clear();
      return taken;
    };
    REQUIRE(sorted(changed_.at(type_id).entities()) == take_all(naive_.changed[type_id]));
    REQUIRE(sorted(added_.at(type_id).entities()) == take_all(naive_.added[type_id]));
  }

  template <class R>
  void compare_relation(TypeId type_id) {
    std::map<Entity, Entities> targets;
    std::map<Entity, Entities> sources;
    for (const NaiveWorld::Link& link : naive_.links) {
      if (link.type_id != type_id) continue;
      targets[link.source].push_back(link.target);
      sources[link.target].push_back(link.source);
      REQUIRE(value_of(world.relation<R>(link.source, link.target).value()) == link.value);
    }
    REQUIRE(world.query().with<R>().count() == targets.size());
    for (const auto& [source, expected] : targets) REQUIRE(world.targets<R>(source) == expected);
    for (const auto& [target, expected] : sources) REQUIRE(world.sources<R>(target) == expected);
  }

  Random random_;
  NaiveWorld naive_;
  /// The null handle, then every entity ever spawned: `handles_` for the naive world, and
  /// `spawned_` for the real one.
  Entities handles_{Entity{}};
  Entities spawned_{Entity{}};
  std::vector<Step> script_;
  std::vector<Hit> hits_;
  Numbers accepted_damage_;
  Numbers read_damage_;
  std::vector<Observation> observations_;
  std::map<TypeId, Query<>> changed_;
  std::map<TypeId, Query<>> added_;
};

}  // namespace

TEST_CASE("random changes, commands, events and observers agree with a naive world") {
  const int seed = GENERATE(range(0, 8));
  ModelCheck model(seed);
  for (int round = 0; round < 1200; ++round) {
    CAPTURE(seed, round);
    model.play_round();
  }
}

}  // namespace orrery::test
