#include "sim.hpp"

namespace orrery::test {
namespace {

/// Builds a plugin whose start-up system appends a digit to the score.
template <int Digit>
void build_digit(App& app) {
  app.system("digit" + std::to_string(Digit), Phase::startup).run([](World& world) {
    world.resource<Score>().points = world.resource<Score>().points * 10 + Digit;
  });
}

void build_arena(App& app) {
  app.system("fight").run([](Score& score) { ++score.points; });
  app.world().on_spawned("cheer", [](World& world, Entity entity) { world.set(entity, Frozen{}); });
  app.world().spawn(
      Health{app.setting("units", 20, 1, 1000), app.setting<std::uint8_t>("teams", 2)},
      Gear{.worn = app.setting("armed", true),
           .weight = app.setting("weight", 1.5),
           .owner = Entity(app.setting<std::uint64_t>("seed", 1))},
      Name{app.setting<std::string>("title", "arena")});
}

constexpr Plugin arena{.name = "arena", .build = build_arena};

}  // namespace

TEST_CASE_METHOD(Sim,
                 "conflicting start-up systems run in load order, and a later plugin starts too") {
  app.add_plugin({.name = "zebra", .build = build_digit<1>});
  app.add_plugin({.name = "ant", .build = build_digit<2>});
  tick(2);
  CHECK(world.resource<Score>().points == 1012);
  app.add_plugin({.name = "late", .build = build_digit<3>});
  tick(2);
  CHECK(world.resource<Score>().points == 10123);
}

TEST_CASE_METHOD(Sim, "systems and types know their plugin") {
  world.define<Health>();
  app.add_plugin(arena);
  CHECK(app.schedule()[0].plugin == "arena");
  CHECK(world.type<Gear>().plugin() == "arena");
  CHECK(world.type<Health>().plugin().empty());
  CHECK(world.type<Stun>().plugin().empty());
}

TEST_CASE_METHOD(Sim, "a setting is read as its type, or else is its fallback") {
  app.add_plugin(arena, {{"units", "1000"},
                         {"armed", "false"},
                         {"weight", "3"},
                         {"seed", "18446744073709551615"},
                         {"title", "two words"}});
  const Entity entity = world.query().entities().at(0);
  CHECK(world.get<Health>(entity).current == 1000);
  CHECK(world.get<Health>(entity).max == 2);
  CHECK_FALSE(world.get<Gear>(entity).worn);
  CHECK(world.get<Gear>(entity).weight == 3);
  CHECK(world.get<Gear>(entity).owner.id() == UINT64_MAX);
  CHECK(world.get<Name>(entity).text == "two words");
}

TEST_CASE_METHOD(Sim, "a bad setting is refused, and the error names its key") {
  const auto [key, value, words] = GENERATE(table<std::string, std::string, std::string>({
      {"units", "many", "many"},
      {"units", "", ""},
      {"units", "12 apples", "apples"},
      {"units", "1.5", "1.5"},
      {"units", "0", "1 1000"},
      {"units", "1001", "1001 1000"},
      {"teams", "256", "255"},
      {"seed", "-1", "-1"},
      {"seed", "18446744073709551616", "18446744073709551615"},
      {"weight", "nan", "nan"},
      {"weight", "1e999", "1e999"},
      {"armed", "maybe", "maybe true false"},
      {"unit", "5", "units"},
  }));
  CHECK_REFUSED(invalid_argument, "arena " + key + " " + words,
                app.add_plugin(arena, {{key, value}}));
}

TEST_CASE_METHOD(Sim, "a plugin that fails to build leaves none of its systems and observers") {
  CHECK_THROWS(app.add_plugin(arena, {{"units", "0"}}));
  CHECK(app.schedule().empty());
  const Entity entity = world.spawn();
  tick();
  CHECK_FALSE(world.has<Frozen>(entity));
  app.add_plugin(arena);
  CHECK(app.schedule().size() == 1);
}

TEST_CASE_METHOD(Sim, "a plugin of another ABI, or with a bad or taken name, is refused") {
  app.add_plugin(arena);
  CHECK_REFUSED(already_exists, "arena", app.add_plugin(arena));
  CHECK_REFUSED(failed_precondition, "ABI 999", app.add_plugin({999, "future", build_digit<1>}));
  CHECK_REFUSED(invalid_argument, "a.b", app.add_plugin({.name = "a.b", .build = build_digit<1>}));
  CHECK_REFUSED(invalid_argument, "name", app.add_plugin({.build = build_digit<1>}));
  CHECK_REFUSED(invalid_argument, "build", app.add_plugin({.name = "hollow"}));
  CHECK(app.schedule().size() == 1);
}

}  // namespace orrery::test
