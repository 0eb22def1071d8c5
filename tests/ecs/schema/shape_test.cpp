#include "sim.hpp"
#include "survival_game.hpp"

namespace orrery::test {
namespace {

Lines spelled(std::span<const Field> fields) {
  Lines lines;
  for (const Field& field : fields) lines.push_back(field.name + " " + to_string(field.shape));
  return lines;
}

Scalar present(const Scalar& value) { return PackedWriter().presence(true).value(value).finish(); }

const Scalar absent = PackedWriter().presence(false).finish();

}  // namespace

TEST_CASE_METHOD(Sim, "a container or an array is one field of its schema") {
  CHECK(spelled(world.type<Bag>().schema().fields) ==
        Lines{"stacks list<{item, count}>", "prices map<string, i32>",
              "held optional<{item, count}>", "label string", "weight f32"});
  CHECK(spelled(world.type<Hotbar>().schema().fields).back() == "slots array<u16, 64>");
  CHECK(world.field("Bag.stacks").shape().element().members()[0].default_value ==
        Scalar(std::uint8_t{3}));
}

TEST_CASE_METHOD(Sim, "an array is spelled out while its type has at most 1,024 fields") {
  const auto with_array = [&](const std::string& name, std::size_t length) {
    return world
        .define(
            {name, Kind::resource, {Field::of("a", Shape::array(FieldType::u8, length)), {"b", 1}}})
        .fields();
  };
  CHECK(with_array("Fits", 1023)[1022].name == "a.1022");
  CHECK(spelled(with_array("Over", 1024)) == Lines{"a array<u8, 1024>", "b i32"});
}

TEST_CASE_METHOD(Sim, "a resource holds a 512 by 512 array, whose tiles have paths") {
  world.resource<Terrain>().tiles[511][7] = 9;
  const Type& terrain = world.type<Terrain>();
  CHECK(world.resource(terrain).get("tiles.511.7") == Scalar(std::uint16_t{9}));
  world.set_resource(Patch(terrain)
                         .set(terrain.field("tiles.3.4"), std::uint16_t{5})
                         .set(terrain.field("seen.0"), true));
  CHECK(world.resource<Terrain>().tiles[3][4] == 5);
  CHECK(world.resource<Terrain>().tiles[511][7] == 9);
  CHECK(world.resource<Terrain>().seen == std::vector{true});
  CHECK_REFUSED(invalid_argument, "Terrain.tiles.3 512", terrain.field("tiles.3.512"));
}

TEST_CASE_METHOD(Sim, "a path reads a part, or an empty optional where the value lacks it") {
  const Value bag = world.get(world.spawn(bag_of(7)), world.type<Bag>());
  CHECK(bag.get("stacks.1.count") == present(std::uint32_t{20}));
  CHECK(bag.get("stacks.2.count") == absent);
  CHECK(bag.get("prices.axe") == absent);
  CHECK(bag.get("held.item") == absent);
  CHECK(bag.get("prices.") == absent);
  CHECK_FALSE(world.field("Bag.prices.") == world.field("Bag.prices"));
  CHECK_REFUSED(invalid_argument, "Bag.stacks.1 cuont count", bag.get("stacks.1.cuont"));
  CHECK_REFUSED(invalid_argument, "Bag.stacks index 01", bag.get("stacks.01"));
  CHECK_REFUSED(invalid_argument, "Bag.prices.axe i32", bag.get("prices.axe.x"));
}

TEST_CASE_METHOD(Sim, "a path sets, makes and removes parts") {
  Value bag(world.type<Bag>());
  bag.set("stacks.0.count", std::uint32_t{5});
  bag.set("stacks.1.item", std::uint8_t{9});
  bag.set("prices.b", 2);
  bag.set(R"(prices.a\.b)", 1);
  bag.set("prices.c", 3);
  bag.set("held.count", std::uint32_t{4});
  CHECK(bag.as<Bag>() == Bag{{{3, 5}, {9, 1}}, {{"a.b", 1}, {"b", 2}, {"c", 3}}, Stack{3, 4}});
  bag.set("stacks.0", absent);
  bag.set("prices.b", absent);
  bag.set("prices.none", absent);
  bag.set("held", absent);
  CHECK(bag.as<Bag>() == Bag{{{9, 1}}, {{"a.b", 1}, {"c", 3}}});
  CHECK_REFUSED(invalid_argument, "Bag.stacks.0.item null", bag.set("stacks.0.item", absent));
  CHECK_REFUSED(invalid_argument, "Bag.stacks.0.item u8 f32", bag.set("stacks.0.item", 1.0F));
}

TEST_CASE_METHOD(Sim, "a path that does not fit one entity changes none") {
  const Entities owners{world.spawn(bag_of(1)), world.spawn(Bag{})};
  Patch patch(world.type<Bag>());
  patch.set(world.field("Bag.stacks.1.count"), std::uint32_t{8});
  const std::uint64_t before = world.hash();
  CHECK_REFUSED(invalid_argument, "Bag.stacks 0 elements", world.set_many(owners, patch));
  CHECK(world.hash() == before);
  world.set_many({}, patch);
  world.set_many({owners.data(), 1}, patch);
  CHECK(world.get<Bag>(owners[0]).stacks == std::vector<Stack>{{1, 1}, {2, 8}});
}

TEST_CASE_METHOD(Sim, "a comparison by path matches only entities that have the part") {
  const Entities owners{world.spawn(bag_of(1)), world.spawn(bag_of(9)), world.spawn(Bag{})};
  const auto where = [&](Comparison::Op op, const Scalar& value) {
    return world.select({.where = {{world.field("Bag.stacks.0.count"), op, value}}});
  };
  CHECK(where(Comparison::Op::less, std::uint32_t{5}) == Entities{owners[0]});
  CHECK(where(Comparison::Op::not_equal, std::uint32_t{1}) == Entities{owners[1]});
  CHECK(where(Comparison::Op::equal, absent) == Entities{owners[2]});
  CHECK_REFUSED(invalid_argument, "equal", where(Comparison::Op::less, absent));
}

TEST_CASE_METHOD(Sim, "packed bytes that are no value of the field are refused") {
  Value bag(world.type<Bag>());
  const auto prices = [](const std::string& first, const std::string& second) {
    return PackedWriter().count(2).value(first).value(1).value(second).value(2).finish();
  };
  bag.set("prices", prices("a", "b"));
  CHECK_REFUSED(invalid_argument, "Bag.prices", bag.set("prices", prices("b", "a")));
  CHECK_REFUSED(invalid_argument, "Bag.prices", bag.set("prices", prices("a", "a")));
  CHECK_REFUSED(invalid_argument, "Bag.stacks",
                bag.set("stacks", PackedWriter().count(~0U).finish()));
  CHECK(bag.as<Bag>().prices.size() == 2);
}

TEST_CASE("a shape that cannot be stored is refused as it is made") {
  const Shape number = FieldType::u8;
  CHECK_REFUSED(invalid_argument, "key f32", Shape::map(FieldType::f32, number));
  CHECK_REFUSED(invalid_argument, "optional", Shape::optional(Shape::optional(number)));
  CHECK_REFUSED(limit_exceeded, "256 MiB", Shape::array(Shape::array(number, 1 << 20), 1 << 20));
  const Shape named = Shape::structure({{"name", std::string(1000, 'x')}});
  CHECK(Shape::array(named, 10).default_bytes() == 10040);
  CHECK_REFUSED(limit_exceeded, "256 MiB", Shape::array(named, 1 << 20));
  Shape deep = number;
  for (std::size_t depth = 0; depth < max_nesting; ++depth) deep = Shape::list(deep);
  CHECK_REFUSED(limit_exceeded, "16 deep", Shape::list(deep));
}

}  // namespace orrery::test
