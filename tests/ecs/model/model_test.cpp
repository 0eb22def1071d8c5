// Plays random steps on a real world and a naive one, by every route that a change can take, and
// compares their contents, their queries and what their observers and event readers were told.
#include "model/naive_world.hpp"
#include "sim.hpp"

namespace orrery::test {
namespace {

/// So wide that a few dozen rows fill a chunk.
struct Cargo {
  int first = 0;
  std::array<double, 40> filler{};
  int last = 0;
};
ORRERY_COMPONENT(Cargo, first, filler, last);

/// In the order of Trait.
using TraitTypes = std::tuple<Health, Cargo, Frozen, Stun, Name, Likes, ChildOf>;
constexpr int component_traits = 5;

template <class T>
T holding(int value) {
  if constexpr (std::is_empty_v<T>) {
    return {};
  } else if constexpr (std::is_same_v<T, Name>) {
    return {long_text(value)};
  } else if constexpr (std::is_same_v<T, Cargo>) {
    return {.first = value, .last = -value};
  } else {
    return {value};
  }
}

int held_by(const Health& health) { return health.current; }
int held_by(const Cargo& cargo) { return cargo.first == -cargo.last ? cargo.first : -1; }
int held_by(const Frozen&) { return 0; }
int held_by(const Stun& stun) { return stun.ticks; }
int held_by(const Name& name) { return std::stoi(name.text); }
int held_by(const Likes& likes) { return likes.how_much; }
int held_by(const ChildOf&) { return 0; }

/// Calls `visit(trait, value of its type)` for each.
template <class Visit>
void each_trait(Visit visit) {
  int index = 0;
  std::apply([&](const auto&... type) { (visit(static_cast<Trait>(index++), type), ...); },
             TraitTypes{});
}

struct Step {
  enum class Verb { spawn, despawn, put, take, unrelate };

  Verb verb;
  Trait trait;
  /// Places among all the handles so far, which need not exist until the step is played.
  std::size_t entity, target;
  int value;

  [[nodiscard]] bool is_relation() const { return static_cast<int>(trait) >= component_traits; }
};

/// Plays a step on a World or on Commands.
template <class Target>
void play(Target& on, const Step& step, Entities& handles) {
  using enum Step::Verb;
  if (step.verb == despawn) return static_cast<void>(on.despawn(handles[step.entity]));
  each_trait([&]<class T>(Trait trait, const T&) {
    if (trait != step.trait) return;
    const T value = holding<T>(step.value);
    if (step.verb == take) on.template remove<T>(handles[step.entity]);
    if constexpr (detail::Relation<T>) {
      if (step.verb == put) on.relate(handles[step.entity], handles[step.target], value);
      if (step.verb == unrelate)
        on.template unrelate<T>(handles[step.entity], handles[step.target]);
    } else {
      if (step.verb == put) on.set(handles[step.entity], value);
      if (step.verb == spawn) handles.push_back(on.spawn(value));
    }
  });
}

class Twins : public Sim {
 public:
  explicit Twins(std::uint64_t seed)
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
    REQUIRE(sorted(std::exchange(told_, {})) == sorted(std::exchange(naive_.told, {})));
    REQUIRE(world.size() == naive_.entities.size());
    REQUIRE(world.stats().relations == naive_.bonds.size());
    REQUIRE(world.stats().commands_skipped == naive_.skipped);
  }

 private:
  void add_observers() {
    using On = Trigger::On;
    world.on_spawned("log", [this](World&, Entity entity) {
      told_.emplace_back(On::spawned, Trait::none, entity, Entity{}, Cause::none, 0);
      born_.push_back(entity);
    });
    world.on_despawned("log", [this](World&, Entity entity) {
      told_.emplace_back(On::despawned, Trait::none, entity, Entity{}, Cause::none, 0);
    });
    world.on_event<Hit>("log", [this](World&, const Hit& hit) {
      told_.emplace_back(On::event, Trait::none, hit.victim, Entity{}, Cause::none, hit.damage);
    });
    each_trait([&]<class T>(Trait trait, const T&) {
      const auto log = [this, trait](World&, const Change<T>& change) {
        told_.emplace_back(change.cause == Cause::none ? On::added : On::removed, trait,
                           change.entity, change.target, change.cause, held_by(change.value));
      };
      world.on_add<T>("log", log);
      world.on_remove<T>("log", log);
      if constexpr (detail::Component<T>) {
        changed_.emplace(trait, world.query().changed<T>());
        added_.emplace(trait, world.query().added<T>());
      }
    });
    world.on_add<Stun>(
        "freeze", [](World& whole, const Change<Stun>& stun) { whole.set(stun.entity, Frozen{}); });
    world.on_remove<Likes>("grieve", [](World& whole, const Change<Likes>& link) {
      if (link.cause == Cause::target_despawned) whole.set(link.entity, Stun{NaiveWorld::grief});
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
      for (const Hit& hit : hits) heard_.push_back(hit.damage);
    });
    app.system("load").without<Frozen>().each([](const Stun& stun, Cargo& cargo) {
      cargo.first = stun.ticks;
      cargo.last = -stun.ticks;
    });
    app.system("script").run([this](Commands commands) {
      Entities with_placeholders = handles_;
      for (const Step& step : script_) play(commands, step, with_placeholders);
    });
  }

