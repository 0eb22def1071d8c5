#include <set>

#include <orrery/random.hpp>

#include "sim.hpp"

namespace orrery::test {
namespace {

/// Adds systems that do nothing but declare their access.
class OrderSim : public Sim {
 public:
  SystemBuilder idle(std::string_view name, Phase phase = Phase::update) {
    return app.system(name, phase).run([] {});
  }
  SystemBuilder writer(std::string_view name, Phase phase = Phase::update) {
    return app.system(name, phase).each([](Health&) {});
  }
  SystemBuilder reader(std::string_view name, Phase phase = Phase::update) {
    return app.system(name, phase).each([](const Health&) {});
  }
  SystemBuilder exclusive(std::string_view name) {
    return app.system(name).run([](World&) {});
  }

  Lines order() {
    Lines names;
    for (const SystemInfo& system : app.schedule()) names.push_back(system.name);
    return names;
  }
};

}  // namespace

TEST_CASE("a writer precedes its readers, whatever the order of registration") {
  std::array stages{0, 1, 2};
  do {
    Sim sim(2);
    const Entity entity = sim.world.spawn(Health{3}, Body{});
    for (const int stage : stages) {
      SystemBuilder system = sim.app.system("stage" + std::to_string(stage));
      if (stage == 0) system.each([](Health& health) { ++health.current; });
      if (stage == 1) {
        system.each([](const Health& health, Score& score) { score.points = health.current; });
      }
      if (stage == 2) {
        system.each([](const Score& score, Position& position) {
          position.at.x = static_cast<float>(score.points);
        });
      }
    }
    sim.tick();
    CHECK(sim.world.get<Position>(entity).at.x == 4);
  } while (std::ranges::next_permutation(stages).found);
}

TEST_CASE_METHOD(OrderSim, "every way of reading waits for the writer") {
  app.system("optional").each([](const Health*) {});
  app.system("lookup").run([](Lookup<const Health>) {});
  app.system("select").run([](Select<const Health>) {});
  app.system("spans").each_chunk([](Columns<const Health>) {});
  app.system("accessor").each([](Accessor<const Character>) {});
  app.system("predicate").where([](const Health&) { return true; }).each([] {});
  app.system("changed").changed<Health>().each([] {});
  app.system("named").reads("Health").each_chunk([](Rows) {});
  writer("write");
  for (const SystemInfo& system : app.schedule()) {
    CAPTURE(system.name);
    CHECK(system.after == (system.name == "write" ? Lines{} : Lines{"write"}));
  }
}

TEST_CASE_METHOD(OrderSim, "before and after override the order of data flow") {
  writer("write");
  reader("late");
  SystemBuilder early = reader("early");
  SECTION("before") { early.before("write"); }
  SECTION("from the host") { app.order("early", "write"); }
  SECTION("through a third system") { idle("z").after("early").before("write"); }
  Lines names = order();
  std::erase(names, "z");
  CHECK(names == Lines{"early", "write", "late"});
}

TEST_CASE_METHOD(OrderSim, "a set orders all of its members") {
  idle("last").after("physics");
  idle("gravity").in_set("physics");
  idle("drag").in_set("physics").in_set("air");
  idle("first").before("physics");
  CHECK(order() == Lines{"first", "gravity", "drag", "last"});
  app.order("air", "gravity");
  CHECK(order() == Lines{"first", "drag", "gravity", "last"});
}

TEST_CASE_METHOD(OrderSim, "two writers in no order are an error that gives the fix") {
  writer("steer");
  SystemBuilder knockback = writer("knockback");
  const char* const words = "steer knockback Health update .after(";
  CHECK_REFUSED(invalid_argument, words, app.check());
  CHECK_REFUSED(invalid_argument, words, app.tick());
  CHECK(world.tick().number == 0);
  knockback.before("steer");
  CHECK(order() == Lines{"knockback", "steer"});
}

TEST_CASE_METHOD(OrderSim, "two writers may be ordered by a path through others, or by phase") {
  app.system("second").each([](Health&, const Velocity&) {});
  app.system("between").each([](Velocity&, const Position&) {});
  app.system("first").each([](Health&, Position&) {});
  writer("earlier", Phase::pre_update);
  CHECK(order() == Lines{"earlier", "first", "between", "second"});
}

TEST_CASE_METHOD(OrderSim, "writers whose rows are kept apart by table components need no order") {
  writer("frozen").with<Frozen>();
  writer("warm").without<Frozen>().with<Position>();
  writer("bare").exactly<Health>();
  for (const SystemInfo& system : app.schedule()) CHECK(system.after.empty());
}

TEST_CASE_METHOD(
    OrderSim, "sparse terms, relations, predicates and look-ups do not make two writers disjoint") {
  writer("one").with<Frozen, Stun, Likes>();
  SECTION("sparse") { writer("other").without<Stun>(); }
  SECTION("relation") { writer("other").without<Likes>(); }
  SECTION("predicate") {
    writer("other").where([](const Frozen* frozen) { return frozen == nullptr; });
  }
  SECTION("look-up") {
    app.system("other").without<Frozen>().each([](Lookup<Health>) {});
  }
  CHECK_REFUSED(invalid_argument, "one other Health", app.check());
}

TEST_CASE_METHOD(
    OrderSim,
    "writers of a resource or a relation, and readers that may cancel, need an order too") {
  const auto refuses_two = [&](const char* type, auto function) {
    app.system("one").run(function);
    app.system("other").run(function);
    CHECK_REFUSED(invalid_argument, std::string("one other ") + type, app.check());
  };
  SECTION("resource") {
    refuses_two("Score", [](Score&) {});
  }
  SECTION("reduction") {
    refuses_two("Totals", [](Count<&Totals::count>) {});
  }
  SECTION("relation") {
    refuses_two("Likes", [](Relations<Likes>) {});
  }
  SECTION("event") {
    refuses_two("Hit", [](Events<Hit>) {});
  }
  SECTION("world") {
    refuses_two("", [](World&) {});
  }
}

TEST_CASE_METHOD(OrderSim, "emitters, commands and reductions to other members do not conflict") {
  app.system("one").run([](Emitter<Hit>, Commands, Count<&Totals::count>) {});
  app.system("other").run([](Emitter<Hit>, Commands, Count<&Totals::other_count>) {});
  app.system("read").run([](Events<const Hit>) {});
  for (const SystemInfo& system : app.schedule()) CHECK(system.after.empty());
}

TEST_CASE_METHOD(OrderSim, "two systems that each read what the other writes are an error") {
  app.system("chase").each([](Position&, const Velocity&) {});
  app.system("steer").each([](Velocity&, const Position&) {});
  CHECK_REFUSED(invalid_argument, "chase steer Position Velocity .after(", app.check());
  app.order("steer", "chase");
  CHECK(order() == Lines{"steer", "chase"});
}

TEST_CASE_METHOD(OrderSim, "a cycle is an error that names its systems and no others") {
  idle("rock").before("scissors");
  idle("scissors").before("paper");
  idle("paper").before("rock");
  idle("bystander").after("rock");
  CHECK_REFUSED(invalid_argument, "rock scissors paper cycle", app.check());
  CHECK_THROWS_WITH(app.check(), !Contains("bystander"));
}

TEST_CASE_METHOD(OrderSim, "an order that names an unknown system is an error with a near match") {
  idle("gravity");
  SECTION("in code") { idle("move").after("gravty"); }
  SECTION("from the host") { app.order("gravty", "gravity"); }
  CHECK_REFUSED(invalid_argument, "gravty gravity", app.check());
}

TEST_CASE_METHOD(OrderSim, "an order may agree with the phases, but not contradict them") {
  idle("early", Phase::pre_update);
  idle("late").after("early");
  CHECK(order() == Lines{"early", "late"});
  app.order("late", "early");
  CHECK_REFUSED(invalid_argument, "early late pre_update", app.check());
}

TEST_CASE_METHOD(OrderSim, "a system that takes World& runs last, unless it is ordered") {
  SystemBuilder whole = exclusive("whole");
  reader("read");
  writer("write");
  CHECK(order() == Lines{"write", "read", "whole"});
  whole.before("read");
  CHECK(order() == Lines{"write", "whole", "read"});
}

TEST_CASE_METHOD(OrderSim, "a system that takes World& cancels events before others read them") {
  app.system("read").run([](Events<const Hit>) {});
  app.system("decide").run([](World&, Events<Hit>) {});
  CHECK(order() == Lines{"decide", "read"});
}

TEST_CASE_METHOD(OrderSim, "ties go by plugin name and then registration, not by load order") {
  const Plugin zebra{.name = "zebra", .build = [](App& built) { built.system("a").run([] {}); }};
  const Plugin ant{.name = "ant", .build = [](App& built) {
                     built.system("c").run([] {});
                     built.system("b").run([] {});
                   }};
  const bool ant_first = GENERATE(true, false);
  app.add_plugin(ant_first ? ant : zebra);
  app.add_plugin(ant_first ? zebra : ant);
  CHECK(order() == Lines{"c", "b", "a"});
}

TEST_CASE_METHOD(OrderSim,
                 "a system may not access a component that it writes through a second parameter") {
  const auto refused = [&](auto function) {
    CHECK_REFUSED(invalid_argument, "greedy Health",
                  (app.system("greedy").each(function), app.check()));
  };
  SECTION("look-up") {
    refused([](Health&, Lookup<const Health>) {});
  }
  SECTION("writable look-up") {
    refused([](const Health&, Lookup<Health>) {});
  }
  SECTION("second query") {
    refused([](Health&, Select<const Health>) {});
  }
  SECTION("second parameter") {
    refused([](Health&, const Health&) {});
  }
}

TEST_CASE_METHOD(OrderSim, "a malformed system is refused, and the error names it") {
  const auto refused = [&](const auto& build) {
    CHECK_REFUSED(invalid_argument, "odd", (build(app.system("odd")), app.check()));
  };
  SECTION("no body") {
    refused([](const SystemBuilder&) {});
  }
  SECTION("two bodies") {
    refused([](SystemBuilder odd) { odd.run([] {}).run([] {}); });
  }
  SECTION("a filter with no rows") {
    refused([](SystemBuilder odd) { odd.with<Health>().run([] {}); });
  }
  SECTION("commands beside World&") {
    refused([](SystemBuilder odd) { odd.run([](World&, Commands) {}); });
  }
  SECTION("a second query beside World&") {
    refused([](SystemBuilder odd) { odd.run([](World&, Select<With<Frozen>>) {}); });
  }
  SECTION("relations beside World&") {
    refused([](SystemBuilder odd) { odd.run([](World&, Relations<const Likes>) {}); });
  }
  SECTION("no period") {
    refused([](SystemBuilder odd) { odd.every_ticks(0).run([] {}); });
  }
}

TEST_CASE_METHOD(OrderSim, "a system's name is well formed and unique") {
  idle("combat.hit-2_b");
  CHECK_REFUSED(already_exists, "combat.hit-2_b", app.system("combat.hit-2_b", Phase::startup));
  CHECK_REFUSED(invalid_argument, "name", app.system(""));
  CHECK_REFUSED(invalid_argument, "two words", app.system("two words"));
  CHECK_REFUSED(invalid_argument, "combat.hit-2_c combat.hit-2_b",
                app.set_enabled("combat.hit-2_c", false));
}

TEST_CASE_METHOD(OrderSim, "the schedule tells what each system reads, writes and waits for") {
  app.system("move", Phase::fixed_update)
      .every_ticks(3)
      .each([](Position&, const Velocity&, const Score&) {});
  app.system("whole", Phase::fixed_update).run([](World&) {});
  app.set_enabled("move", false);
  const std::vector<SystemInfo> systems = app.schedule();
  REQUIRE(systems.size() == 2);
  CHECK(systems[0].phase == Phase::fixed_update);
  CHECK(sorted(systems[0].reads) == Lines{"Score", "Velocity"});
  CHECK(systems[0].writes == Lines{"Position"});
  CHECK(systems[0].every_ticks == 3);
  CHECK_FALSE(systems[0].enabled);
  CHECK(systems[1].writes == Lines{"*"});
  CHECK(systems[1].after == Lines{"move"});
}

TEST_CASE("a chain orders its systems one after another") {
  Sim sim;
  for (const char* name : {"a", "b", "c"}) sim.app.system(name).run([](Score&) {});
  sim.app.chain({"c", "a", "b"});
  Lines order;
  for (const SystemInfo& system : sim.app.schedule()) order.push_back(system.name);
  CHECK(order == Lines{"c", "a", "b"});
}

TEST_CASE("in a large schedule, each system waits for exactly what its accesses and orders ask") {
  constexpr std::uint32_t systems = 200;
  constexpr std::uint32_t sharing_period = 7;
  const auto name = [](std::uint32_t rank) { return "S" + std::to_string(rank); };
  const auto shares = [](std::uint32_t rank) { return rank % sharing_period == 0; };
  OrderSim sim;
  Random random(GENERATE(1, 2));
  std::vector<std::uint32_t> ranks(systems);
  std::iota(ranks.begin(), ranks.end(), 0);
  for (const std::uint32_t rank : ranks) sim.world.define({name(rank), Kind::component, {}});
  sim.world.define<Health>();
  random.shuffle(ranks);

  // Each system writes its own type and reads two of lower rank. Some also write Health, in a
  // chain.
  std::map<std::string, std::set<std::string>> expected;
  for (const std::uint32_t rank : ranks) {
    SystemBuilder system = sim.app.system(name(rank)).writes(name(rank)).each_chunk([](Rows) {});
    std::set<std::string>& after = expected[name(rank)];
    if (shares(rank)) system.writes("Health");
    if (rank == 0) continue;
    for (const std::uint32_t source : {random.below(rank), random.below(rank)}) {
      system.reads(name(source));
      if (!shares(rank) || !shares(source)) after.insert(name(source));
    }
    if (!shares(rank)) continue;
    system.after(name(rank - sharing_period)).after(name(rank - sharing_period));
    after.insert(name(rank - sharing_period));
  }
  for (const SystemInfo& system : sim.app.schedule()) {
    const std::set<std::string>& after = expected[system.name];
    REQUIRE(sorted(system.after) == Lines(after.begin(), after.end()));
  }

  sim.exclusive("whole");
  CHECK(sim.order().back() == "whole");
  sim.app.order(name(196), name(0));
  CHECK_REFUSED(invalid_argument, "cycle S0 S7 S98 S196", sim.app.check());
}

TEST_CASE("one check lists every conflict, and its advice mends them all") {
  Sim sim;
  for (const char* name : {"a", "b", "c"}) sim.app.system(name).run([](Score&) {});
  for (const char* name : {"x", "y"}) sim.app.system(name, Phase::late_update).run([](Totals&) {});
  SECTION("with errors of other kinds") {
    sim.app.system("idle").after("nobody");
    CHECK_REFUSED(invalid_argument, "5 errors: idle nobody Score Totals", sim.app.check());
  }
  SECTION("with the advice taken") {
    CHECK_REFUSED(invalid_argument, R"(3 errors: .after("a") .after("b") .after("x"))",
                  sim.app.check());
    sim.app.chain({"a", "b", "c"});
    sim.app.order("x", "y");
    CHECK_NOTHROW(sim.app.check());
  }
}

}  // namespace orrery::test
