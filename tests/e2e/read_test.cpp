#include <algorithm>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

constexpr const char* every_field_type =
    R"({schema: {name: 'All', kind: 'KIND_SPARSE_COMPONENT', fields: [
  {name: 'b', type: 'FIELD_TYPE_BOOL'}, {name: 'e', type: 'FIELD_TYPE_ENTITY'},
  {name: 'i8', type: 'FIELD_TYPE_I8'}, {name: 'i16', type: 'FIELD_TYPE_I16'},
  {name: 'i32', type: 'FIELD_TYPE_I32'}, {name: 'i64', type: 'FIELD_TYPE_I64'},
  {name: 'u8', type: 'FIELD_TYPE_U8'}, {name: 'u16', type: 'FIELD_TYPE_U16'},
  {name: 'u32', type: 'FIELD_TYPE_U32'}, {name: 'u64', type: 'FIELD_TYPE_U64'},
  {name: 'f32', type: 'FIELD_TYPE_F32'}, {name: 'f64', type: 'FIELD_TYPE_F64'},
  {name: 's', type: 'FIELD_TYPE_STRING'}, {name: 'raw', type: 'FIELD_TYPE_BYTES'}]}})";

}  // namespace

TEST_CASE("the extremes of every field type travel as a Struct and as columns") {
  const Sandbox world;
  world.call<DefineTypeRequest>(every_field_type);
  const std::string value = R"({b: true, e: '18446744073709551615', i8: -128, i16: -32768,
    i32: -2147483648, i64: '-9223372036854775808', u8: 255, u16: 65535, u32: 4294967295,
    u64: '18446744073709551615', f32: -0.5, f64: 1e300, s: 'é\u0000"\n', raw: 'AP8='})";
  const std::string columns = R"([
    {field: 'All.b', bools: [true]}, {field: 'All.e', entities: ['18446744073709551615']},
    {field: 'All.i8', ints: [-128]}, {field: 'All.i16', ints: [-32768]},
    {field: 'All.i32', ints: [-2147483648]}, {field: 'All.i64', ints: ['-9223372036854775808']},
    {field: 'All.u8', uints: [255]}, {field: 'All.u16', uints: [65535]},
    {field: 'All.u32', uints: [4294967295]}, {field: 'All.u64', uints: ['18446744073709551615']},
    {field: 'All.f32', floats: [-0.5]}, {field: 'All.f64', doubles: [1e300]},
    {field: 'All.s', strings: ['é\u0000"\n']}, {field: 'All.raw', blobs: ['AP8=']}])";

  const std::uint64_t entity = GENERATE(true, false) ? world.spawn("{components: {All: $0}}", value)
                                                     : world.spawn("{columns: $0}", columns);
  CHECK_THAT(world.component(entity, "All"), Is(value));
  CHECK_THAT(world.call<QueryRequest>("{fields: ['All']}")->next().value().tables().at(0),
             Is("{entities: [$0], components: ['All'], columns: $1}", entity, columns));
}

TEST_CASE("a number that may have been rounded is refused wherever an integer goes") {
  const Sandbox world;
  world.call<DefineTypeRequest>(every_field_type);
  const std::uint64_t entity = world.spawn("{components: {All: {u64: '9007199254740993'}}}");
  const auto inexact = Catch::Matchers::Matches("INVALID_ARGUMENT.*inexact.*decimal string");
  const std::string is_rounded = "{field: 'All.u64', value: 9007199254740993.0}";
  CHECK_THAT(world.failure_status<SpawnRequest>("{components: {All: {u64: 9007199254740993.0}}}"),
             inexact);
  CHECK_THAT(world.failure_status<SpawnRequest>("{components: {All: {i64: -9007199254740993.0}}}"),
             inexact);
  CHECK_THAT(world.failure_status<QueryRequest>("{selector: {where: [$0]}}", is_rounded), inexact);
  CHECK_THAT(world.failure_status<DespawnRequest>("{selector: {where: [$0]}}", is_rounded),
             inexact);
  CHECK_THAT(
      world.failure_status<UpdateRequest>("{entities: [$0], expect: [$1]}", entity, is_rounded),
      inexact);
  CHECK_THAT(world.failure_status<DefineTypeRequest>(
                 "{schema: {name: 'Big', fields: [{name: 'n', type: 'FIELD_TYPE_U64',"
                 " defaultValue: 9007199254740993.0}]}}"),
             inexact);

  SpawnRequest copy;
  (*copy.mutable_components())["All"] = world.component(entity, "All");
  world.client.call(copy);
  CHECK(world.select("{where: [{field: 'All.u64', value: '9007199254740993'}]}").size() == 2);
}

