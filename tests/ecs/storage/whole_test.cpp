// Table components that are stored whole, in one column of structs.
#include "../image/restore.hpp"
#include "schema/digest.hpp"
#include "survival_game.hpp"

namespace orrery::test {
namespace {

namespace whole {
struct SplitHotbar {
  bool open = false;
  float wear = 0;
  std::array<std::uint16_t, 10> slots{};
};
ORRERY_COMPONENT(SplitHotbar, open, wear, slots);
}  // namespace whole

/// Returns the world's hash, and the size of each run of rows that a system gets.
template <class T>
std::pair<std::uint64_t, Numbers> hash_and_runs(Sim& sim) {
  sim.world.spawn_many(several_chunks, [](std::size_t k) {
    return T{k % 2 == 0, 0.5F, {1, static_cast<std::uint16_t>(k)}};
  });
  Numbers runs;
  sim.app.system("wear").each_chunk([&](Columns<T> hotbars) {
    runs.push_back(static_cast<int>(hotbars.size()));
    const auto second = hotbars.template field<std::uint16_t>("slots.1");
    for (std::size_t i = 0; i < hotbars.size(); ++i) hotbars.field(&T::wear)[i] += second[i];
  });
  sim.tick();
  return {sim.world.hash(), runs};
}

Entities take_changes(Query<>& query) {
  Entities changed;
  for (const Entity entity : query) changed.push_back(entity);
  return changed;
}

std::uint64_t checksum_of_tick(Sim& sim) {
  return host::checksum_of_changes(sim.app, [&] { sim.tick(); }).total;
}

}  // namespace

TEST_CASE_METHOD(Sim, "components that own memory keep their values as rows move") {
  const Entities owners =
      world.spawn_many(several_chunks, [](std::size_t k) { return bag_of(static_cast<int>(k)); });
  for (std::size_t k = 0; k < owners.size(); k += 3) world.set(owners[k], Frozen{});
  for (std::size_t k = 0; k < owners.size(); k += 5) world.despawn(owners[k]);
  world.remove_many(world.select({{{&world.type<Frozen>()}}}), world.type<Frozen>());
  std::size_t right = 0;
  for (std::size_t k = 0; k < owners.size(); ++k) {
    const Bag* const bag = world.peek<Bag>(owners[k]);
    right += k % 5 == 0 ? bag == nullptr : *bag == bag_of(static_cast<int>(k));
  }
  CHECK(right == owners.size());
}

TEST_CASE_METHOD(Sim, "systems, look-ups and observers read a whole component where it lies") {
  std::vector<const Bag*> seen;
  world.on_add<Bag>("added", [&](World&, const Change<Bag>& bag) { seen.push_back(&bag.value); });
  const Entity owner = world.spawn(bag_of(1));
  app.system("read").each([&](Entity entity, const Bag& bag, Lookup<const Bag> bags) {
    seen.insert(seen.end(), {&bag, bags.peek(entity)});
  });
  tick();
  CHECK(seen == std::vector(3, world.peek<Bag>(owner)));
}

TEST_CASE_METHOD(Sim, "a value from peek can be written, though the write moves its row") {
  const Entity first = world.spawn(bag_of(1));
  for (int k = 0; k < 200; ++k) {
    REQUIRE(world.get<Bag>(world.spawn(*world.peek<Bag>(first))) == bag_of(1));
  }
  const Entity mount = world.spawn(Mount{{7, 7}});
  world.spawn(Mount{{9, 9}});
  world.set(mount, world.peek<Mount>(mount)->rider);
  CHECK(world.get<Health>(mount).current == 7);
}

TEST_CASE_METHOD(Sim, "only the rows whose containers or bits differ count as changed") {
  const Entities owners{world.spawn(bag_of(0), Hotbar{}), world.spawn(bag_of(1), Hotbar{}),
                        world.spawn(bag_of(2), Hotbar{})};
  Query<> bags = world.query().changed<Bag>();
  Query<> hotbars = world.query().changed<Hotbar>();
  CHECK(take_changes(bags) == take_changes(hotbars));
  app.system("write").each([&](Entity entity, Bag& bag, Hotbar* hotbar) {
    bag.stacks = std::vector(bag.stacks);
    if (entity == owners[1]) ++bag.prices.begin()->second;
    if (entity == owners[2]) hotbar->slots[63] = 1;
  });
  tick();
  CHECK(take_changes(bags) == Entities{owners[1]});
  CHECK(take_changes(hotbars) == Entities{owners[2]});
}

TEST_CASE_METHOD(Sim,
                 "a throw undoes a row's array, and what it did to a list counts as a change") {
  const Entities owners{world.spawn(Bag{}, Hotbar{}), world.spawn(Bag{}, Hotbar{})};
  std::optional<Query<>> bags;
  if (GENERATE(false, true)) take_changes(bags.emplace(world.query().changed<Bag>()));
  app.system("fail").each([&](Entity entity, Bag& bag, Hotbar& hotbar) {
    hotbar.slots[5] = 1;
    bag.stacks.emplace_back();
    if (entity == owners[0]) throw std::runtime_error("no");
  });
  tick();
  CHECK(take_faults().size() == 1);
  CHECK(world.get<Hotbar>(owners[0]).slots[5] == 0);
  CHECK(world.get<Hotbar>(owners[1]).slots[5] == 1);
  if (bags) CHECK(take_changes(*bags) == owners);
}

TEST_CASE("neither the hash, the jobs, the spans nor an image shows a component's layout") {
  static_assert(detail::StoredByField<SplitHotbar> && detail::StoredWhole<whole::SplitHotbar>);
  Sim by_field;
  Sim stored_whole;
  for (Sim* sim : {&by_field, &stored_whole}) {
    host::set_secret(sim->app, {});
    sim->app.set_wall_time(0);
  }
  CHECK(hash_and_runs<SplitHotbar>(by_field) == hash_and_runs<whole::SplitHotbar>(stored_whole));
  CHECK(image_of(by_field.app) == image_of(stored_whole.app));
}

TEST_CASE_METHOD(Sim, "each_chunk gives whole components as a span, or by name") {
  const Entity owner = world.spawn(bag_of(1), Hotbar{});
  app.system("rows").each_chunk([](Columns<Bag> bags) { bags.rows()[0].stacks.pop_back(); });
  app.system("names").after("rows").writes("Bag").writes("Hotbar").each_chunk([](Rows rows) {
    rows.set("Bag.stacks.1.count", 0, std::uint32_t{6});
    rows.write<float>("Hotbar.wear")[0] = 2;
    rows.set("Hotbar.wear", 0, std::get<float>(rows.get("Hotbar.wear", 0)) + 1);
  });
  tick();
  CHECK(world.get<Bag>(owner).stacks == std::vector<Stack>{{1, 1}, {3, 6}});
  CHECK(world.get<Hotbar>(owner).wear == 3);
}

TEST_CASE_METHOD(Sim, "a placeholder inside a container becomes the new entity") {
  world.despawn_many(spawn_numbered(5));
  const Entity leader = world.spawn(Party{});
  app.system("recruit").each([](Party& party, Commands commands) {
    const Entity first = commands.spawn(Health{1});
    const Entity second = commands.spawn(Health{2});
    party = {{first, second}, {{first, second}, {second, std::nullopt}}};
    commands.set(first, party);
  });
  tick();
  const Party party = world.get<Party>(leader);
  CHECK(world.get<Health>(party.members.at(0)).current == 1);
  CHECK(party.guards == decltype(party.guards){{party.members[0], party.members[1]},
                                               {party.members[1], std::nullopt}});
  CHECK(world.get<Party>(party.members[0]).guards == party.guards);
}

TEST_CASE("a world with containers comes back from its image, with or without its structs") {
  Sim before;
  const Entity owner = before.world.spawn(bag_of(4), Hotbar{.slots = {1, 2}});
  before.world.resource<Terrain>().tiles[2][3] = 4;
  Sim untyped;
  save_and_restore(before, untyped);
  CHECK(untyped.world.hash() == before.world.hash());
  Sim after;
  after.world.define<Bag, Hotbar, Terrain>();
  CHECK(save_and_restore(untyped, after).empty());
  CHECK(after.world.get<Bag>(owner) == bag_of(4));
  CHECK(after.world.hash() == before.world.hash());
}

TEST_CASE("a checksum sees a change deep in a container") {
  const int way = GENERATE(0, 1, 2, 3);
  const auto checksum_with = [&](int value) {
    Sim sim;
    sim.world.spawn(bag_of(1), Hotbar{});
    const auto narrow = static_cast<std::uint16_t>(value);
    SystemBuilder system = sim.app.system("write");
    if (way == 0) system.each([=](Bag& bag) { bag.prices.begin()->second = value; });
    if (way == 1) system.each([=](Hotbar& hotbar) { hotbar.slots[40] = narrow; });
    if (way == 2) system.each_chunk([=](Columns<Bag> bags) { bags.rows()[0].held = {1, narrow}; });
    if (way == 3) system.run([=](Terrain& terrain) { terrain.tiles[500][1] = narrow; });
    return checksum_of_tick(sim);
  };
  CHECK(checksum_with(5) == checksum_with(5));
  CHECK(checksum_with(5) != checksum_with(6));
}

TEST_CASE("a system that only reads a large resource has no part in the checksum") {
  const auto checksum_with = [](bool reader) {
    Sim sim;
    sim.world.resource<Terrain>().tiles[1][1] = 1;
    if (reader)
      sim.app.system("log").run(
          [](World& world) { CHECK(world.resource<Terrain>().seen.empty()); });
    return checksum_of_tick(sim);
  };
  CHECK(checksum_with(true) == checksum_with(false));
}

TEST_CASE_METHOD(Sim, "a loop's reference is to a copy only while format 1 replays") {
  const bool format_1 = GENERATE(false, true);
  host::run_as(app, format_1 ? host::Format::v1 : host::Format::current);
  const Entity owner = world.spawn(Hotbar{});
  world.query().each([&](Hotbar& hotbar) {
    hotbar.slots[0] = 1;
    CHECK(world.get<Hotbar>(owner).slots[0] == (format_1 ? 0 : 1));
    world.modify<Hotbar>(owner, [](Hotbar& other) { other.wear = 2; });
    CHECK(hotbar.wear == (format_1 ? 0 : 2));
  });
  CHECK(world.get<Hotbar>(owner).slots[0] == 1);
  CHECK(world.get<Hotbar>(owner).wear == 2);
}

TEST_CASE("format 1 samples a large array as it did the fields that spelled it out") {
  const Kind kind = GENERATE(Kind::component, Kind::sparse_component);
  const auto sample_of = [&](std::vector<Field> fields) {
    Sim sim(1, {.max_fields = 2000});
    const Type& type = sim.world.define({"Map", kind, std::move(fields)});
    const Patch patch = Patch(type).set(type.field("tiles.1400"), std::uint16_t{5});
    sim.world.spawn_many(400, {&patch, 1});
    return host::digest_sample(
        sim.app, 1, [](const void* bytes, std::size_t size, std::uint64_t seed) {
          return detail::digest(seed, {static_cast<const std::byte*>(bytes), size});
        });
  };
  std::vector<Field> spelled_out(1500, {"", std::uint16_t{}});
  for (std::size_t i = 0; i < spelled_out.size(); ++i)
    spelled_out[i].name = "tiles." + std::to_string(i);
  CHECK(sample_of(spelled_out) ==
        sample_of({Field::of("tiles", Shape::array(FieldType::u16, 1500))}));
}

TEST_CASE("an upgrade step reads the old world with a struct that overrules its layout") {
  static Entity owner;
  Sim before;
  before.app.add_plugin({.name = "game", .build = [](App&) {}, .version = "1"});
  owner = before.world.spawn(SplitHotbar{.wear = 3});
  before.tick();
  Sim after;
  const auto build = [](App& app) {
    app.define<SplitHotbar>();
    app.on_upgrade([](World& world, const Upgrade& upgrade) {
      world.set(owner, SplitHotbar{.wear = upgrade.old_world().get<SplitHotbar>(owner).wear + 1});
    });
  };
  after.app.add_plugin({.name = "game", .build = build, .version = "2"});
  save_and_restore(before, after);
  CHECK(after.world.get<SplitHotbar>(owner).wear == 4);
}

TEST_CASE("a write through a kept reference to a large resource shows within 64 ticks") {
  const auto checksums_with = [](std::uint16_t value) {
    Sim sim;
    Terrain& kept = sim.world.resource<Terrain>();
    sim.app.system("write").run([&] { kept.tiles[1][1] = value; });
    std::vector<std::uint64_t> checksums(64);
    for (std::uint64_t& checksum : checksums) checksum = checksum_of_tick(sim);
    return checksums;
  };
  CHECK(checksums_with(1) != checksums_with(2));
}

}  // namespace orrery::test