  /// Mostly the newest, so that steps meet each other.
  std::size_t pick(std::size_t count) {
    const auto reach = std::min<std::size_t>(count, random_.chance(0.7F) ? 12 : 600);
    return count - 1 - random_.below(static_cast<std::uint32_t>(reach));
  }

  Step random_step(std::size_t handles) {
    using enum Step::Verb;
    constexpr Step::Verb verbs[] = {spawn, spawn, despawn, put, put, put, put, put, take, unrelate};
    Step step{verbs[random_.below(std::size(verbs))],
              {},
              pick(handles),
              pick(handles),
              static_cast<int>(random_.below(4))};
    const bool relation = step.verb == unrelate || (step.verb != spawn && random_.chance(0.4F));
    step.trait = relation ? (random_.chance(0.7F) ? Trait::likes : Trait::child_of)
                          : static_cast<Trait>(random_.below(component_traits));
    if (step.trait == Trait::frozen || step.trait == Trait::child_of) step.value = 0;
    return step;
  }

  [[nodiscard]] bool names_the_dead(const Step& step) const {
    using enum Step::Verb;
    const auto dead = [&](std::size_t place) { return !naive_.entities.contains(handles_[place]); };
    return step.verb != spawn &&
           (dead(step.entity) || (step.verb == put && step.is_relation() && dead(step.target)));
  }

  /// Takes the handle that the real world gave to its next spawn.
  Entity spawn_naively() {
    const Entity entity = born_.at(handles_.size());
    REQUIRE(std::ranges::count(born_, entity) == 1);
    handles_.push_back(entity);
    naive_.spawn(entity);
    return entity;
  }

  /// Despawns that follow each other are one batch, which shows in the causes of lost relations.
  void play_script_naively() {
    std::set<Entity> victims;
    for (const Step& step : script_) {
      if (step.verb != Step::Verb::despawn) {
        naive_.despawn(std::exchange(victims, {}));
        const bool skipped =
            names_the_dead(step) ||
            (step.verb == Step::Verb::unrelate && !naive_.entities.contains(handles_[step.target]));
        skipped ? naive_.skip() : play_naively(step);
      } else if (names_the_dead(step) ||
                 naive_.with_cascades(victims).contains(handles_[step.entity])) {
        naive_.skip();
      } else {
        victims.insert(handles_[step.entity]);
      }
    }
    naive_.despawn(victims);
  }

  void play_naively(const Step& step) {
    const Entity entity = handles_[step.entity];
    const Entity target = handles_[step.target];
    switch (step.verb) {
      case Step::Verb::spawn:
        return naive_.set(spawn_naively(), step.trait, step.value);
      case Step::Verb::despawn:
        return static_cast<void>(naive_.despawn({entity}));
      case Step::Verb::put:
        return step.is_relation() ? naive_.relate({step.trait, entity, target, step.value})
                                  : naive_.set(entity, step.trait, step.value);
      case Step::Verb::take:
        return naive_.remove(entity, step.trait);
      case Step::Verb::unrelate:
        return naive_.unrelate(entity, target, step.trait);
    }
  }

