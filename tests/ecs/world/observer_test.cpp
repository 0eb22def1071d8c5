#include "sim.hpp"

namespace orrery::test {
namespace {

/// Logs every notification about entities, Health and Stun, with the slot index of its entity.
class ObservedSim : public Sim {
 public:
  ObservedSim() {
    world.on_despawned("log", [this](World&, Entity entity) { note("despawned", entity); });
    world.on_spawned("log", [this](World&, Entity entity) { note("spawned", entity); });
    watch<Health>(&Health::current);
    watch<Stun>(&Stun::ticks);
  }

  Lines take_log() { return std::exchange(log_, {}); }

 private:
  template <class T>
  void watch(int T::* field) {
    const auto log = [this, field](World& whole, const Change<T>& change) {
      const char* const verbs[] = {"add ", "remove ", "lose ", "?"};
      CHECK(whole.has<T>(change.entity));
      note(verbs[static_cast<int>(change.cause)] + whole.type<T>().name() + "=" +
               std::to_string(change.value.*field),
           change.entity);
    };
    world.on_add<T>("log", log);
    world.on_remove<T>("log", log);
  }

  void note(const std::string& what, Entity entity) {
    CHECK(world.alive(entity));
    log_.push_back(std::to_string(entity.index()) + " " + what);
  }

