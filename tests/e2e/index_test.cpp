#include "allotment_fixture.hpp"
#include "ctl.hpp"
#include "watcher.hpp"

namespace orrery::e2e {
namespace {

std::uint64_t hire_gardener(const Daemon& daemon, const std::string& name) {
  return daemon.spawn("{components: {Gardener: {name: '$0', tools: [1]}, Crop: {}}}", name);
}

Ids gardeners_named(const Daemon& daemon, const std::string& name) {
  return daemon.select("{where: [{field: 'Gardener.name', value: '$0'}]}", name);
}

}  // namespace

TEST_CASE_METHOD(AllotmentFixture, "a write that would break a unique index changes nothing") {
  start();
  const std::uint64_t ann = hire_gardener(*daemon, "ann");
  const std::uint64_t bob = hire_gardener(*daemon, "bob");
  const std::uint64_t nameless = hire_gardener(*daemon, "");
  if (GENERATE(false, true)) crash_and_start();

  CHECK(daemon->failure_status<SpawnRequest>("{components: {Gardener: {name: 'ann'}}}") ==
        R"(ALREADY_EXISTS: Gardener.name is unique, and "ann" is taken)");
  CHECK_THAT(
      daemon->failure_status<SpawnRequest>("{count: 2, components: {Gardener: {name: 'c'}}}"),
      StartsWith("ALREADY_EXISTS"));
  for (const char* update : {
           "{entities: [$1], remove: ['Crop'], set: {Gardener: {name: 'ann'}}}",
           "{entities: [$1], set: {Crop: {age: 1}, Gardener: {name: 'ann'}},"
           " relate: [{type: 'Helps', target: '$0'}], resources: {Market: {price: 9}}}",
           "{entities: [$1], set: {Gardener: {name: 'ann', 'tools.0': 7}}}",
           "{entities: [$1], remove: ['Gardener'], set: {Gardener: {plot: 1}}}",
           "{entities: [$0, $1], remove: ['Crop'],"
           " columns: [{field: 'Gardener.name', strings: ['c', 'c']}]}",
       }) {
    CAPTURE(update);
    CHECK_THAT(daemon->failure_status<UpdateRequest>(update, ann, bob),
               StartsWith("ALREADY_EXISTS"));
  }
  // A refused Spawn has used no id, or the replay would give another.
  CHECK(hire_gardener(*daemon, "cat") == nameless + 1);
  crash_and_start();
}

TEST_CASE_METHOD(AllotmentFixture, "one Update can swap two unique names") {
  start();
  const std::uint64_t ann = hire_gardener(*daemon, "ann");
  const std::uint64_t bob = hire_gardener(*daemon, "bob");
  const std::string more =
      GENERATE("", "remove: ['Gardener'],", "set: {Gardener: {'tools.0': 7}},");
  daemon->call<UpdateRequest>(
      "{entities: [$0, $1], $2 columns: [{field: 'Gardener.name', strings: ['bob', 'ann']}]}", ann,
      bob, more);
  CHECK(gardeners_named(*daemon, "ann") == Ids{bob});
  crash_and_start();
  CHECK(gardeners_named(*daemon, "bob") == Ids{ann});
}

TEST_CASE_METHOD(AllotmentFixture, "views and despawns by an indexed field follow every write") {
  start();
  const std::uint64_t ann = hire_gardener(*daemon, "ann");
  const std::uint64_t bob = hire_gardener(*daemon, "bob");
  const std::string on_plot_7 = "{where: [{field: 'Gardener.plot', value: 7}]}";
  Watcher watcher(*daemon, "{set: [{id: 1, selector: $0}]}", on_plot_7);
  daemon->call<UpdateRequest>("{entities: [$0], set: {Gardener: {plot: 7}}}", bob);
  watcher.catch_up();
  CHECK(watcher.ids(1) == Ids{bob});
  CHECK(daemon->call<DespawnRequest>("{selector: $0}", on_plot_7).despawned() == 1);
  watcher.catch_up();
  CHECK(watcher.ids(1).empty());
  CHECK(daemon->select("{allOf: ['Gardener']}") == Ids{ann});
}

TEST_CASE_METHOD(AllotmentFixture, "Describe lists a type's indexes, which DefineType refuses") {
  start();
  const Schema gardener = find_by_name(daemon->call<DescribeRequest>().types(), "Gardener");
  REQUIRE(gardener.indexes_size() == 2);
  CHECK_THAT(gardener.indexes(0), Is("{field: 'plot'}"));
  CHECK_THAT(gardener.indexes(1), Is("{field: 'name', unique: true}"));
  CHECK_THAT(Ctl(*daemon)("describe Gardener"),
             Contains("\n  index on plot\n  unique index on name\n"));
  CHECK_THAT(daemon->failure_status<DefineTypeRequest>(
                 "{schema: {name: 'Shed', fields: [{name: 'size', type: 'FIELD_TYPE_I32'}],"
                 " indexes: [{field: 'size'}]}}"),
             StartsWith("INVALID_ARGUMENT") && Contains("only a plugin can add"));
}

TEST_CASE_METHOD(AllotmentFixture, "a unique index over duplicates waits until a step mends them") {
  install("loose");
  start();
  const std::uint64_t first = hire_gardener(*daemon, "twin");
  const std::uint64_t second = hire_gardener(*daemon, "twin");
  const std::string both_named = substitute("entities $0 and $1 both have \"twin\"", first, second);

  install("plain");
  CHECK_THAT(daemon->failure_status<ReloadPluginRequest>("{name: 'allotment'}"),
             StartsWith("FAILED_PRECONDITION") && Contains(both_named));
  hire_gardener(*daemon, "twin");
  daemon->kill();
  const ProcessResult refused = run(on_free_ports() + flags());
  CHECK(refused.exit_code == 1);
  CHECK_THAT(refused.errors, Contains(both_named));
  install("loose");
  start();
  CHECK(gardeners_named(*daemon, "twin").size() == 3);

  install("mending");
  reload();
  crash_and_start();
  CHECK(gardeners_named(*daemon, "twin1") == Ids{second});
  CHECK_THAT(daemon->failure_status<SpawnRequest>("{components: {Gardener: {name: 'twin1'}}}"),
             StartsWith("ALREADY_EXISTS"));
}

}  // namespace orrery::e2e
