#include "sim.hpp"

namespace orrery::test {
namespace {

Column column_of(const Numbers& numbers) {
  Column column(FieldType::i32, numbers.size());
  std::ranges::copy(numbers, column.as<int>().begin());
  return column;
}

Numbers numbers_in(const Column& column) {
  return {column.as<int>().begin(), column.as<int>().end()};
}

}  // namespace

TEST_CASE_METHOD(Sim, "every field type keeps its value in every kind that may hold it") {
  const std::vector<Scalar> values = {true,
                                      std::int8_t{-8},
                                      std::int16_t{-1600},
                                      -320'000,
                                      INT64_MIN,
                                      std::uint8_t{200},
                                      std::uint16_t{60'000},
                                      UINT32_MAX,
                                      UINT64_MAX,
                                      0.1F,
                                      0.1,
                                      Entity(7, 9),
                                      long_text(1),
                                      Bytes(40, std::byte{0})};
  const Kind kind = GENERATE(Kind::component, Kind::sparse_component);
  Schema schema{"All", kind};
  for (std::size_t i = 0; i < (kind == Kind::component ? 12 : 14); ++i) {
    schema.fields.push_back({"f" + std::to_string(i), zero_of(type_of(values[i]))});
  }
  const Type& type = world.define(schema);
  Value value(type);
  for (std::size_t i = 0; i < schema.fields.size(); ++i) value.set(i, values[i]);

  const Patch patch(value);
  const Entities entities = world.spawn_many(3, {&patch, 1});
  world.set(entities[2], Frozen{});
  for (std::size_t i = 0; i < schema.fields.size(); ++i) {
    CAPTURE(i);
    CHECK(world.get(entities[2], type).get(i) == values[i]);
    CHECK(world.gather(entities, {&type, i}).at(1) == values[i]);
  }
}

TEST_CASE("a value is a copy that may outlive its world") {
  std::optional<Value> value;
  {
    World world;
    value = world.get(world.spawn(Name{long_text(1)}), world.type<Name>());
  }
  Value copy = *value;
  copy.set(0, long_text(2));
  CHECK(value->type().name() == "Name");
  CHECK(value->as<Name>().text == long_text(1));
  CHECK(copy.as<Name>().text == long_text(2));
}

TEST_CASE_METHOD(Sim, "values, columns and patches take only a field's own type") {
  const Type& health = world.type<Health>();
  CHECK_REFUSED(invalid_argument, "current i32 f32", Value(health).set(0, 1.F));
  CHECK_REFUSED(invalid_argument, "Health Stun", Value(health).as<Stun>());
  CHECK_REFUSED(invalid_argument, "max i32 u32", Patch(health).set(1, 1U));
  CHECK_REFUSED(invalid_argument, "max i32 f64", Patch(health).set(1, Column(FieldType::f64, 1)));
  CHECK_REFUSED(invalid_argument, "i32 f32", Column(FieldType::i32, 1).as<float>());
  CHECK_REFUSED(invalid_argument, "Health", Patch(health).set(2, 1));
  CHECK_REFUSED(invalid_argument, "Health", Value(health).get(2));
}

TEST_CASE("a column starts as zeros, and keeps its rows as it grows") {
  Column column(Scalar(7));
  column.resize(3);
  CHECK(numbers_in(column) == Numbers{7, 0, 0});
  CHECK(Column(FieldType::string, 2).at(1) == Scalar(std::string()));
}

TEST_CASE_METHOD(Sim, "in a batch spawn, later patches override earlier ones and the defaults") {
  const Type& health = world.type<Health>();
  const Patch patches[] = {Patch(health).set(0, 5), Patch(world.type<Frozen>()),
                           Patch(health).set(0, column_of({1, 2, 3})),
                           Patch(world.type<Stun>()).set(0, 8).set(0, column_of({4, 5, 6}))};
  const Entities entities = world.spawn_many(3, patches);
  CHECK(numbers_in(world.gather(entities, world.field("Health.current"))) == Numbers{1, 2, 3});
  CHECK(numbers_in(world.gather(entities, world.field("Health.max"))) == Numbers{100, 100, 100});
  CHECK(numbers_in(world.gather(entities, world.field("Stun.ticks"))) == Numbers{4, 5, 6});
  CHECK(world.has<Frozen>(entities[2]));
}

TEST_CASE_METHOD(Sim, "a patch leaves other fields alone, or at their default if it adds") {
  const Entities entities = {world.spawn(Health{1, 50}), world.spawn(Frozen{})};
  world.set_many(entities, Patch(world.type<Health>()).set(0, column_of({7, 8})));
  CHECK(numbers_in(world.gather(entities, world.field("Health.current"))) == Numbers{7, 8});
  CHECK(numbers_in(world.gather(entities, world.field("Health.max"))) == Numbers{50, 100});
  world.remove_many(entities, world.type<Health>());
  CHECK(world.query().with<Health>().count() == 0);
}

TEST_CASE_METHOD(Sim, "a batch with one bad row changes nothing") {
  world.define<Health, Score>();
  const Type& health = world.type<Health>();
  const Entities entities = spawn_numbered(3);
  world.despawn(entities[2]);
  const std::uint64_t before = world.hash();

  const Patch short_column = Patch(health).set(0, column_of({9}));
  const Patch resource(world.type<Score>());
  CHECK_REFUSED(not_found, "", world.set_many(entities, Patch(health).set(0, 9)));
  CHECK_REFUSED(not_found, "", world.remove_many(entities, health));
  CHECK_REFUSED(not_found, "", world.gather(entities, {&health, 0}));
  CHECK_REFUSED(invalid_argument, "current", world.set_many({entities.data(), 2}, short_column));
  CHECK_REFUSED(invalid_argument, "current", world.spawn_many(2, {&short_column, 1}));
  CHECK_REFUSED(invalid_argument, "Score", world.spawn_many(2, {&resource, 1}));
  CHECK(world.hash() == before);
  CHECK(world.spawn().index() == entities[2].index());
}

TEST_CASE_METHOD(Sim, "a call refuses a type of the wrong kind, or of another world") {
  const Entity entity = world.spawn(Health{});
  const Type& health = world.type<Health>();
  CHECK_REFUSED(invalid_argument, "Health", world.relate(entity, entity, Value(health)));
  CHECK_REFUSED(invalid_argument, "Health", world.targets(entity, health));
  CHECK_REFUSED(invalid_argument, "Health", world.emit(Value(health)));
  CHECK_REFUSED(invalid_argument, "Health", world.resource(health));
  CHECK_REFUSED(invalid_argument, "Health", world.set_resource(Patch(health)));
  CHECK_REFUSED(invalid_argument, "Hit", world.get(entity, world.type<Hit>()));
  CHECK_REFUSED(invalid_argument, "Hit", world.select({.all_of = {{&world.type<Hit>()}}}));

  World other;
  CHECK_REFUSED(invalid_argument, "Gear", world.set_many({&entity, 1}, Patch(other.type<Gear>())));
}

TEST_CASE_METHOD(Sim, "a resource starts with its defaults, and is the same by struct or name") {
  CHECK(world.resource<Score>().points == 10);
  world.resource<Score>().leader = Entity(1, 2);
  world.set_resource(Patch(world.type("Score")).set(0, 11));
  CHECK(world.resource<Score>().points == 11);
  CHECK(world.resource(world.type("Score")).get(1) == Scalar(Entity(1, 2)));
}

TEST_CASE_METHOD(Sim, "a relation defined at run time has values and cascades") {
  const Type& owes = world.define({"Owes", Kind::relation, {{"note", std::string()}}, true});
  const Entity debtor = world.spawn();
  const Entity lender = world.spawn();
  Value debt(owes);
  debt.set(0, long_text(1));
  world.relate(debtor, lender, debt);
  CHECK(world.relation(debtor, lender, owes).value().get(0) == Scalar(long_text(1)));
  CHECK_FALSE(world.relation(lender, debtor, owes));
  CHECK(world.targets(debtor, owes) == Entities{lender});
  CHECK(world.sources(lender, owes) == Entities{debtor});
  world.despawn(lender);
  CHECK_FALSE(world.alive(debtor));
}

TEST_CASE_METHOD(Sim, "an entity lists its components and relations in the order of their names") {
  world.define<Stun, Likes, Gear, Health, ChildOf>();
  const Entity entity = world.spawn(Health{}, Stun{});
  world.relate<Likes>(entity, entity);
  world.relate<ChildOf>(world.spawn(), entity);
  CHECK(world.types_of(entity) ==
        std::vector{&world.type<Health>(), &world.type<Likes>(), &world.type<Stun>()});
}

TEST_CASE_METHOD(Sim, "a selector compares a field by each operator") {
  using Op = Comparison::Op;
  const Entities e = spawn_numbered(3);
  world.spawn(Frozen{});
  const auto where = [&](Op op) {
    return world.select({.where = {{world.field("Health.current"), op, 1}}});
  };
  CHECK(where(Op::equal) == Entities{e[1]});
  CHECK(where(Op::not_equal) == Entities{e[0], e[2]});
  CHECK(where(Op::less) == Entities{e[0]});
  CHECK(where(Op::less_equal) == Entities{e[0], e[1]});
  CHECK(where(Op::greater) == Entities{e[2]});
  CHECK(where(Op::greater_equal) == Entities{e[1], e[2]});
  CHECK(world.select({}).size() == 4);
  CHECK_REFUSED(invalid_argument, "current i32",
                world.select({.where = {{world.field("Health.current"), Op::equal, 1.F}}}));
}

TEST_CASE_METHOD(Sim, "select and matches agree on table, sparse and relation terms") {
  const Entities e = spawn_numbered(6);
  for (const Entity entity : e) world.set(entity, Name{"ann"});
  for (const Entity entity : e) world.relate<Likes>(entity, entity == e[1] ? e[1] : e[0]);
  world.set(e[2], Stun{});
  world.set(e[3], Frozen{});
  world.set(e[4], Name{"bob"});
  const Selector selector{
      .all_of = {{&world.type<Health>()}, {&world.type<Likes>(), e[0]}},
      .none_of = {{&world.type<Stun>()}, {&world.type<Frozen>()}},
      .where = {{world.field("Name.text"), Comparison::Op::equal, std::string("ann")}}};
  CHECK(sorted(world.select(selector)) == Entities{e[0], e[5]});
  for (const Entity entity : e) {
    CHECK(world.matches(entity, selector) == (entity == e[0] || entity == e[5]));
  }
  world.despawn(e[5]);
  CHECK_FALSE(world.matches(e[5], {}));
}

TEST_CASE_METHOD(Sim, "a selector that names entities matches no others, and each once") {
  const Entities e = spawn_numbered(5);
  world.set(e[1], Frozen{});
  world.despawn(e[2]);
  const Selector named{.none_of = {{&world.type<Frozen>()}},
                       .entities = Entities{e[3], e[2], e[1], e[0], e[3], Entity{}}};
  CHECK(world.select(named) == Entities{e[0], e[3]});
  CHECK(world.matches(e[3], named));
  CHECK_FALSE(world.matches(e[4], named));
  CHECK(world.select({.entities = Entities{}}).empty());
}

TEST_CASE_METHOD(Sim, "an untyped observer is told of a batch's rows and their values") {
  Entities told;
  Numbers values;
  world.observe("log", {Trigger::On::removed, &world.type<Health>()}, [&](const Notification& n) {
    CHECK(n.cause == Cause::despawned);
    told.insert(told.end(), n.entities.begin(), n.entities.end());
    for (const int value : numbers_in(n.column(0))) values.push_back(value);
  });
  const Entities entities = spawn_numbered(several_chunks);
  world.despawn_many(entities);
  CHECK(sorted(told) == entities);
  CHECK(std::ranges::equal(values, told, {}, {}, &Entity::index));
}

TEST_CASE_METHOD(Sim, "a system built from names reads and writes what it declared") {
  const Type& mana = world.define({"Mana", Kind::component, {{"left", 0}}});
  world.define<Health, Score, Stun>();
  const Entities entities = spawn_numbered(several_chunks);
  world.set_many(entities, Patch(mana));
  world.set(entities[1], Frozen{});
  app.system("fill").reads("Health").reads("Score").writes("Mana").without("Frozen").each_chunk(
      [](Rows rows) {
        const int points = std::get<int>(rows.get("Score.points"));
        const auto health = rows.read<int>("Health.current");
        const auto left = rows.write<int>("Mana.left");
        for (std::size_t i = 0; i < rows.size(); ++i) left[i] = health[i] + points;
      });
  app.system("stun").reads("Mana").writes("Stun").each_chunk([](Rows rows) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows.set("Stun.ticks", i, rows.get("Mana.left", i));
    }
  });
  world.set(entities[2500], Stun{});
  tick();
  CHECK(world.get(entities[2999], mana).get(0) == Scalar(3009));
  CHECK(world.get(entities[1], mana).get(0) == Scalar(0));
  CHECK(world.get<Stun>(entities[2500]).ticks == 2510);
}

TEST_CASE_METHOD(Sim, "a system built from names cannot reach what it did not declare") {
  world.spawn(Health{}, Position{});
  const auto [field, words] = GENERATE(
      table<std::string, std::string>({{"Health.max", "writes"}, {"Position.at.x", "Position"}}));
  app.system("cheat").reads("Health").each_chunk(
      [path = field](Rows rows) { rows.write<int>(path)[0] = 1; });
  tick();
  CHECK_THAT(take_faults().at(0), StartsWith("system cheat") && Contains(words));
  CHECK_REFUSED(invalid_argument, "Helth Health", app.system("typo").reads("Helth"));
}

TEST_CASE_METHOD(Sim, "reading a component's field through Rows requires a row") {
  world.spawn(Health{});
  app.system("vague").reads("Health").each_chunk([](Rows rows) { (void)rows.get("Health.max"); });
  tick();
  CHECK_THAT(take_faults().at(0), Contains("which row"));
}

}  // namespace orrery::test
