#include <set>

#include <orrery/host/checksum.hpp>

#include "busy_game.hpp"
#include "reference_checksum.hpp"
#include "restore.hpp"

namespace orrery::test {
namespace {

host::Checksum checked_tick(Sim& sim) {
  return host::checksum_of_changes(sim.app, [&] { sim.tick(); });
}

/// What a way to write is given: one entity among many, and a value from outside the world.
struct Tampering {
  App& app;
  World& world;
  Entity victim;
  Entity other;
  int value;

  [[nodiscard]] SystemBuilder culprit() const { return app.system("culprit"); }
  /// The victim for an odd value, and otherwise the other entity.
  [[nodiscard]] Entity either() const { return value % 2 == 1 ? victim : other; }
};

using Way = void (*)(const Tampering&);

const std::map<std::string, Way> ways_in_place{
    {"each",
     [](const Tampering& t) {
       t.culprit().each(
           [t](Entity e, Health& health) { health.max = e == t.victim ? t.value : 1; });
     }},
    {"each, with a filter and an optional component",
     [](const Tampering& t) {
       t.culprit().with<Stun>().each([t](Entity e, Health* health) {
         if (e == t.victim) health->max = t.value;
       });
     }},
    {"each, in the high half of a double",
     [](const Tampering& t) {
       t.culprit().each([t](Entity e, Gear& gear) {
         if (e == t.victim) gear.weight = t.value;
       });
     }},
    {"each, in one of two rows",
     [](const Tampering& t) {
       t.culprit().each([t](Entity e, Gear& gear) { gear.worn = e != t.either(); });
     }},
    {"each, or not at all",
     [](const Tampering& t) {
       t.culprit().each([t](Health& health) { health.max += t.value % 2; });
     }},
    {"each, 1 or nothing in a single row",
     [](const Tampering& t) {
       t.culprit().each([t](Stun&, Gear& gear) { gear.worn = t.value % 2 == 1; });
       for (const Entity e : {t.victim, t.other}) t.world.set(e, Gear{.worn = false});
     }},
    {"each, after a row has thrown",
     [](const Tampering& t) {
       t.culprit().each([t](Entity e, Health& health) {
         if (e.index() + 1 == t.victim.index()) throw std::runtime_error("no");
         if (e == t.victim) health.max = t.value;
       });
     }},
    {"each, before a row throws",
     [](const Tampering& t) {
       t.culprit().each([t](Entity e, Health& health) {
         if (e.index() == t.victim.index() + 1) throw std::runtime_error("no");
         if (e == t.victim) health.max = t.value;
       });
     }},
    {"Columns",
     [](const Tampering& t) {
       t.culprit().each_chunk([t](Rows rows, Columns<Health> health) {
         for (std::size_t i = 0; i < rows.size(); ++i) {
           if (rows.entities()[i] == t.victim) health.field(&Health::max)[i] = t.value;
         }
       });
     }},
    {"Columns, before a throw",
     [](const Tampering& t) {
       t.culprit().each_chunk([t](Columns<Health> health) {
         health.field(&Health::max)[0] = t.value;
         throw std::runtime_error("no");
       });
     }},
    {"Rows::write",
     [](const Tampering& t) {
       t.culprit().writes("Health").each_chunk(
           [t](Rows rows) { rows.write<int>("Health.max").back() = t.value; });
     }},
    {"Rows::set",
     [](const Tampering& t) {
       t.culprit().writes("Stun").each_chunk(
           [t](Rows rows) { rows.set("Stun.ticks", 0, t.value); });
     }},
    {"Select",
     [](const Tampering& t) {
       t.culprit().run([t](Select<Health> all) {
         all.each([&](Entity e, Health& health) {
           if (e == t.victim) health.max = t.value;
         });
       });
     }},
    {"Select, twice in either order",
     [](const Tampering& t) {
       t.culprit().run([t](Select<Gear> all) {
         all.each([&](Gear& gear) { gear.weight = t.value % 2; });
         all.each([&](Gear& gear) { gear.weight = 1 - t.value % 2; });
       });
     }},
    {"Lookup",
     [](const Tampering& t) {
       t.culprit().run([t](Lookup<Health> healths) { healths.set(t.victim, {1, t.value}); });
     }},
    {"Lookup, in either order",
     [](const Tampering& t) {
       t.culprit().run([t](Lookup<Stun> stuns) {
         stuns.set(t.victim, {1 + t.value % 2});
         stuns.set(t.victim, {2 - t.value % 2});
       });
     }},
    {"Accessor",
     [](const Tampering& t) {
       t.world.set(t.victim, Body{});
       t.culprit().each(
           [t](Accessor<Body> body) { body.set(Position{{static_cast<float>(t.value)}}); });
     }},
    {"the end of a long string",
     [](const Tampering& t) {
       t.culprit().each(
           [t](Name& name) { name.text = std::string(40'001, '.') + std::to_string(t.value); });
     }},
    {"the middle of Bytes",
     [](const Tampering& t) {
       t.culprit().each([t](Name& name) {
         name.icon.resize(5000);
         name.icon[2001] = static_cast<std::byte>(t.value);
       });
     }},
    {"a link, by Relations::from",
     [](const Tampering& t) {
       t.culprit().run([t](Relations<Likes> likes) {
         for (auto link : likes.from(t.victim)) link.value.how_much = t.value;
       });
     }},
    {"a link, by Relations::find",
     [](const Tampering& t) {
       t.culprit().run(
           [t](Relations<Likes> likes) { likes.find(t.victim, t.other)->how_much = t.value; });
     }},
    {"a resource",
     [](const Tampering& t) { t.culprit().run([t](Score& score) { score.points = t.value; }); }},
    {"a reduction",
     [](const Tampering& t) {
       t.culprit().each(
           [t](Entity e, Max<&Totals::most> most) { most.add(e == t.victim ? t.value : 0); });
     }},
    {"a cancellation",
     [](const Tampering& t) {
       t.culprit().run([t](Events<Join> joins) {
         for (const auto& join : joins) {
           if (join->name == std::to_string(t.value % 2)) join.cancel("no");
         }
       });
     }},
    {"a cancellation's reason",
     [](const Tampering& t) {
       t.culprit().run([t](Events<Join> joins) {
         for (const auto& join : joins) join.cancel(std::to_string(t.value));
       });
     }},
    {"a reply",
     [](const Tampering& t) {
       t.culprit().run([t](Events<Join> joins) {
         for (const auto& join : joins) join.reply({{}, long_text(t.value)});
       });
     }},
    {"Row::despawn",
     [](const Tampering& t) {
       t.culprit().each([t](Row row) {
         if (row.entity() == t.either()) row.despawn();
       });
     }},
    {"Emitter",
     [](const Tampering& t) { t.culprit().run([t](Emitter<Hit> hits) { hits.emit({t.value}); }); }},
    {"Emitter, in either order",
     [](const Tampering& t) {
       t.culprit().run([t](Emitter<Hit> hits) {
         hits.emit({t.value % 2});
         hits.emit({1 - t.value % 2});
       });
     }},
};

/// `to` is the World or Commands.
template <class To>
const std::map<std::string, void (*)(const Tampering&, To&)> changes{
    {"spawn", [](const Tampering& t, To& to) { to.spawn(Health{t.value}); }},
    {"spawn, with a string",
     [](const Tampering& t, To& to) { to.spawn(Name{long_text(t.value)}); }},
    {"spawn, with a tag or none",
     [](const Tampering& t, To& to) { t.value % 2 == 1 ? to.spawn(Frozen{}) : to.spawn(); }},
    {"despawn", [](const Tampering& t, To& to) { to.despawn(t.either()); }},
    {"overwrite", [](const Tampering& t, To& to) { to.set(t.victim, Health{t.value}); }},
    {"add",
     [](const Tampering& t, To& to) { to.set(t.victim, Position{{static_cast<float>(t.value)}}); }},
    {"add a tag", [](const Tampering& t, To& to) { to.set(t.either(), Frozen{}); }},
    {"set a sparse component", [](const Tampering& t, To& to) { to.set(t.victim, Stun{t.value}); }},
    {"remove", [](const Tampering& t, To& to) { to.template remove<Gear>(t.either()); }},
    {"remove a sparse component",
     [](const Tampering& t, To& to) { to.template remove<Stun>(t.either()); }},
    {"relate", [](const Tampering& t, To& to) { to.relate(t.victim, t.either(), ChildOf{}); }},
    {"overwrite a link",
     [](const Tampering& t, To& to) { to.relate(t.victim, t.other, Likes{t.value}); }},
    {"unrelate",
     [](const Tampering& t, To& to) { to.template unrelate<Likes>(t.either(), t.other); }},
};

const std::map<std::string, void (*)(const Tampering&, World&)> changes_by_world_alone{
    {"resource",
     [](const Tampering& t, World& world) { world.resource<Score>().points = t.value; }},
    {"set_resource",
     [](const Tampering& t, World& world) {
       world.set_resource(Patch(world.type<Score>()).set(0, t.value));
     }},
    {"a loop's resource",
     [](const Tampering& t, World& world) {
       world.query().with<Stun>().each([&](Score& score) { score.points = t.value; });
     }},
    {"emit", [](const Tampering& t, World& world) { world.emit(Hit{t.value}); }},
    {"spawn_many",
     [](const Tampering& t, World& world) {
       world.spawn_many(700, [&](std::size_t k) { return Health{k == 555 ? t.value : 0}; });
     }},
};

std::map<std::string, void (*)(const Tampering&, World&)> changes_by_world() {
  auto all = changes<World>;
  all.insert(changes_by_world_alone.begin(), changes_by_world_alone.end());
  return all;
}

/// Fills the world, and picks two of its entities by the seed.
Tampering populate(Sim& sim, std::uint64_t seed, int value) {
  World& world = sim.world;
  const Entities e = sim.spawn_numbered(600);
  world.set_many(e, Patch(world.type<Gear>()));
  Random random(seed);
  const Entity victim = e[1 + random.below(290)];
  const Entity other = e[300 + random.below(290)];
  for (const Entity entity : {victim, other}) {
    world.set(entity, Stun{}, Name{});
    world.relate(entity, other, Likes{});
  }
  // Adding and removing leaves room for the fast path, which does not allocate.
  world.remove<Stun>(victim);
  world.set(victim, Stun{});
  return {sim.app, world, victim, other, value};
}

/// Runs a tick in which an earlier system writes, and a later one copies what the culprit wrote.
host::Checksum tick_with(const std::function<void(const Tampering&)>& install, std::uint64_t seed,
                         int value, std::size_t workers) {
  Sim sim(workers);
  sim.app.system("earlier", Phase::pre_update).each([](Health& health) { ++health.current; });
  install(populate(sim, seed, value));
  sim.app.system("later", Phase::pre_render).each([](Health& health, const Score& score) {
    health.current = health.max + score.points;
  });
  for (const char* name : {"0", "1"}) sim.world.emit(Join{name});
  host::Checksum checksum = checked_tick(sim);
  sim.take_faults();
  return checksum;
}

std::string first_to_differ(const host::Checksum& replay, const host::Checksum& original) {
  const host::Checksum::Writer* const writer = replay.first_difference(original.tags());
  return writer == nullptr ? "nobody" : writer->name;
}

void check_names_culprit(const std::function<void(const Tampering&)>& install) {
  for (const int seed : {1, 2}) {
    const int value = 2 + static_cast<int>(Random(seed).below(90));
    const host::Checksum original = tick_with(install, seed, value, 1);
    const host::Checksum same = tick_with(install, seed, value, 3);
    const host::Checksum changed = tick_with(install, seed, value + 1, 1);
    CHECK(same.total == original.total);
    CHECK(same.tags() == original.tags());
    CHECK(changed.total != original.total);
    CHECK(first_to_differ(changed, original) == "culprit");
    CHECK(first_to_differ(original, changed) == "culprit");
  }
}

/// Returns the checksum of a tick that applies `change(row, Point&)` to each of 20,000 rows.
template <class Change>
std::uint64_t checksum_of_rows(Sim& sim, bool by_columns, Change change) {
  sim.world.spawn_many(20'000, [](std::size_t) { return Position{{1, 1}}; });
  if (!by_columns) {
    sim.app.system("change").each(
        [=](Entity entity, Position& position) { change(entity.index(), position.at); });
  } else {
    sim.app.system("change").each_chunk([=](Rows rows, Columns<Position> positions) {
      const auto x = positions.field(&Position::at, &Point::x);
      const auto y = positions.field(&Position::at, &Point::y);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        Point point{x[row], y[row]};
        change(rows.entities()[row].index(), point);
        std::tie(x[row], y[row]) = std::pair(point.x, point.y);
      }
    });
  }
  return checked_tick(sim).total;
}

/// Adds what a build with more logging might: readers of every kind, and a system that could spawn.
void add_logging(App& app) {
  World& world = app.world();
  app.system("log_changes", Phase::pre_update).changed<Position>().each([](Commands) {});
  app.system("log_slowly").every_ticks(7).run([](Events<const Hit> hits) { hits.drain(); });
  app.system("log_world", Phase::pre_render).run([](World& whole) {
    static_cast<void>(whole.resource<Score>());
    whole.query().each([](Health&, Name&) {});
  });
  world.on_despawned("log_despawns", [](World&, Entity) {});
  world.on_event<Hit>(
      "log_hits", [](World& whole, const Hit&) { static_cast<void>(whole.resource<Totals>()); });
}

}  // namespace

TEST_CASE("a checksum covers each way in which a system writes, and names the system") {
  for (const auto& [name, way] : ways_in_place) {
    INFO(name);
    check_names_culprit(way);
  }
}

TEST_CASE("a checksum covers each command, and names the system") {
  for (const auto& entry : changes<Commands>) {
    INFO(entry.first);
    check_names_culprit([&](const Tampering& t) {
      t.culprit().run([&entry, t](Commands commands) { entry.second(t, commands); });
    });
  }
}

TEST_CASE("a checksum covers each change by a system with World&, and names the system") {
  auto all = changes_by_world();
  all["a loop"] = [](const Tampering& t, World& world) {
    world.query().each([&](Entity e, Health& health) { health.max = e == t.victim ? t.value : 1; });
  };
  for (const auto& entry : all) {
    INFO(entry.first);
    check_names_culprit([&](const Tampering& t) {
      t.culprit().run([&entry, t](World& world) { entry.second(t, world); });
    });
  }
}

TEST_CASE("a checksum covers each change by an observer, applied or still queued, and names it") {
  const bool at_end_of_tick = GENERATE(false, true);
  for (const auto& entry : changes_by_world()) {
    INFO(entry.first);
    check_names_culprit([&](const Tampering& t) {
      const auto observer = [&entry, t](World& world, const auto&) { entry.second(t, world); };
      if (at_end_of_tick) return static_cast<void>(t.world.on_event<Join>("culprit", observer));
      t.world.on_add<Velocity>("culprit", observer);
      t.app.system("trigger").run([](Commands commands) { commands.spawn(Velocity{}); });
    });
  }
}

TEST_CASE("a write's checksum covers what its observers change, and names the observer") {
  for (const auto& entry : changes_by_world()) {
    INFO(entry.first);
    const auto write = [&](int value) {
      Sim sim;
      const Tampering t = populate(sim, 3, value);
      sim.world.on_add<Velocity>("culprit",
                                 [&](World& world, const auto&) { entry.second(t, world); });
      return host::checksum_of_changes(sim.app, [&] {
        sim.world.spawn(Velocity{});
        sim.world.flush();
      });
    };
    CHECK(write(4).total == write(4).total);
    CHECK(write(4).total != write(5).total);
    CHECK(first_to_differ(write(5), write(4)) == "culprit");
  }
}

TEST_CASE("the checksum of a world covers all that a start-up system or an upgrade step can do") {
  auto all = changes_by_world();
  all["the order of links"] = [](const Tampering& t, World& world) {
    world.unrelate<Likes>(t.either(), t.other);
    world.relate(t.either(), t.other, Likes{});
  };
  for (const auto& entry : all) {
    INFO(entry.first);
    const auto after = [&](int value, bool restored) {
      Sim sim;
      Sim copy;
      entry.second(populate(sim, 4, value), sim.world);
      if (restored) save_and_restore(sim, copy);
      return host::checksum_of_world(restored ? copy.app : sim.app);
    };
    CHECK(after(4, false) == after(4, true));
    CHECK(after(4, false) != after(5, false));
  }
}

TEST_CASE("a checksum covers a resource that is written through a kept reference") {
  const Way way = [](const Tampering& t) {
    t.culprit().run([&totals = t.world.resource<Totals>(), t] { totals.least = t.value; });
  };
  CHECK(tick_with(way, 1, 4, 1).total != tick_with(way, 1, 5, 1).total);
}

TEST_CASE("a checksum covers which of two placeholders was stored") {
  const Way way = [](const Tampering& t) {
    t.culprit().with<Stun>().each([t](Gear& gear, Commands commands) {
      const Entities spawned{commands.spawn(), commands.spawn()};
      gear.owner = spawned[t.value % 2];
    });
  };
  const auto with_logging = [&](const Tampering& t) {
    t.app.system("log").run([](Commands) {});
    way(t);
  };
  CHECK(tick_with(way, 1, 4, 1).total != tick_with(way, 1, 5, 1).total);
  CHECK(tick_with(way, 1, 4, 1).total == tick_with(with_logging, 1, 4, 1).total);
}

TEST_CASE("swapped values, and changes that cancel out, each give another checksum") {
  const bool by_columns = GENERATE(false, true);
  using Pair = std::array<Point, 2>;
  const std::vector<Pair> outcomes{
      {{{2, 3}, {4, 5}}},   {{{4, 3}, {2, 5}}},   {{{3, 2}, {4, 5}}},       {{{4, 5}, {2, 3}}},
      {{{2.5, 3}, {3, 5}}}, {{{3, 3}, {2.5, 5}}}, {{{2.75, 3}, {2.75, 5}}}, {{{-2, 3}, {-4, 5}}},
      {{{-2, -3}, {4, 5}}}, {{{-1, 1}, {-1, 1}}}, {{{-1, -1}, {1, 2}}}};
  std::set<std::uint64_t> checksums;
  // The two rows are neighbours, or at one place in two jobs, or anywhere.
  const std::vector<std::array<std::uint32_t, 2>> places{{6, 7}, {5, 1029}, {313, 19'001}};
  for (const auto& rows : places) {
    for (const Pair& outcome : outcomes) {
      Sim sim(1, {});
      checksums.insert(checksum_of_rows(sim, by_columns, [&](std::uint32_t row, Point& point) {
        if (row == rows[0] || row == rows[1]) point = outcome[row == rows[0] ? 0 : 1];
      }));
    }
  }
  Sim idle(1, {});
  checksums.insert(checksum_of_rows(idle, by_columns, [](std::uint32_t, Point&) {}));
  CHECK(checksums.size() == places.size() * outcomes.size() + 1);
}

TEST_CASE("no two pairs of sign flips among a job's first rows have the same checksum") {
  Sim sim(1, {});
  const Entities e = sim.world.spawn_many(96, [](std::size_t) { return Position{{1, 1}}; });
  Entities flipped;
  sim.app.system("flip").each([&](Entity entity, Position& position) {
    if (entity == flipped[0] || entity == flipped[1]) position.at.x = -position.at.x;
  });
  std::set<std::uint64_t> checksums;
  for (std::size_t a = 0; a < e.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      flipped = {e[a], e[b]};
      checksums.insert(checked_tick(sim).total);
      // A second tick flips them back.
      sim.tick();
    }
  }
  CHECK(checksums.size() == 96 * 95 / 2);
}

TEST_CASE("checksums are the same at any worker count, after a restore, and with more logging") {
  // The larger world is big enough for its systems to be fused.
  const std::size_t units = GENERATE(300, 17'000);
  Sim original(1, {});
  Sim parallel(4, {});
  Sim logging(2, {});
  add_logging(logging.app);
  for (Sim* sim : {&original, &parallel, &logging}) build_busy_game(sim->app, units);
  for (int tick = 0; tick < (units == 300 ? 30 : 4); ++tick) {
    INFO("tick " << tick);
    Sim restored(2, {});
    build_busy_game(restored.app, 0);
    save_and_restore(original, restored);
    const host::Checksum expected = checked_tick(original);
    REQUIRE(checked_tick(parallel).tags() == expected.tags());
    REQUIRE(checked_tick(restored).total == expected.total);
    REQUIRE(checked_tick(logging).total == expected.total);
  }
}

TEST_CASE("despawns that an observer has queued leave the same rows after a restore") {
  Sim original;
  Sim restored;
  const Entities e = original.spawn_numbered(6);
  original.world.on_event<Hit>(
      "cull", [&](World& world, const Hit&) { world.despawn_many(Entities{e[0], e[1], e[5]}); });
  original.world.emit(Hit{});
  original.tick();
  save_and_restore(original, restored);
  CHECK(checked_tick(restored).total == checked_tick(original).total);
  CHECK(restored.world.query().entities() == original.world.query().entities());
}

TEST_CASE("unoptimised loops give the checksum that journals hold") {
  CHECK(checksum_of_reference_game(GENERATE(false, true)) == reference_checksum);
}

}  // namespace orrery::test