TEST_CASE("a 64-bit integer may be a number only while a double holds it exactly") {
  const Sandbox world;
  world.call<DefineTypeRequest>(every_field_type);
  const std::uint64_t entity = world.spawn("{components: {All: {i64: 9007199254740991}}}");
  CHECK_THAT(world.component(entity, "All").fields().at("i64"), Is("'9007199254740991'"));
  CHECK_THAT(world.failure_status<SpawnRequest>("{components: {All: {i64: 9007199254740994}}}"),
             StartsWith("INVALID_ARGUMENT") && Contains("i64"));
  CHECK_THAT(
      world.failure_status<SpawnRequest>("{components: {All: {u64: '18446744073709551616'}}}"),
      StartsWith("INVALID_ARGUMENT") && Contains("u64"));
  CHECK_THAT(world.failure_status<SpawnRequest>("{components: {All: {raw: '*'}}}"),
             StartsWith("INVALID_ARGUMENT") && Contains("raw"));
}

TEST_CASE("dotted fields read as nested objects, and numbered ones as lists") {
  const Sandbox world;
  world.call<DefineTypeRequest>(R"({schema: {name: 'Bag', fields: [
    {name: 'slots.0', type: 'FIELD_TYPE_U8'}, {name: 'slots.1', type: 'FIELD_TYPE_U8'},
    {name: 'size.w', type: 'FIELD_TYPE_F32'}, {name: 'size.h', type: 'FIELD_TYPE_F32'},
    {name: 'sizeable', type: 'FIELD_TYPE_BOOL'}]}})");
  const std::uint64_t bag = world.spawn("{components: {Bag: {slots: [4, 5], size: {h: 2}}}}");
  CHECK_THAT(world.component(bag, "Bag"),
             Is("{slots: [4, 5], size: {w: 0, h: 2}, sizeable: false}"));
  CHECK(world.query("{fields: ['Bag.size']}") ==
        Lines{substitute("$0 Bag.size.w=0 Bag.size.h=2", bag)});
  CHECK_THAT(world.failure_status<SpawnRequest>("{components: {Bag: {slots: [1, 2, 3]}}}"),
             StartsWith("INVALID_ARGUMENT") && Contains("slots"));
}

TEST_CASE("Get answers in the order asked for") {
  const Sandbox world;
  const std::uint64_t a = world.spawn();
  const std::uint64_t b = world.spawn("{components: {Frozen: {}}}");
  GetResponse response =
      world.call<GetRequest>("{entities: [$0, $1], resources: ['Weather']}", b, a);
  response.clear_stamp();
  CHECK_THAT(response, Is(R"({entities: [{id: $0, components: {Frozen: {}}}, {id: $1}],
                              resources: {Weather: {wind: 3, sky: ''}}})",
                          b, a));
}

