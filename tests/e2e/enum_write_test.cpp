#include "homestead_fixture.hpp"

namespace orrery::e2e {

TEST_CASE_METHOD(HomesteadFixture,
                 "a number that an enum does not name is refused, with the names") {
  const auto refused = [](const std::string& name, const std::string& given = "200") {
    return "INVALID_ARGUMENT: " + name + " takes one of sword, potion, shield, not " + given;
  };
  CHECK(refusal("{Settler: {favourite: 200}}") == refused("Settler.favourite"));
  CHECK(refusal("{Settler: {favourite: '200'}}") == refused("Settler.favourite"));
  CHECK(refusal("{Settler: {favourite: 'axe'}}") == refused("Settler.favourite", "\"axe\""));
  CHECK(refusal("{Settler: {belt: [{}, {item: 200}]}}") == refused("Settler.belt.1.item"));
  CHECK(refusal("{Bag: {slots: [{item: 200}]}}") == refused("Bag.slots.0.item"));
  CHECK(refusal("{Shop: {prices: {'200': 1}}}") == refused("a key of Shop.prices"));
  CHECK(refusal("{Shop: {'prices.200': 1}}") == refused("a key of Shop.prices"));
  for (const char* name : {"Settler.favourite", "Bag.hand.item"}) {
    CHECK(daemon->failure_status<SpawnRequest>("{columns: [{field: '$0', uints: [1, 200]}]}",
                                               name) == refused(name));
  }
  CHECK(daemon->failure_status<EmitRequest>(
            "{inputs: [{type: 'Give', value: {to: '$0', stacks: [{item: 200, count: 1}]}}]}",
            pioneer) == refused("Give.stacks.0.item"));
  CHECK(daemon->failure_status<UpdateRequest>("{entities: ['$0'], relate: [{type: 'Owes', target: "
                                              "'$0', value: {goods: [{item: 200}]}}]}",
                                              pioneer) == refused("Owes.goods.0.item"));
}

TEST_CASE_METHOD(HomesteadFixture,
                 "a request may give an enum by name, and a response has its number") {
  set("{Settler: {favourite: 'shield'}, Shop: {prices: {sword: 1, '1': 2}}}");
  set("{Shop: {'prices.shield': 3, 'prices.sword': null}}");
  CHECK_THAT(field("Settler", "favourite"), Is("2"));
  CHECK_THAT(field("Shop", "prices"), Is("{'1': 2, '2': 3}"));
  CHECK_THAT(refusal("{Shop: {prices: {sword: 1, '0': 2}}}"), EndsWith("is given twice"));
  CHECK_THAT(refusal("{Shop: {'prices.sword': 1, 'prices.0': 2}}"), EndsWith("is given twice"));

  const auto spawned = daemon->call<SpawnRequest>(
      "{columns: [{field: 'Settler.favourite', strings: ['potion', '0']}]}");
  CHECK(daemon->select("{where: [{field: 'Settler.favourite', value: 'potion'}]}") ==
        Ids{spawned.entities(0)});
  CHECK(daemon->select("{where: [{field: 'Shop.prices.shield', value: 3}]}") == Ids{pioneer});
  CHECK(daemon->select("{where: [{field: 'Settler.favourite', op: 'OP_LT', value: 200}]}").size() ==
        3);
}

TEST_CASE_METHOD(HomesteadFixture, "flags take any union of their bits, and no other bit") {
  const auto [given, stored] = GENERATE(table<std::string, std::string>(
      {{"'swims|flies'", "5"}, {"'climbs | flies'", "6"}, {"7", "7"}, {"0", "0"}}));
  set("{Settler: {traits: " + given + "}}");
  CHECK_THAT(field("Settler", "traits"), Is(stored));
  CHECK(refusal("{Settler: {traits: 9}}") ==
        "INVALID_ARGUMENT: Settler.traits takes any union of swims, climbs, flies, not 9");
  CHECK_THAT(refusal("{Settler: {traits: 'swims|digs'}}"), EndsWith("not \"digs\""));
}

TEST_CASE("an enum takes its field's default, and an open one any number") {
  const Daemon daemon({"--paused"});
  const std::string type =
      "type: 'FIELD_TYPE_I16', enumeration: {name: 'E', kind: 'KIND_$0',"
      " members: [{name: 'a', value: 1}, {name: 'b', value: 2}]}";
  daemon.call<DefineTypeRequest>(
      "{schema: {name: 'T', fields: [{name: 'none', defaultValue: -1, $0},"
      " {name: 'named', defaultValue: 'b', $0}, {name: 'id', $1},"
      " {name: 'grid', type: 'FIELD_TYPE_ARRAY', length: 2000, element: {$0}},"
      " {name: 'rows', type: 'FIELD_TYPE_LIST', element: {type: 'FIELD_TYPE_STRUCT',"
      "  members: [{name: 'e', defaultValue: 9, $0}]}},"
      " {name: 'doors', type: 'FIELD_TYPE_MAP', key: {$2}, element: {$0}}]}}",
      substitute(type, "CLOSED"), substitute(type, "OPEN"), substitute(type, "FLAGS"));
  const std::uint64_t entity = daemon.spawn(
      "{components: {T: {none: -1, id: 999, 'grid.5': 0, rows: [{e: 9}], doors: {'a|b': 'a'}}}}");
  CHECK_THAT(daemon.component(entity, "T").fields().at("named"), Is("2"));
  CHECK_THAT(daemon.component(entity, "T").fields().at("doors"), Is("{'3': 1}"));
  CHECK(daemon.select("{where: [{field: 'T.doors.b|a', value: 'a'}]}") == Ids{entity});
  for (const char* other :
       {"none: 0", "named: -1", "'grid.5': 9", "rows: [{e: 0}]", "'doors.a': 0"}) {
    CHECK_THAT(daemon.failure_status<SpawnRequest>("{components: {T: {$0}}}", other),
               Contains("takes one of a, b, not"));
  }
}

}  // namespace orrery::e2e
