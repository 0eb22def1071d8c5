#include "sim.hpp"

namespace orrery::test {
namespace {

Lines describe_fields(std::span<const Field> fields) {
  Lines lines;
  for (const Field& field : fields) {
    lines.push_back(field.name + " " + std::string(to_string(field.type())));
  }
  return lines;
}

Schema schema_of_doubles(const std::string& name, int count) {
  Schema schema{name};
  for (int i = 0; i < count; ++i) schema.fields.push_back({"f" + std::to_string(i), 1.0 * i});
  return schema;
}

namespace rival {
struct Health {
  float current = 0;
};
ORRERY_COMPONENT(Health, current);
}  // namespace rival

}  // namespace

TEST_CASE_METHOD(Sim, "a struct's schema has a field for each leaf, with its default") {
  const Type& gear = world.type<Gear>();
  CHECK(gear.name() == "Gear");
  CHECK(describe_fields(gear.fields()) == Lines{"worn bool", "weight f64", "side u8", "slots.0 i16",
                                                "slots.1 i16", "owner entity", "grips.0.x f32",
                                                "grips.0.y f32", "grips.1.x f32", "grips.1.y f32"});
  CHECK(gear.fields()[1].default_value == Scalar(2.5));
  CHECK(gear.fields()[2].default_value == Scalar(std::uint8_t{1}));
  CHECK(world.field("Gear.slots.1").field().default_value == Scalar(std::int16_t{8}));
  CHECK(world.type<Frozen>().fields().empty());
}

TEST_CASE_METHOD(Sim, "each macro gives its kind") {
  CHECK(world.type<Health>().kind() == Kind::component);
  CHECK(world.type<Name>().kind() == Kind::sparse_component);
  CHECK(world.type<Likes>().kind() == Kind::relation);
  CHECK_FALSE(world.type<Likes>().schema().cascade);
  CHECK(world.type<ChildOf>().kind() == Kind::relation);
  CHECK(world.type<ChildOf>().schema().cascade);
  CHECK(world.type<Score>().kind() == Kind::resource);
  CHECK(world.type<Hit>().kind() == Kind::event);
  CHECK(world.type<Hit>().reply() == nullptr);
  CHECK(world.type<Join>().kind() == Kind::input);
  REQUIRE(world.type<Join>().reply() != nullptr);
  CHECK(describe_fields(world.type<Join>().reply()->fields()) ==
        Lines{"commander entity", "greeting string"});
}

TEST_CASE_METHOD(Sim, "a type keeps its address and id as others are defined") {
  const Type* const health = &world.type<Health>();
  for (int i = 0; i < 200; ++i) world.define({"Tag" + std::to_string(i)});
  CHECK(&world.type<Health>() == health);
  CHECK(world.find_type("Health") == health);
  CHECK(world.types()[health->id()] == health);
  CHECK(world.types().size() == 201);
}

TEST_CASE("worlds that register their types in different orders do not confuse them") {
  World first;
  World second;
  first.define<Health, Position>();
  second.define<Position, Health>();
  const Entity a = first.spawn(Health{1}, Position{{2}});
  const Entity b = second.spawn(Health{3}, Position{{4}});
  CHECK(first.get<Health>(a).current == 1);
  CHECK(second.get<Health>(b).current == 3);
  CHECK(first.get<Position>(a).at.x == 2);
  CHECK(second.get<Position>(b).at.x == 4);
}

TEST_CASE_METHOD(Sim, "repeating a definition does nothing, and a different one is refused") {
  const Schema mana{"Mana", Kind::component, {{"left", 5}}};
  const Type& type = world.define(mana);
  CHECK(&world.define(mana) == &type);
  CHECK_REFUSED(already_exists, "Mana", world.define({"Mana", Kind::component, {{"left", 5.F}}}));
  CHECK_REFUSED(already_exists, "Mana", world.define({"Mana", Kind::component, {{"left", 6}}}));
  CHECK_REFUSED(already_exists, "Mana", world.define({"Mana", Kind::resource, {{"left", 5}}}));
  CHECK(world.types().size() == 1);
}

TEST_CASE_METHOD(Sim, "two structs of one name and different fields are refused") {
  world.define<Health>();
  CHECK_REFUSED(already_exists, "Health", world.spawn(rival::Health{}));
  CHECK(world.size() == 0);
}

TEST_CASE_METHOD(Sim, "a struct reaches a type that was defined at run time with its schema") {
  World other;
  const Type& gear = world.define(other.type<Gear>().schema());
  const Type& name = world.define(other.type<Name>().schema());
  const Patch patches[] = {Patch(gear).set(gear.field_index("grips.1.y"), 4.F),
                           Patch(name).set(0, long_text(1))};
  const Entity entity = world.spawn_many(1, patches)[0];
  CHECK(&world.type<Gear>() == &gear);
  CHECK(world.get<Gear>(entity).grips[1].y == 4);
  CHECK(world.get<Name>(entity).text == long_text(1));
}

TEST_CASE_METHOD(Sim, "a malformed schema is refused, and the error gives the name at fault") {
  const auto with_fields = [](std::vector<Field> fields) {
    return Schema{"Bad", Kind::component, std::move(fields)};
  };
  CHECK_REFUSED(invalid_argument, "name", world.define({""}));
  CHECK_REFUSED(invalid_argument, "9lives", world.define({"9lives"}));
  CHECK_REFUSED(invalid_argument, "a.b", world.define({"a.b"}));
  CHECK_REFUSED(invalid_argument, "128", world.define({std::string(129, 'a')}));
  CHECK_REFUSED(invalid_argument, "twice", world.define(with_fields({{"twice", 1}, {"twice", 1}})));
  CHECK_REFUSED(invalid_argument, "a..b", world.define(with_fields({{"a..b", 1}})));
  CHECK_REFUSED(invalid_argument, "leaf", world.define(with_fields({{"leaf", 1}, {"leaf.x", 1}})));
  CHECK_REFUSED(limit_exceeded, "16",
                world.define(with_fields({{"a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a", 1}})));
  CHECK_REFUSED(invalid_argument, "cascade", world.define({.name = "Bad", .cascade = true}));
  CHECK_REFUSED(invalid_argument, "reply",
                world.define({.name = "Bad", .reply_fields = {{"a", 1}}}));
  CHECK(world.types().empty());

  world.define({std::string(128, 'a'), Kind::component, {{"a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a", 1}}});
  CHECK(world.types().size() == 1);
}

TEST_CASE_METHOD(Sim, "an unknown name is refused with a near match") {
  world.define<Health, Body>();
  CHECK(world.find_type("Helth") == nullptr);
  CHECK_FALSE(world.type<Health>().find_field_index("curent"));
  CHECK_REFUSED(invalid_argument, "Helth Health", world.type("Helth"));
  CHECK_REFUSED(invalid_argument, "curent current", world.field("Health.curent"));
  CHECK_REFUSED(invalid_argument, "Health", world.field("Health"));
  CHECK_REFUSED(invalid_argument, "Bodi Body", world.bundle("Bodi"));
}

TEST_CASE_METHOD(Sim, "a name in an error stays one short line") {
  CHECK_THROWS_WITH(world.type("a\nb" + std::string(100'000, 'c')),
                    Catch::Matchers::Predicate<std::string>([](const std::string& message) {
                      return message.size() < 300 && message.find('\n') == std::string::npos;
                    }));
}

TEST_CASE("one type or field more than the limit is an error that names the limit") {
  World world({.max_types = 3, .max_fields = 20});
  CHECK_REFUSED(limit_exceeded, "20", world.define(schema_of_doubles("Wide", 21)));
  world.define(schema_of_doubles("Wide", 20));
  world.define<Health, Position>();
  CHECK_REFUSED(limit_exceeded, "3", world.define({"Fourth"}));
  CHECK_REFUSED(limit_exceeded, "3", world.spawn(Health{}, Frozen{}));
  CHECK(world.size() == 0);
}

TEST_CASE_METHOD(Sim, "a row that is wider than the chunk size works") {
  std::vector<Patch> patches;
  for (const char* name : {"A", "B", "C"}) {
    patches.emplace_back(world.define(schema_of_doubles(name, 1000)));
  }
  const Entities entities = world.spawn_many(40, patches);
  world.set_many({&entities[39], 1}, Patch(world.type("C")).set(999, -1.0));
  world.despawn(entities[0]);
  world.set(entities[39], Health{});
  CHECK(world.get(entities[39], world.type("C")).get(999) == Scalar(-1.0));
  CHECK(world.get(entities[38], world.type("C")).get(999) == Scalar(999.0));
  CHECK(world.query().with("A").count() == 39);
}

TEST_CASE("options out of range are refused") {
  CHECK_REFUSED(invalid_argument, "chunk", World({.chunk_bytes = 8 << 10}));
  CHECK_REFUSED(invalid_argument, "chunk", World({.chunk_bytes = 20'000}));
  CHECK_REFUSED(invalid_argument, "chunk", World({.chunk_bytes = 128 << 20}));
  CHECK_REFUSED(invalid_argument, "entities", World({.max_entities = (1ULL << 31) + 1}));
  CHECK_REFUSED(invalid_argument, "workers", App({.workers = 1025}));
  CHECK_REFUSED(invalid_argument, "rate", App({.tick_rate = 0}));
  CHECK_REFUSED(invalid_argument, "rate",
                App({.tick_rate = std::numeric_limits<double>::quiet_NaN()}));
}

}  // namespace orrery::test
