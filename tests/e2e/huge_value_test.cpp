// Every client here has gRPC's default limit of 4 MiB on a message.

#include <algorithm>
#include <future>

#include "ctl.hpp"
#include "watcher.hpp"

namespace orrery::e2e {
namespace {

constexpr std::size_t page_bytes = 900'000;

/// Defines a type with the strings a to e.
void define_five_strings(const Daemon& daemon, const std::string& name, const std::string& kind,
                         const std::string& default_text = "") {
  auto request = parse<DefineTypeRequest>("{schema: {name: '$0', kind: '$1'}}", name, kind);
  for (const char* letter : {"a", "b", "c", "d", "e"}) {
    Field& field = *request.mutable_schema()->add_fields();
    field.set_name(letter);
    field.set_type(FIELD_TYPE_STRING);
    field.mutable_default_value()->set_string_value(default_text);
  }
  daemon.client.call(request);
}

/// Each of the strings repeats one letter, from `first` on.
google::protobuf::Struct five_strings(std::size_t bytes, char first = 'a') {
  google::protobuf::Struct value;
  for (const char* letter : {"a", "b", "c", "d", "e"}) {
    (*value.mutable_fields())[letter].set_string_value(std::string(bytes, first++));
  }
  return value;
}

/// A paused world whose component Book can be too large for one message.
struct Library {
  Library() { define_five_strings(daemon, "Book", "KIND_SPARSE_COMPONENT"); }

  std::uint64_t add_book(std::size_t bytes) const {
    SpawnRequest request;
    (*request.mutable_components())["Book"] = five_strings(bytes);
    return daemon.client.call(request).entities(0);
  }

