#include "homestead_fixture.hpp"

namespace orrery::e2e {
namespace {

std::string array_json(std::size_t length, const std::string& element = "type: 'FIELD_TYPE_U8'") {
  return substitute("type: 'FIELD_TYPE_ARRAY', length: $0, element: {$1}", length, element);
}

std::string list_json(const std::string& element) {
  return "type: 'FIELD_TYPE_LIST', element: {" + element + "}";
}

}  // namespace

TEST_CASE_METHOD(HomesteadFixture, "Describe gives each field's shape, and an array as one field") {
  const auto described = daemon->call<DescribeRequest>();
  const std::string item =
      "type: 'FIELD_TYPE_U8', enumeration: {name: 'Item', kind: 'KIND_CLOSED', members:"
      " [{name: 'sword'}, {name: 'potion', value: 1}, {name: 'shield', value: 2}]}";
  CHECK_THAT(
      find_by_name(find_by_name(described.types(), "Settler").fields(), "belt"),
      Is("{name: 'belt', type: 'FIELD_TYPE_ARRAY', length: 2,"
         " defaultValue: [{item: 1, count: 1}, {item: 1, count: 1}],"
         " element: {type: 'FIELD_TYPE_STRUCT', members: [{name: 'item', defaultValue: 1, $0},"
         " {name: 'count', type: 'FIELD_TYPE_U8', defaultValue: 1}]}}",
         item));
  CHECK_THAT(find_by_name(described.types(), "Give").reply_fields(1),
             Is("{name: 'weights', type: 'FIELD_TYPE_MAP', defaultValue: {}, key: {$0},"
                " element: {type: 'FIELD_TYPE_U32'}}",
                item));
  CHECK_THAT(described.bundles(0).components().at("Bag").fields().at("slots"),
             Is("[{item: 0, count: 1}, {item: 1, count: 3}]"));
  CHECK(described.ByteSizeLong() < 10'000);
}

TEST_CASE_METHOD(HomesteadFixture, "DefineType takes back what Describe gives") {
  const Daemon blank({"--paused"});
  const auto described = daemon->call<DescribeRequest>();
  for (const Schema& schema : described.types()) {
    if (schema.kind() >= KIND_EVENT) continue;
    DefineTypeRequest request;
    *request.mutable_schema() = schema;
    request.mutable_schema()->clear_plugin();
    CHECK(status_of([&] { daemon->client.call(request); }) == "OK");
    blank.client.call(request);
    CHECK_THAT(find_by_name(blank.call<DescribeRequest>().types(), schema.name()),
               Is(json_of(request.schema())));
  }
  CHECK(blank.call<DescribeRequest>().types_size() == 6);
}

TEST_CASE("Describe omits a large default, which still applies") {
  const Daemon daemon({"--paused"});
  daemon.call<DefineTypeRequest>(
      "{schema: {name: 'Grid', fields: [{name: 'cells', defaultValue: [4], $0}]}}",
      array_json(9000));
  CHECK_THAT(daemon.call<DescribeRequest>().types(0).fields(0),
             Is("{name: 'cells', defaultOmitted: true, $0}", array_json(9000)));
  const std::uint64_t entity = daemon.spawn("{components: {Grid: {}}}");
  CHECK(daemon.select("{where: [{field: 'Grid.cells.0', value: 4}]}") == Ids{entity});
}

TEST_CASE("an array takes the same forms at any size") {
  const std::size_t length = GENERATE(4, 2000);
  const Daemon daemon({"--paused"});
  daemon.call<DefineTypeRequest>(
      "{schema: {name: 'T', fields: [{name: 'in.a', $0}]}}",
      array_json(length,
                 "type: 'FIELD_TYPE_STRUCT', members: [{name: 'x', type: 'FIELD_TYPE_U8'},"
                 " {name: 's', type: 'FIELD_TYPE_STRING', defaultValue: 'd'}]"));
  const std::uint64_t entity = daemon.spawn(
      "{components: {T: {'in.a.3.x': 3, 'in': {a: [{x: 9}, {s: 'one'}], 'a.2': {x: 2}}}},"
      " columns: [{field: 'T.in.a.3.s', strings: ['three']}]}");
  daemon.call<UpdateRequest>("{entities: ['$0'], set: {T: {'in.a': {'1.x': 1, '0': {s: ''}}}}}",
                             entity);
  auto array = daemon.component(entity, "T").fields().at("in").struct_value().fields().at("a");
  auto& elements = *array.mutable_list_value()->mutable_values();
  REQUIRE(elements.size() == static_cast<int>(length));
  elements.erase(elements.begin() + 4, elements.end());
  CHECK_THAT(array, Is("[{x: 9, s: ''}, {x: 1, s: 'one'}, {x: 2, s: 'd'}, {x: 3, s: 'three'}]"));
}

TEST_CASE("a field's wrong or huge shape is refused by its path") {
  const Daemon daemon({"--paused"}, {"ORRERY_LIMITS_DEPTH=3"});
  const std::string u8 = "type: 'FIELD_TYPE_U8'";
  const auto defining = [&](const std::string& field) {
    return daemon.failure_status<DefineTypeRequest>(
        "{schema: {name: 'T', fields: [{name: 'f', $0}]}}", field);
  };
  CHECK(defining(list_json("type: 'FIELD_TYPE_LIST'")) ==
        "INVALID_ARGUMENT: T.f.element is a FIELD_TYPE_LIST, which needs `element`");
  CHECK_THAT(defining(u8 + ", length: 2"), EndsWith("which takes no `length`"));
  CHECK_THAT(defining(list_json(u8 + ", defaultValue: 1")), Contains("T.f.element cannot have"));
  CHECK_THAT(defining(list_json(u8) + ", defaultValue: [1, 256]"),
             Contains("T.f.1 takes 0 to 255"));
  CHECK_THAT(
      defining("type: 'FIELD_TYPE_MAP', key: {type: 'FIELD_TYPE_F32'}, element: {" + u8 + "}"),
      StartsWith("INVALID_ARGUMENT: T.f: a map's key is"));
  CHECK_THAT(defining(list_json(list_json(list_json(u8)))),
             EndsWith("T.f.element.element.element is 4, and the limit is 3 (limits.depth)"));
  CHECK_THAT(defining(array_json(10'000, array_json(10'000))), EndsWith("(limits.value_bytes)"));
}

TEST_CASE("a short request cannot expand into a huge value") {
  const Daemon daemon({"--paused"}, {"ORRERY_LIMITS_DECODED_BYTES=10000000"});
  const std::string page = array_json(1'000'000);
  std::string pages;
  std::string empty_lists = "[]";
  std::string nulls = "null";
  for (int i = 0; i < 20; ++i) {
    pages += substitute("{name: 'p$0', $1},", i, page);
    empty_lists += ", []";
    nulls += ", null";
  }
  CHECK_THAT(daemon.failure_status<DefineTypeRequest>("{schema: {name: 'T', fields: [$0]}}", pages),
             EndsWith("(limits.decoded_bytes)"));

  daemon.call<DefineTypeRequest>(
      "{schema: {name: 'T', fields: [{name: 'pages', $0}, {name: 'maybe', $1}]}}", list_json(page),
      list_json("type: 'FIELD_TYPE_OPTIONAL', element: {" + page + "}"));
  CHECK_THAT(daemon.failure_status<SpawnRequest>("{components: {T: {pages: [$0]}}}", empty_lists),
             Contains("T.pages is 21000004, and the limit is 16777216 (limits.value_bytes)"));
  // In a game's own vector, an empty optional takes as much room as a full one.
  CHECK_THAT(daemon.failure_status<SpawnRequest>("{components: {T: {maybe: [$0]}}}", nulls),
             EndsWith("(limits.decoded_bytes)"));
}

TEST_CASE("values that wait to be written count against the inbox") {
  const Daemon daemon({"--paused"}, {"ORRERY_LIMITS_INBOX_BYTES=2000000"});
  daemon.call<DefineTypeRequest>("{schema: {name: 'T', fields: [{name: 'pages', $0}]}}",
                                 list_json(array_json(500'000)));
  CHECK_THAT(
      daemon.failure_status<SpawnRequest>("{components: {T: {pages: [[], [], [], [], []]}}}"),
      EndsWith("(limits.inbox_bytes)"));
}

}  // namespace orrery::e2e
