#include "restore.hpp"

#include <orrery/random.hpp>

#include "busy_game.hpp"

namespace orrery::test {

TEST_CASE("a busy game that is restored before every tick stays equal to an uninterrupted one") {
  Sim unbroken;
  build_busy_game(unbroken.app, 700);
  auto broken = std::make_unique<Sim>();
  build_busy_game(broken->app, 700);
  for (std::size_t number = 1; number <= 25; ++number) {
    auto next = std::make_unique<Sim>(1 + number % 3);
    // Defining the types in a different order gives them different ids.
    if (number % 2 == 0) next->world.define<Totals, Name, Hit, Health, Likes>();
    build_busy_game(next->app, 700);
    next->world.define<Gear, Frozen>();
    CHECK(save_and_restore(*broken, *next).empty());
    broken = std::move(next);
    broken->tick();
    unbroken.tick();
    REQUIRE(broken->world.hash() == unbroken.world.hash());
    REQUIRE(broken->world.query().entities() == unbroken.world.query().entities());
  }
  CHECK(broken->world.tick().time == unbroken.world.tick().time);
  CHECK(broken->world.stats().events_cancelled == unbroken.world.stats().events_cancelled);
}

TEST_CASE("a spawn gets the same id with or without a restore before it") {
  Sim before;
  const Entities entities = before.spawn_numbered(4);
  before.world.despawn(entities[2]);
  before.world.despawn(entities[1]);
  Sim after;
  save_and_restore(before, after);
  for (int i = 0; i < 3; ++i) CHECK(after.world.spawn() == before.world.spawn());
  CHECK_FALSE(after.world.alive(entities[1]));
}

TEST_CASE("a restore keeps the order of links at both ends, and drops dead entities' values") {
  Sim before;
  const Entities entities = before.spawn_numbered(40);
  Random random(3);
  for (int i = 0; i < 2000; ++i) {
    const Entity source = entities[random.below(40)];
    const Entity target = entities[random.below(40)];
    i % 3 == 0 ? before.world.unrelate<Likes>(source, target)
               : before.world.relate(source, target, Likes{i});
  }
  before.world.despawn(before.world.spawn(Name{long_text(1)}));
  Sim after;
  after.world.define<Likes>();
  save_and_restore(before, after);
  for (const Entity entity : entities) {
    REQUIRE(after.world.targets<Likes>(entity) == before.world.targets<Likes>(entity));
    REQUIRE(after.world.sources<Likes>(entity) == before.world.sources<Likes>(entity));
  }
  CHECK(after.world.hash() == before.world.hash());
  CHECK(after.world.stats().sparse_components == 0);
}

TEST_CASE("after a restore, each reader sees only the changes and events that it had not seen") {
  static Numbers seen;
  const Plugin game{
      .name = "game", .build = [](App& app) {
        app.system("table").every_ticks(2).changed<Health>().each(
            [](const Health& health) { seen.push_back(health.current); });
        app.system("sparse", Phase::post_update)
            .every_ticks(2)
            .added<Stun>()
            .each([](const Stun& stun) { seen.push_back(stun.ticks); });
        app.system("events", Phase::late_update).every_ticks(2).run([](Events<const Hit> hits) {
          for (const Hit& hit : hits) seen.push_back(hit.damage);
        });
        app.system("block").run([](Events<Hit> hits) {
          for (const auto& hit : hits) {
            if (hit->damage == 13) hit.cancel("unlucky");
          }
        });
        app.system("kept", Phase::pre_render)
            .run([query = app.world().query().changed<Position>()](World&) {
              seen.push_back(-static_cast<int>(Query(query).entities().size()));
            });
      }};
  Sim before;
  before.app.add_plugin(game);
  const Entity old = before.world.spawn(Health{1}, Stun{2}, Position{});
  const Entity other = before.world.spawn(Health{3}, Position{});
  before.world.emit(Hit{4});
  before.tick(2);
  before.world.set(other, Health{5}, Stun{6});
  before.world.emit_many(std::array{Hit{13}, Hit{7}});
  before.tick();
  before.world.emit(Hit{8});
  before.world.set(old, Position{{1, 1}});

  Sim after;
  after.app.add_plugin(game);
  save_and_restore(before, after);
  seen.clear();
  after.tick();
  CHECK(seen == Numbers{5, 6, 7, 8, -1});
}

TEST_CASE("changes queued by observers apply after a restore, with the ids already given out") {
  const auto build = [](Sim& sim) {
    sim.world.define<Name, Position, Likes, Frozen>();
    sim.world.on_add<Stun>("react", [](World& world, const Change<Stun>& stun) {
      const Entity friend_of = world.spawn(Name{long_text(2)}, Health{7});
      world.relate(stun.entity, friend_of, Likes{3});
      world.set_many({&stun.entity, 1}, Patch(world.type<Health>()).set(1, 55));
      world.remove<Frozen>(stun.entity);
    });
  };
  Sim before;
  build(before);
  const Entity entity = before.world.spawn(Stun{}, Health{9}, Frozen{});
  Sim after;
  build(after);
  after.world.define<Health>();
  save_and_restore(before, after);
  CHECK(after.world.size() == 1);
  CHECK(after.world.spawn() == before.world.spawn());
  after.tick();
  before.tick();
  CHECK(after.world.size() == 3);
  CHECK(after.world.get<Health>(entity).current == 9);
  CHECK(after.world.hash() == before.world.hash());
}

TEST_CASE("a receipt that the host holds gets its verdict from the restored world") {
  const auto build = [](Sim& sim) {
    sim.app.system("greet").run([](Events<Join> joins) {
      for (const auto& join : joins) join.reply({{}, "hello " + join->name});
    });
  };
  Sim before;
  build(before);
  static_cast<void>(before.world.emit_tracked(Join{"other"}));
  const Receipt held = before.world.emit_tracked(Join{"Ada"});
  const Bytes image = image_of(before.app, {&held, 1});
  Sim after;
  build(after);
  const auto restored = host::restore_image(after.app, [&] { return host::stream_of(image); });
  after.tick();
  CHECK(restored.receipts.at(0).verdict()->reply->as<Joined>().greeting == "hello Ada");
}

TEST_CASE("start-up runs once in a world's life for each plugin, even one that was unloaded") {
  const auto build = [](App& app) {
    const std::string name = app.setting<std::string>("system", "");
    app.system(name, Phase::startup).run([](World& world) { world.spawn(); });
  };
  Bytes image;
  const auto live = [&](const std::vector<const char*>& plugins) {
    Sim sim;
    for (const char* name : plugins) {
      sim.app.add_plugin({.name = name, .build = build}, {{"system", name}});
    }
    if (!image.empty()) restore(sim.app, image);
    sim.tick();
    image = image_of(sim.app);
    return sim.world.size();
  };
  CHECK(live({"a"}) == 1);
  CHECK(live({"a"}) == 1);
  CHECK(live({"b"}) == 2);
  CHECK(live({"b", "a"}) == 2);

  Sim sim;
  sim.app.add_plugin({.name = "eager", .build = [](App& app) { app.world().spawn(); }});
  CHECK_REFUSED(failed_precondition, "eager build start-up", restore(sim.app, image));
}

TEST_CASE("a restore keeps a disabled system, and names an observer that it cannot bring back") {
  const auto build = [](Sim& sim) {
    sim.app.system("count").run([](Score& score) { ++score.points; });
    sim.app.system("subscribe", Phase::startup).run([](World& world) {
      world.on_spawned("late", [](World&, Entity) {});
    });
  };
  Sim before;
  build(before);
  before.tick();
  before.app.set_enabled("count", false);
  Sim after;
  build(after);
  CHECK_THAT(save_and_restore(before, after).at(0), Contains(R"(observer "late" is gone)"));
  after.tick();
  CHECK(after.world.resource<Score>().points == 11);
}

TEST_CASE("a restore under another tick rate and chunk size keeps the time and the row order") {
  Sim before;
  const Entities entities = before.spawn_numbered(several_chunks);
  before.tick(30);
  App after({.workers = 1, .tick_rate = 10});
  restore(after, image_of(before.app));
  after.tick();
  CHECK(after.world().tick().number == 31);
  CHECK(after.world().tick().time == Approx(0.6));
  CHECK(after.world().query().entities() == entities);
  CHECK(after.world().hash() == before.world.hash());

  Sim small(1, {.max_entities = 10});
  CHECK_REFUSED(limit_exceeded, "max_entities", save_and_restore(before, small));
}

TEST_CASE("a borrowed image has a saved one's bytes, and copies no column") {
  Sim before;
  build_busy_game(before.app, 300);
  before.tick(3);
  const std::size_t rest_bytes = host::borrow_image(before.app, {}).rest.bytes().size();
  before.world.spawn_many(several_chunks, [](std::size_t) { return Velocity{{1, 2}}; });
  const host::BorrowedImage image = host::borrow_image(before.app, {});
  Bytes joined;
  for (const auto piece : image.pieces) joined.insert(joined.end(), piece.begin(), piece.end());
  CHECK(joined == image_of(before.app));
  CHECK(image.rest.bytes().size() < rest_bytes + several_chunks);
}

TEST_CASE("a borrowed image restores into given memory, at any size of chunk") {
  Sim before(1, {.chunk_bytes = 64 << 10});
  const Entities entities = before.spawn_numbered(30'000);
  before.world.despawn(entities[5]);
  const host::BorrowedImage image = host::borrow_image(before.app, {});
  Sim after(2, {.chunk_bytes = GENERATE(std::size_t{16} << 10, std::size_t{1} << 20)});
  after.world.define<Health>();
  // It is for fewer entities than there are, as when the world has grown meanwhile.
  host::WorldMemory memory(10'000, 3 << 20);
  const std::span<const std::byte> given = memory.chunks.bytes();
  host::give_memory(after.app, std::move(memory));
  host::restore_image(after.app, [&] { return host::stream_of(image); });
  CHECK(after.world.hash() == before.world.hash());
  CHECK(after.world.query().entities() == before.world.query().entities());
  CHECK(after.world.get<Health>(entities.back()).current == 29'999);
  CHECK(std::ranges::any_of(given, [](std::byte byte) { return byte != std::byte{}; }));
}

TEST_CASE("a truncated or corrupt image is refused or restored, and never crashes") {
  Sim before;
  build_busy_game(before.app, 12);
  before.tick(9);
  const Bytes image = image_of(before.app);
  for (std::size_t at = 0; at < image.size(); at += 5) {
    App cut({.workers = 1});
    REQUIRE_THROWS_AS(restore(cut, Bytes(image.data(), &image[at])), Error);
    Bytes wrong = image;
    wrong[at] ^= static_cast<std::byte>(1 << at % 8);
    App app({.workers = 1});
    try {
      restore(app, wrong);
      app.tick();
    } catch (const Error& error) {
      REQUIRE(*error.what() != '\0');
    }
  }
}

TEST_CASE("a round of sampled checksums notices any changed value, and each covers only a part") {
  const auto hash = [](const void* bytes, std::size_t size, std::uint64_t seed) -> std::uint64_t {
    const std::string_view text(static_cast<const char*>(bytes), size);
    return Random(seed, std::hash<std::string_view>{}(text)).next();
  };
  const int change = GENERATE(0, 1, 2, 3, 4);
  constexpr std::uint32_t slices = 7;
  Sim plain;
  Sim changed;
  changed.world.define<Likes, Name, Score>();
  for (Sim* sim : {&plain, &changed}) {
    const Entities entities = sim->spawn_numbered(several_chunks);
    const int mark = sim == &changed ? change : 0;
    sim->world.set(entities[2999], Health{mark == 1 ? 1 : 0});
    sim->world.set(entities[1500], Name{mark == 2 ? "a" : "b"});
    sim->world.relate(entities[700], entities[mark == 3 ? 1 : 2], Likes{});
    sim->world.resource<Score>().points += mark == 4 ? 1 : 0;
  }
  int noticed = 0;
  for (std::uint32_t tick = 0; tick < slices; ++tick) {
    plain.tick();
    changed.tick();
    noticed += int{host::digest_sample(plain.app, slices, hash) !=
                   host::digest_sample(changed.app, slices, hash)};
  }
  CHECK(noticed == Numbers{0, 1, 1, 1, slices}.at(change));
}

TEST_CASE("an observer that has unsubscribed stays so after a restore, and its namesake does not") {
  Lines heard;
  const auto build = [&](Sim& sim) {
    sim.world.on_spawned("greet", [&](World&, Entity) { heard.emplace_back("always"); });
    const auto once = std::make_shared<Subscription>();
    *once = sim.world.on_spawned("greet", [&, once](World& world, Entity) {
      heard.emplace_back("once");
      world.unsubscribe(*once);
    });
  };
  std::array<Sim, 3> sims;
  for (Sim& sim : sims) build(sim);
  sims[0].world.spawn();
  save_and_restore(sims[0], sims[1]);
  save_and_restore(sims[1], sims[2]);
  sims[2].world.spawn();
  CHECK(heard == Lines{"always", "once", "always"});
}

TEST_CASE("a system with a change filter gets the same placeholders after a restore") {
  std::array<std::vector<Entity>, 2> placeholders;
  std::array<Sim, 2> sims;
  for (const std::size_t i : {0U, 1U}) {
    sims[i].app.system("hatch").changed<Health>().each(
        [&seen = placeholders[i]](const Health&, Commands commands) {
          seen.push_back(commands.spawn());
        });
  }
  sims[0].world.spawn(Health{});
  const Entity last = sims[0].world.spawn(Health{}, Gear{});
  sims[0].tick();
  placeholders[0].clear();
  save_and_restore(sims[0], sims[1]);
  for (Sim& sim : sims) {
    sim.world.set(last, Health{1, 2});
    sim.tick();
  }
  REQUIRE(placeholders[0].size() == 1);
  CHECK(placeholders[1] == placeholders[0]);
}

}  // namespace orrery::test