  const Daemon daemon{{"--paused"}};
};

/// Returns "COLUMNS" or "COLUMNS without FIELD" for each row.
template <class Batch>
void outline(const Batch& batch, int rows, Lines& lines) {
  std::string line = std::to_string(batch.columns_size());
  for (const std::string& field : batch.omitted()) line += " without " + field;
  lines.insert(lines.end(), rows, line);
}

Lines outline_until(const Daemon& daemon, const ObserveRequest& request, const Stamp& end) {
  Lines lines;
  const auto stream = daemon.client.call(request);
  for (ObserveResponse response;
       response.partial() || response.stamp().revision() < end.revision();) {
    response = stream->next().value();
    for (const Notification& batch : response.notifications()) {
      outline(batch, static_cast<int>(batch.rows()), lines);
    }
  }
  return lines;
}

EmitResponse emit_and_step(const Daemon& daemon, const std::string& inputs) {
  const std::uint64_t revision = daemon.status().stamp().revision();
  auto emit = std::async(std::launch::async,
                         [&] { return daemon.call<EmitRequest>("{inputs: [$0]}", inputs); });
  REQUIRE(wait_until([&] { return daemon.status().stamp().revision() > revision; }, test_timeout));
  daemon.step();
  return emit.get();
}

}  // namespace

TEST_CASE_METHOD(Library, "Watch sends a row that is larger than a message whole, in parts") {
  Watcher watcher(daemon, "{set: [{id: 1, fields: ['Book']}, {id: 2}]}");
  watcher.catch_up();
  const std::uint64_t huge = add_book(page_bytes);
  const std::uint64_t small = add_book(1);
  const auto holds = [&](char letter) {
    watcher.catch_up();
    for (const char* field : {"Book.a", "Book.b", "Book.c", "Book.d", "Book.e"}) {
      if (std::ranges::count(watcher.copies[1][huge][field], letter++) != page_bytes) return false;
    }
    return true;
  };
  CHECK(holds('a'));
  CHECK(watcher.ids(1) == Ids{huge, small});
  CHECK(watcher.ids(2) == Ids{huge, small});

  auto rewrite = parse<UpdateRequest>("{entities: [$0]}", huge);
  (*rewrite.mutable_set())["Book"] = five_strings(page_bytes, 'k');
  daemon.client.call(rewrite);
  CHECK(holds('k'));
}

TEST_CASE_METHOD(Library, "Observe names the fields that it omits from a huge row, and goes on") {
  auto request = parse<ObserveRequest>("{onAdd: ['Book'], includeValues: true}");
  const auto live = daemon.client.call(request);
  const Stamp start = live->next().value().stamp();
  add_book(1);
  add_book(page_bytes);
  add_book(1);
  const Stamp end = daemon.status().stamp();

  const Lines expected{"5", "4 without Book.e", "5"};
  *request.mutable_after() = start;
  CHECK(outline_until(daemon, request, end) == expected);
  request.set_include_existing(true);
  CHECK(outline_until(daemon, request, end) == expected);
  CHECK(Ctl(daemon)("observe Book --existing --count 3").find(" e=<too large>\n") !=
        std::string::npos);
}

TEST_CASE_METHOD(Library, "Query sends every row before it fails for a huge one, which it names") {
  const std::uint64_t huge = add_book(page_bytes);
  const std::uint64_t small = add_book(1);
  Lines lines;
  const std::string status = status_of([&] {
    const auto stream = daemon.call<QueryRequest>("{fields: ['Book']}");
    while (const auto response = stream->next()) {
      for (const Table& table : response->tables()) outline(table, table.entities_size(), lines);
    }
  });
  CHECK(lines == Lines{"4 without Book.e", "5"});
  CHECK_THAT(status, StartsWith("RESOURCE_EXHAUSTED") &&
                         Contains(substitute("entity $0 without Book.e", huge)));
  CHECK(daemon.query("{fields: ['Book.e']}").size() == 2);

  const ProcessResult table = run(Ctl(daemon).command("query Book"));
  CHECK(table.exit_code == 3);
  CHECK(table.output.find("<too large>") != std::string::npos);
  CHECK(table.output.find(std::to_string(small)) != std::string::npos);

  CHECK_THAT(daemon.failure_status<GetRequest>("{entities: [$0, $1]}", small, huge),
             StartsWith("RESOURCE_EXHAUSTED") && Contains(substitute("entity $0", huge)));
}

TEST_CASE("a resource that is larger than a message can be read a field at a time") {
  const Daemon daemon({"--paused"});
  define_five_strings(daemon, "Lore", "KIND_RESOURCE");
  UpdateRequest update;
  (*update.mutable_resources())["Lore"] = five_strings(page_bytes);
  daemon.client.call(update);

  CHECK_THAT(daemon.failure_status<GetRequest>("{resources: ['Lore']}"),
             StartsWith("RESOURCE_EXHAUSTED") && Contains("Lore.FIELD"));
  const auto part =
      daemon.call<GetRequest>("{resources: ['Lore.e', 'Lore.a']}").resources().at("Lore");
  CHECK(part.fields_size() == 2);
  CHECK(std::ranges::count(part.fields().at("e").string_value(), 'e') == page_bytes);
  CHECK(Ctl(daemon)("get Lore.e").size() > page_bytes);
}

TEST_CASE("huge defaults do not keep Describe from listing every type") {
  const Daemon daemon({"--paused"});
  define_five_strings(daemon, "Tome", "KIND_SPARSE_COMPONENT", std::string(page_bytes, 'x'));
  define_five_strings(daemon, "Note", "KIND_SPARSE_COMPONENT", "x");
  const auto types = daemon.call<DescribeRequest>().types();
  const auto omitted = [&](const std::string& type) {
    return std::ranges::count(find_by_name(types, type).fields(), true, &Field::default_omitted);
  };
  CHECK(omitted("Tome") == 1);
  CHECK(omitted("Note") == 0);
}

TEST_CASE("one value that no message can hold costs a client only that value") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("verbose")});
  auto request = parse<ObserveRequest>("{onEvent: ['Spoken']}");
  const auto live = daemon.client.call(request);
  *request.mutable_after() = live->next().value().stamp();
  const EmitResponse response = emit_and_step(
      daemon,
      substitute("{type: 'Speak', value: $0}, {type: 'Speak', value: {bytes: 1, garbled: false}}",
                 GENERATE("{bytes: 5000000, garbled: false}", "{bytes: 1500000, garbled: true}")));

  REQUIRE(response.verdicts_size() == 2);
  CHECK_THAT(response.verdicts(0), Is("{outcome: 'OUTCOME_ACCEPTED', omitted: true}"));
  CHECK_THAT(response.verdicts(1), Is("{outcome: 'OUTCOME_ACCEPTED', reply: {text: 'x'}}"));
  CHECK(outline_until(daemon, request, daemon.step()) == Lines{"1 without Spoken.text", "2"});

  Lines lines;
  const auto watch = daemon.call<WatchRequest>("{set: [{fields: ['Speech']}]}");
  WatchResponse part;
  do {
    part = watch->next().value();
    for (const ViewDelta& delta : part.deltas()) {
      for (const Table& table : delta.entered()) outline(table, table.entities_size(), lines);
      for (const Table& table : delta.updated()) outline(table, table.entities_size(), lines);
    }
  } while (part.partial());
  CHECK(lines == Lines{"1", "2", "0 without Speech.text"});
}

TEST_CASE("a huge exception leaves its input a verdict, and the schedule readable") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("verbose")});
  const EmitResponse response = emit_and_step(daemon, "{type: 'Rant', value: {bytes: 5000000}}");
  CHECK(response.verdicts(0).outcome() == Verdict::OUTCOME_FAILED);
  CHECK(find_by_name(daemon.call<GetScheduleRequest>().systems(), "rant").failures() == 1);
}

}  // namespace orrery::e2e