  void play_directly() {
    const Step step = random_step(handles_.size());
    Entities handles = handles_;
    if (names_the_dead(step) && step.verb != Step::Verb::despawn) {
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
    const std::uint32_t verb = random_.below(4);
    if (verb == 0) {
      REQUIRE(world.despawn_many(batch) == naive_.despawn({batch.begin(), batch.end()}));
    } else if (verb == 1) {
      world.spawn_many(count, [](std::size_t k) { return holding<Cargo>(static_cast<int>(k)); });
      for (std::uint32_t k = 0; k < count; ++k) {
        naive_.set(spawn_naively(), Trait::cargo, static_cast<int>(k));
      }
    } else {
      std::erase_if(batch, [&](Entity entity) { return !naive_.entities.contains(entity); });
      const bool sparse = random_.chance(0.5F);
      const Trait trait = sparse ? Trait::stun : Trait::health;
      const Type& type = sparse ? world.type<Stun>() : world.type<Health>();
      verb == 2 ? world.set_many(batch, Patch(type).set(0, 1)) : world.remove_many(batch, type);
      for (const Entity entity : batch) {
        verb == 2 ? naive_.set(entity, trait, 1) : naive_.remove(entity, trait);
      }
    }
  }

  void play_tick() {
    script_.clear();
    for (std::size_t handles = handles_.size(); random_.chance(0.9F);) {
      script_.push_back(random_step(handles));
      handles += script_.back().verb == Step::Verb::spawn;
    }
    tick();

    // A tick has more flushes before its update phase, and after, than these observers need.
    naive_.settle();
    for (const Hit& hit : std::exchange(hits_, {})) {
      if (hit.damage % 3 == 0) continue;
      landed_.push_back(hit.damage);
      naive_.tell(Trigger::On::event, Trait::none, hit.victim, {}, Cause::none, hit.damage);
      const auto victim = naive_.entities.find(hit.victim);
      if (victim != naive_.entities.end() && victim->second.contains(Trait::health)) {
        naive_.set(hit.victim, Trait::health, hit.damage);
      }
    }
    for (const auto& [entity, traits] : naive_.entities) {
      if (traits.contains(Trait::frozen) || !traits.contains(Trait::stun)) continue;
      if (traits.contains(Trait::cargo)) naive_.set(entity, Trait::cargo, traits.at(Trait::stun));
    }
    play_script_naively();
    naive_.settle();
    if (world.tick().number % 3 == 0) REQUIRE(heard_ == landed_);
  }

  void compare_contents() {
    std::map<Entity, NaiveWorld::Traits> found;
    for (const Entity entity : world.query()) found[entity];
    each_trait([&]<class T>(Trait trait, const T&) {
      if constexpr (detail::Relation<T>) {
        compare_relation<T>(trait);
      } else {
        world.query().each(
            [&](Entity entity, const T& value) { found[entity][trait] = held_by(value); });
      }
    });
    REQUIRE(found == naive_.entities);

    const auto trait = static_cast<Trait>(random_.below(component_traits));
    const auto take = [](std::set<Entity>& set) {
      Entities taken(set.begin(), set.end());
      set.clear();
      return taken;
    };
    REQUIRE(sorted(changed_.at(trait).entities()) == take(naive_.changed[trait]));
    REQUIRE(sorted(added_.at(trait).entities()) == take(naive_.added[trait]));
  }

  template <class R>
  void compare_relation(Trait trait) {
    std::map<Entity, Entities> targets;
    std::map<Entity, Entities> sources;
    for (const NaiveWorld::Bond& bond : naive_.bonds) {
      if (bond.trait != trait) continue;
      targets[bond.source].push_back(bond.target);
      sources[bond.target].push_back(bond.source);
      REQUIRE(held_by(world.relation<R>(bond.source, bond.target).value()) == bond.value);
    }
    REQUIRE(world.query().with<R>().count() == targets.size());
    for (const auto& [source, expected] : targets) REQUIRE(world.targets<R>(source) == expected);
    for (const auto& [target, expected] : sources) REQUIRE(world.sources<R>(target) == expected);
  }

  Random random_;
  NaiveWorld naive_;
  /// Nobody, then every entity that there has been: as the naive world and the real one know them.
  Entities handles_{Entity{}};
  Entities born_{Entity{}};
  std::vector<Step> script_;
  std::vector<Hit> hits_;
  Numbers landed_;
  Numbers heard_;
  std::vector<Told> told_;
  std::map<Trait, Query<>> changed_;
  std::map<Trait, Query<>> added_;
};

}  // namespace

TEST_CASE("random changes, commands, events and observers agree with a naive world") {
  const int seed = GENERATE(range(0, 8));
  Twins twins(seed);
  for (int round = 0; round < 1200; ++round) {
    CAPTURE(seed, round);
    twins.play_round();
  }
}

}  // namespace orrery::test