  Lines log_;
};

}  // namespace

TEST_CASE_METHOD(ObservedSim,
                 "observers follow an add and precede a removal, with value and cause") {
  const Entity entity = world.spawn(Health{5});
  world.set(entity, Stun{2});
  world.remove<Health>(entity);
  world.despawn(entity);
  CHECK(take_log() == Lines{"0 spawned", "0 add Health=5", "0 add Stun=2", "0 remove Health=5",
                            "0 lose Stun=2", "0 despawned"});
}

TEST_CASE_METHOD(ObservedSim,
                 "overwrites, moves and removals of absent components notify no observer") {
  const Entity entity = world.spawn(Health{}, Stun{});
  const Entity bare = world.spawn();
  take_log();
  world.set(entity, Health{1}, Stun{1}, Frozen{});
  world.remove<Frozen>(entity);
  world.remove<Health>(bare);
  world.remove<Stun>(bare);
  CHECK(take_log().empty());
}

TEST_CASE("batches notify as single changes do") {
  ObservedSim single;
  ObservedSim batched;
  Entities entities;
  for (int i = 0; i < 3; ++i) entities.push_back(single.world.spawn(Health{i}));
  for (const Entity entity : entities) single.world.set(entity, Stun{});
  for (const Entity entity : entities) single.world.remove<Health>(entity);
  for (const Entity entity : entities) single.world.despawn(entity);

  REQUIRE(batched.spawn_numbered(3) == entities);
  entities.push_back(entities[0]);
  batched.world.set_many(entities, Patch(batched.world.type<Stun>()));
  batched.world.remove_many(entities, batched.world.type<Health>());
  batched.world.despawn_many(entities);

  const auto by_entity = [](const Lines& log) {
    std::multimap<char, std::string> lines;
    for (const std::string& line : log) lines.emplace(line[0], line);
    return lines;
  };
  const auto expected = by_entity(single.take_log());
  CHECK(expected.size() == 18);
  CHECK(by_entity(batched.take_log()) == expected);
}

TEST_CASE_METHOD(Sim, "a despawned entity can still be read by its observer") {
  const Entity entity = world.spawn(Health{7}, Name{long_text(1)});
  std::string seen;
  world.on_despawned("read", [&](World& whole, Entity dying) {
    seen = whole.get<Name>(dying).text + std::to_string(whole.get<Health>(dying).current);
  });
  world.despawn(entity);
  CHECK(seen == long_text(1) + "7");
}

TEST_CASE_METHOD(ObservedSim,
                 "what an observer changes waits for the next flush, and notifies there") {
  world.on_add<Health>("stun", [](World& whole, const Change<Health>& add) {
    whole.set(add.entity, Stun{1}, Health{2});
  });
  world.on_add<Stun>("kill",
                     [](World& whole, const Change<Stun>& add) { whole.despawn(add.entity); });
  const Entity entity = world.spawn(Health{1});
  CHECK(take_log() == Lines{"0 spawned", "0 add Health=1"});
  CHECK(world.get<Health>(entity).current == 1);
  world.flush();
  CHECK(take_log() == Lines{"0 add Stun=1"});
  CHECK(world.get<Health>(entity).current == 2);
  world.flush();
  CHECK_FALSE(world.alive(entity));
}

TEST_CASE_METHOD(Sim,
                 "an observer that triggers itself advances one step a flush, and the tick ends") {
  world.on_spawned("breed", [](World& whole, Entity) { whole.spawn(); });
  world.spawn();
  world.flush();
  world.flush();
  CHECK(world.size() == 3);
  tick();
  CHECK(world.size() > 3);
  CHECK(world.size() < 20);
}

TEST_CASE_METHOD(Sim, "an observer's spawn gives the real handle, which its later calls accept") {
  Entity child;
  world.on_add<Health>("adopt", [&](World& whole, const Change<Health>& add) {
    child = whole.spawn(Frozen{});
    whole.set(child, Name{long_text(1)});
    whole.relate<ChildOf>(child, add.entity);
  });
  const Entity parent = world.spawn(Health{});
  CHECK_FALSE(world.alive(child));
  CHECK(world.spawn() != child);
  world.flush();
  CHECK(world.get<Name>(child).text == long_text(1));
  CHECK(world.sources<ChildOf>(parent) == Entities{child});
}

TEST_CASE_METHOD(Sim, "an observer's change to an entity that dies first is skipped and counted") {
  world.on_despawned("late", [](World& whole, Entity dying) { whole.set(dying, Frozen{}); });
  world.despawn(world.spawn());
  const Entity owner = world.spawn();
  world.flush();
  CHECK_FALSE(world.has<Frozen>(owner));
  CHECK(world.stats().commands_skipped == 1);
}

TEST_CASE_METHOD(Sim, "an observer may remove itself and the next one, and add a third") {
  std::string calls;
  const auto logger = [&](char letter) {
    return [&calls, letter](World&, Entity) { calls += letter; };
  };
  Subscription self{};
  Subscription next{};
  world.on_spawned("a", logger('a'));
  self = world.on_spawned("b", [&, letter = long_text(0)](World& whole, Entity) {
    whole.unsubscribe(self);
    whole.unsubscribe(next);
    whole.on_spawned("e", logger('e'));
    calls += letter[0];
  });
  next = world.on_spawned("c", logger('c'));
  world.on_spawned("d", logger('d'));
  world.spawn();
  CHECK(calls == "a0d");
  world.unsubscribe(next);
  world.spawn();
  CHECK(calls == "a0dade");
}

TEST_CASE_METHOD(Sim, "an observer that unsubscribes in a batch gets none of its remaining rows") {
  int calls = 0;
  Subscription self{};
  self = world.on_add<Health>("once", [&](World& whole, const Change<Health>&) {
    ++calls;
    whole.unsubscribe(self);
  });
  spawn_numbered(10);
  CHECK(calls == 1);
}

TEST_CASE_METHOD(Sim, "an observer that throws is named and counted, and the change goes on") {
  int calls = 0;
  world.on_add<Health>("picky", [&](World&, const Change<Health>& add) {
    if (add.value.current == 1) throw std::runtime_error("not one");
    ++calls;
  });
  world.on_add<Health>("calm", [&](World&, const Change<Health>&) { calls += 10; });
  spawn_numbered(3);
  CHECK(take_faults() == Lines{"observer picky: not one"});
  CHECK(calls == 32);
  CHECK(world.size() == 3);
  CHECK(world.stats().observer_failures == 1);
}

TEST_CASE_METHOD(Sim, "an observer may not modify, flush or tick") {
  const int misuse = GENERATE(0, 1, 2, 3);
  world.on_add<Health>("eager", [&](World& whole, const Change<Health>& add) {
    if (misuse == 0) whole.modify<Health>(add.entity, [](Health& health) { ++health.current; });
    if (misuse == 1) whole.flush();
    if (misuse == 2) app.tick();
    if (misuse == 3) Accessor<Character>(whole, add.entity).modify<Health>([](Health&) {});
  });
  const Entity entity = world.spawn(Health{1});
  CHECK_THAT(take_faults().at(0), StartsWith("observer eager: "));
  world.flush();
  CHECK(world.get<Health>(entity).current == 1);
  CHECK(world.tick().number == 0);
}

TEST_CASE("a failure of an observer's queued change is reported as the observer's") {
  Sim sim(1, {.max_entities = 2});
  sim.world.on_add<Health>("greedy", [](World& whole, const Change<Health>&) {
    whole.spawn();
    whole.spawn();
  });
  sim.app.system("innocent").run([](Commands commands) { commands.spawn(Health{}); });
  sim.tick();
  CHECK_THAT(sim.take_faults().at(0), StartsWith("observer greedy: ") && Contains("2"));
  CHECK(sim.app.schedule()[0].failures == 0);
  CHECK(sim.world.size() == 2);
}

TEST_CASE_METHOD(Sim, "an observer of one world changes another, and a failure there is its own") {
  Sim mirror;
  world.on_add<Health>("copy", [&](World&, const Change<Health>& add) {
    const Entity copy = mirror.world.spawn(add.value);
    CHECK(mirror.world.alive(copy));
    static_cast<void>(mirror.world.get<Stun>(copy));
  });
  world.spawn(Health{});
  CHECK(mirror.world.size() == 1);
  CHECK_THAT(take_faults().at(0), StartsWith("observer copy: ") && Contains("Stun"));
  CHECK(mirror.world.stats().observer_failures == 0);
}

TEST_CASE_METHOD(Sim, "an observer's loop may read, but not write in place") {
  int total = 0;
  world.on_spawned("sum", [&](World& whole, Entity) {
    whole.query().each([&](const Health& health) { total += health.current; });
    CHECK_REFUSED(failed_precondition, "Health set", whole.query().each([](Health&) {}));
  });
  world.spawn(Health{7});
  CHECK(total == 7);
}

TEST_CASE_METHOD(Sim, "a change that an observer queues during commands waits one more phase") {
  world.on_spawned("equip", [](World& whole, Entity entity) { whole.set(entity, Health{}); });
  app.system("spawn").run([](Commands commands) { commands.spawn(); });
  std::vector<std::size_t> equipped;
  for (const Phase phase : {Phase::post_update, Phase::late_update}) {
    app.system(to_string(phase), phase).run([&](Select<const Health> all) {
      equipped.push_back(all.count());
    });
  }
  tick();
  CHECK(equipped == std::vector<std::size_t>{0, 1});
}

}  // namespace orrery::test
