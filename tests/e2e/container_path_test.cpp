#include "daemon.hpp"
#include "watcher.hpp"

namespace orrery::e2e {
namespace {

void define_with_field(const Daemon& daemon, const std::string& field) {
  daemon.call<DefineTypeRequest>("{schema: {name: 'T', fields: [{name: 'f', $0}]}}", field);
}

/// A list of arrays, whose elements each default to 1,000 bytes of text.
std::string list_of_wordy_arrays(int length) {
  return substitute(
      "type: 'FIELD_TYPE_LIST', element: {type: 'FIELD_TYPE_ARRAY', length: $0, element: {"
      "type: 'FIELD_TYPE_STRUCT', members: [{name: 's', type: 'FIELD_TYPE_STRING',"
      " defaultValue: '$1'}]}}",
      length, std::string(1000, 'x'));
}

}  // namespace

TEST_CASE("defaults are held to the limit on a value before they are built") {
  const Daemon daemon({"--paused"}, {"ORRERY_LIMITS_VALUE_BYTES=1048576"});
  CHECK_THAT(status_of([&] { define_with_field(daemon, list_of_wordy_arrays(2000)); }),
             Contains("limits.value_bytes"));
  define_with_field(daemon, list_of_wordy_arrays(1000));
  const std::uint64_t entity = daemon.spawn("{components: {T: {}}}");
  // The size in the error is that of two elements, so the third was never made.
  CHECK_THAT(daemon.failure_status<UpdateRequest>(
                 "{entities: ['$0'], set: {T: {'f.0': {}, 'f.1': {}, 'f.2': {}}}}", entity),
             Contains("2008004"));
}

TEST_CASE("edits by path keep what the same Update's observers write") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("roster")});
  const std::uint64_t titled = daemon.spawn("{components: {Titles: {held: {'1': 'old'}}}}");
  const std::uint64_t plain = daemon.spawn("{}");
  daemon.call<UpdateRequest>(
      "{entities: ['$0', '$1'], set: {Member: {number: 3}},"
      " columns: [{field: 'Titles.held.7', strings: ['b', 'a']}],"
      " resources: {Roster: {'names.7': 'given', latest: 9}}}",
      plain, titled);
  CHECK_THAT(daemon.call<GetRequest>("{resources: ['Roster']}").resources().at("Roster"),
             Is("{names: {'3': 'joined', '7': 'given'}, latest: 9}"));
  CHECK_THAT(daemon.component(titled, "Titles"),
             Is("{held: {'1': 'old', '3': 'member', '7': 'a'}}"));
  CHECK_THAT(daemon.component(plain, "Titles"), Is("{held: {'7': 'b'}}"));
}

TEST_CASE("paths find every key of a map whose entries have one size") {
  const Daemon daemon({"--paused"});
  define_with_field(daemon,
                    "type: 'FIELD_TYPE_MAP', key: {type: 'FIELD_TYPE_I16'},"
                    " element: {type: 'FIELD_TYPE_U8'}");
  const std::uint64_t entity = daemon.spawn("{components: {T: {f: {'-3': 1, '2': 2, '256': 3}}}}");
  const auto got = daemon.call<GetRequest>(
      "{entities: ['$0'], fields: ['T.f.-4', 'T.f.-3', 'T.f.0', 'T.f.2', 'T.f.256', 'T.f.257']}",
      entity);
  CHECK_THAT(got.entities(0).components().at("T"),
             Is("{f: {'-4': null, '-3': 1, '0': null, '2': 2, '256': 3, '257': null}}"));
}

TEST_CASE("paths that share a walk read what each reads alone") {
  const Daemon daemon({"--paused"});
  define_with_field(daemon,
                    "type: 'FIELD_TYPE_MAP', key: {type: 'FIELD_TYPE_STRING'}, element: {"
                    "type: 'FIELD_TYPE_OPTIONAL', element: {type: 'FIELD_TYPE_LIST',"
                    " element: {type: 'FIELD_TYPE_STRING'}}}");
  const std::uint64_t entity = daemon.spawn(substitute(
      "{components: {T: {f: {b: ['x', 'y'], d: null, f: ['$0']}}}}", std::string(2000, 'z')));
  const std::vector<std::string> paths{"f.0", "b.1", "z", "b", "a.0", "d.0", "b.2", "d", "c", "f"};
  std::string all;
  for (const std::string& path : paths) all += (all.empty() ? "'T.f." : ", 'T.f.") + path + "'";

  const auto columns_of = [&](const std::string& fields) {
    const auto stream = daemon.client.call(parse<QueryRequest>("{fields: [$0]}", fields));
    return stream->next().value().tables(0).columns();
  };
  const auto together = columns_of(all);
  int column = 0;
  for (const std::string& path : paths) {
    CHECK(json_of(together.at(column++)) == json_of(columns_of("'T.f." + path + "'").at(0)));
  }
  const auto got = daemon.call<GetRequest>(
      "{entities: ['$0', '$0'], fields: ['T.f.c', 'T.f.b.1', 'T.f.b.0']}", entity);
  CHECK_THAT(got.entities(1).components().at("T"), Is("{f: {b: {'0': 'x', '1': 'y'}, c: null}}"));

  Watcher early(daemon, "{set: [{id: 1, fields: [$0]}]}", all);
  const Lines before = early.lines(1);
  daemon.call<UpdateRequest>("{entities: ['$0'], set: {T: {'f.f.1': 'w', 'f.c': []}}}", entity);
  CHECK(early.lines(1) != before);
  CHECK(early.lines(1) == Watcher(daemon, "{set: [{id: 1, fields: [$0]}]}", all).lines(1));

  std::string tests = "{field: 'T.f.b.0', value: 'x'}";
  for (int i = 1; i < 16; ++i) tests += ", {field: 'T.f.b.0', value: 'x'}";
  CHECK(daemon.select("{where: [" + tests + "]}") == Ids{entity});
  tests += ", {field: 'T.f.b.1', value: 'y'}";
  CHECK_THAT(status_of([&] { std::ignore = daemon.select("{where: [" + tests + "]}"); }),
             Contains("comparisons that walk"));
  CHECK_THAT(
      daemon.failure_status<UpdateRequest>("{entities: ['$0'], expect: [$1]}", entity, tests),
      Contains("comparisons that walk"));
}

TEST_CASE("null for an optional does not make a key that a closed enum lacks") {
  const Daemon daemon({"--paused"});
  const std::string optional = "type: 'FIELD_TYPE_OPTIONAL', element: {type: 'FIELD_TYPE_U8'}";
  const bool nested = GENERATE(false, true);
  define_with_field(
      daemon,
      substitute("type: 'FIELD_TYPE_MAP', element: {$0}, key: {type: 'FIELD_TYPE_U8',"
                 " enumeration: {name: 'E', members: [{name: 'a'}]}}",
                 nested ? "type: 'FIELD_TYPE_STRUCT', members: [{name: 'o', " + optional + "}]"
                        : optional));
  const auto spawning = [&](const std::string& json, const std::string& key) {
    return status_of([&] { daemon.call<SpawnRequest>(json, key + (nested ? ".o" : "")); });
  };
  for (const char* json :
       {"{components: {T: {'f.$0': null}}}", "{columns: [{field: 'T.f.$0', values: [null]}]}"}) {
    CHECK(spawning(json, "a") == "OK");
    CHECK_THAT(spawning(json, "99"), Contains("a key of T.f"));
  }
}

}  // namespace orrery::e2e