TEST_CASE("a selector's terms all hold, over table and sparse components alike") {
  const Sandbox world;
  const std::uint64_t bare = world.spawn();
  const std::uint64_t low =
      world.spawn("{components: {Health: {current: 10}, Name: {text: 'Ann'}}}");
  const std::uint64_t medium = world.spawn("{components: {Health: {current: 20}}}");
  const std::uint64_t high =
      world.spawn("{components: {Health: {current: 30}, Frozen: {}, Name: {text: 'Bo'}}}");

  CHECK(world.select("{}") == Ids{bare, low, medium, high});
  CHECK(world.select("{allOf: ['Health'], noneOf: ['Frozen']}") == Ids{low, medium});
  CHECK(world.select("{allOf: ['Name']}") == Ids{low, high});
  CHECK(world.select("{allOf: ['Health'], noneOf: ['Name']}") == Ids{medium});
  CHECK(world.select("{noneOf: ['Name']}") == Ids{bare, medium});
  CHECK(world.select("{where: [{field: 'Name.text', value: 'Bo'}]}") == Ids{high});

  const std::string compare = "{where: [{field: 'Health.current', op: '$0', value: 20}]}";
  CHECK(world.select(compare, "OP_UNSPECIFIED") == Ids{medium});
  CHECK(world.select(compare, "OP_EQ") == Ids{medium});
  CHECK(world.select(compare, "OP_NE") == Ids{low, high});
  CHECK(world.select(compare, "OP_LT") == Ids{low});
  CHECK(world.select(compare, "OP_LE") == Ids{low, medium});
  CHECK(world.select(compare, "OP_GT") == Ids{high});
  CHECK(world.select(compare, "OP_GE") == Ids{medium, high});
}

TEST_CASE("a comparison's value is converted to the field's type first") {
  const Sandbox world;
  const std::uint64_t entity = world.spawn("{components: {Position: {x: 0.1}}}");
  CHECK(world.select("{where: [{field: 'Position.x', value: 0.1}]}") == Ids{entity});
}

TEST_CASE(
    "Query sends the requested fields that each entity has, and lists a tag in its table's "
    "components") {
  const Sandbox world;
  const std::uint64_t a = world.spawn("{components: {Position: {x: 1, y: 2}, Health: {}}}");
  const std::uint64_t b =
      world.spawn("{components: {Position: {x: 3}, Name: {text: 'Bo'}, Frozen: {}}}");
  const std::uint64_t c = world.spawn("{components: {Position: {x: 5}, Frozen: {}}}");
  CHECK(world.query("{fields: ['Position.x', 'Health', 'Name']}") ==
        Lines{substitute("$0 Position.x=1 Health.current=100 Health.max=100", a),
              substitute("$0 Position.x=3 Name.text=Bo", b), substitute("$0 Position.x=5", c)});

  Ids frozen;
  const QueryResponse response = world.call<QueryRequest>("{fields: ['Frozen']}")->next().value();
  for (const Table& table : response.tables()) {
    if (to_vector(table.components()) == Lines{"Frozen"}) {
      std::ranges::copy(table.entities(), std::back_inserter(frozen));
    }
  }
  CHECK(frozen == Ids{b, c});
}

TEST_CASE("Query counts all matches whatever its limit, and answers when there are none") {
  const Sandbox world;
  world.spawn("{count: 2}");
  const Stamp stamp = world.call<SpawnRequest>("{count: 3, components: {Health: {}}}").stamp();
  CHECK(world.query("{limit: 3}").size() == 3);
  CHECK(world.call<QueryRequest>("{limit: 3}")->next().value().matched() == 5);

  const auto none = world.call<QueryRequest>("{selector: {allOf: ['Frozen']}}");
  CHECK_THAT(none->next().value(), Is("{stamp: $0}", json_of(stamp)));
  CHECK_FALSE(none->next().has_value());
}

TEST_CASE("Describe gives a plugin's types with their defaults, and its bundles flattened") {
  const Daemon daemon({"--paused", "--plugin", "million", "--set", "million.entities=0"});
  const DescribeResponse world = daemon.call<DescribeRequest>();
  CHECK_THAT(find_by_name(world.types(), "Mass"),
             Is(R"({name: 'Mass', kind: 'KIND_COMPONENT', plugin: 'million',
    fields: [{name: 'value', type: 'FIELD_TYPE_F32', defaultValue: 1}]})"));
  CHECK(find_by_name(world.types(), "Transform").fields(0).name() == "position.x");
  CHECK(find_by_name(world.types(), "Totals").kind() == KIND_RESOURCE);
  CHECK(find_by_name(world.types(), "Steer").kind() == KIND_INPUT);
  CHECK(find_by_name(world.bundles(), "Npc").components().size() == 6);
  CHECK_THAT(find_by_name(world.bundles(), "Npc").components().at("Health"),
             Is("{current: 100, max: 100}"));
}

}  // namespace orrery::e2e
