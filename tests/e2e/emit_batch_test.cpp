#include <future>

#include "ctl.hpp"

namespace orrery::e2e {
namespace {

/// Three accounts with 10 gold each, whose ids are `$0`, `$1` and `$2` in a request.
struct SmallBank {
  explicit SmallBank(const Arguments& flags = {}, const Arguments& environment = {})
      : daemon(Arguments{"--plugin", "bank", "--set", "bank.accounts=3", "--set", "bank.gold=10"} +
                   flags,
               environment) {}

  [[nodiscard]] EmitResponse emit(const std::string& json) const {
    return daemon.call<EmitRequest>(json, ids.at(0), ids.at(1), ids.at(2));
  }

  [[nodiscard]] std::string gold() const {
    std::string all;
    for (const std::uint64_t id : ids) {
      all += daemon.component(id, "Account").fields().at("gold").string_value();
      all += id == ids.back() ? "" : " ";
    }
    return all;
  }

  Daemon daemon;
  Ids ids = daemon.select("{allOf: ['Account']}");
};

/// Formats each verdict as "OUTCOME reason", and each listed row as "BATCH.ROW OUTCOME reason".
Lines verdict_lines(const EmitResponse& response) {
  const auto line = [](const Verdict& verdict) {
    const std::string outcome = Verdict::Outcome_Name(verdict.outcome()).substr(8);
    return verdict.reason().empty() ? outcome : outcome + ' ' + verdict.reason();
  };
  Lines lines;
  for (const Verdict& verdict : response.verdicts()) lines.push_back(line(verdict));
  for (int index = 0; index < response.batches_size(); ++index) {
    const BatchVerdicts& batch = response.batches(index);
    for (int i = 0; i < batch.rows_size(); ++i) {
      lines.push_back(substitute("$0.$1 ", index, batch.rows(i)) + line(batch.verdicts(i)));
    }
  }
  return lines;
}

}  // namespace

TEST_CASE("a handler gets the sender of each input, and batches arrive after single inputs") {
  const SmallBank bank;
  // Each of the first three can be paid only with the gold of the one before it.
  const EmitResponse response = bank.emit(R"({
      inputs: [{type: 'Transfer', sender: '$0', value: {to: '$1', gold: 10}},
               {type: 'Transfer', value: {to: '$1', gold: 1}}],
      batches: [{type: 'Transfer', senders: ['$1', '$2', '$1', '$0', '$0'], columns: [
                   {field: 'Transfer.gold', ints: [20, 30, 1, 0, 5]},
                   {field: 'Transfer.to', entities: ['$2', '$0', '$0', '$1', '77']}]},
                {type: 'Transfer', senders: ['$0'], columns: [
                   {field: 'Transfer.to', entities: ['$2']}, {field: 'Transfer.gold', ints: [4]}]}]})");
  CHECK(verdict_lines(response) == Lines{"ACCEPTED", "CANCELLED the sender has no account",
                                         "0.2 CANCELLED not enough gold",
                                         "0.3 CANCELLED transfer a positive amount",
                                         "0.4 CANCELLED the payee has no account"});
  CHECK(response.batches(0).count() == 5);
  CHECK_THAT(response.batches(1), Is("{count: 1}"));
  CHECK(bank.gold() == "26 0 4");
}

TEST_CASE("orreryctl emits for a sender") {
  const SmallBank bank;
  const Ctl ctl(bank.daemon);
  CHECK(table_lines(ctl("emit --sender $0 Transfer to=$1 gold=3 Transfer to=$2 gold=1", bank.ids[0],
                        bank.ids[1], bank.ids[2])) == Lines(2, "Transfer accepted"));
  CHECK(bank.gold() == "6 13 11");
  CHECK_THAT(ctl.failure("emit --sender Ann Transfer"), StartsWith("2 ") && Contains("--sender"));
}

TEST_CASE("isolate_invalid gives each malformed input its cause, and the others go through") {
  const Daemon daemon({"--plugin", test_plugin("referee")}, {"ORRERY_LIMITS_STRING_BYTES=8"});
  const auto [input, cause] = GENERATE(table<std::string, std::string>(
      {{"{type: 'Bud'}", "did you mean \"Bid\""},
       {"{type: 'Sold', value: {price: 1}}", "the event Sold is not an input"},
       {"{type: 'Bid', value: {amount: 1}}", "Bid.bidder is missing"},
       {"{type: 'Bid', value: {amount: 1, bidder: '', tip: 1}}", "tip"},
       {"{type: 'Bid', value: {amount: 'all', bidder: ''}}", "Bid.amount takes a whole number"},
       {"{type: 'Bid', value: {amount: 1, bidder: 'Bartholomew'}}", "limits.string_bytes"}}));
  const std::string good = "{type: 'Bid', value: {amount: 5, bidder: 'Ann'}}";
  const Lines verdicts = verdict_lines(daemon.call<EmitRequest>(
      "{isolateInvalid: true, inputs: [$1, $0, $1, $0, $1]}", good, input));
  REQUIRE(verdicts.size() == 5);
  CHECK_THAT(verdicts[0], StartsWith("INVALID ") && Contains(cause));
  CHECK(verdicts == Lines{verdicts[0], "ACCEPTED", verdicts[0], "ACCEPTED", verdicts[0]});
  CHECK(daemon.status().entities() == 2);
  auto metrics = daemon.metrics();
  CHECK(metrics[R"(orrery_inputs_total{outcome="invalid"})"] == 3);
  CHECK(metrics[R"(orrery_inputs_total{outcome="accepted"})"] == 2);
}

TEST_CASE("a batch that is malformed as a whole fails the call, or has all of its rows invalid") {
  const Daemon daemon({"--plugin", test_plugin("referee")});
  const std::string amounts = "{field: 'Bid.amount', ints: [1, 2]}";
  const std::string bidders = "{field: 'Bid.bidder', strings: ['a', 'b']}";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"type: 'Bud', columns: [$0, $1]", "unknown type"},
      {"type: 'Lot', count: 2", "is not an input"},
      {"type: 'Bid', columns: [$0]", "Bid.bidder is missing"},
      {"type: 'Bid', columns: [$0, $1, $1]", "Bid.bidder has two columns"},
      {"type: 'Bid', columns: [$0, $1, {field: 'Bid.tip', ints: [1, 2]}]", "tip"},
      {"type: 'Whisper', columns: [$0]", "Bid.amount is not a field of Whisper"},
      {"type: 'Bid', columns: [$1, {field: 'Bid.amount', floats: [1, 2]}]", "fills `ints`"},
      {"type: 'Bid', columns: [$1, {field: 'Bid.amount', ints: [1]}]", "has 1 values, for 2"},
      {"type: 'Bid', columns: [$0, $1], senders: [1]", "has 1 senders, for 2"}};
  for (const auto& [batch, cause] : cases) {
    CAPTURE(batch);
    auto request = parse<EmitRequest>("{batches: [{$0}, {type: 'Whisper', count: 1}]}",
                                      substitute(batch, amounts, bidders));
    CHECK_THAT(status_of([&] { daemon.client.call(request); }),
               StartsWith("INVALID_ARGUMENT: batch 0: ") && Contains(cause));
    request.set_isolate_invalid(true);
    const Lines verdicts = verdict_lines(daemon.client.call(request));
    REQUIRE(verdicts.size() == 3);
    CHECK_THAT(verdicts[0], StartsWith("0.0 INVALID ") && Contains(cause));
    CHECK_THAT(verdicts[1], StartsWith("0.1 INVALID ") && Contains(cause));
    CHECK(verdicts[2] == "1.0 UNREAD");
  }
  CHECK(daemon.status().entities() == 0);
}

TEST_CASE("a batch takes enums, containers and paths, and a bad value costs only its row") {
  const Daemon daemon({"--plugin", test_plugin("homestead")});
  const std::uint64_t bag = daemon.spawn("{components: {Bag: {}}}");
  auto request = parse<EmitRequest>(R"({batches: [
      {type: 'Dig', columns: [{field: 'Dig.x', uints: [1, 70000, 3, 4]},
                              {field: 'Dig.y', uints: [0, 0, 0, 0]},
                              {field: 'Dig.ground', uints: [1, 1, 9, 2]}]},
      {type: 'Dig', columns: [{field: 'Dig.x', uints: [5, 6]}, {field: 'Dig.y', uints: [0, 0]},
                              {field: 'Dig.ground', strings: ['lava', 'rock']}]},
      {type: 'Give', columns: [
          {field: 'Give.to', entities: ['$0', '$0']},
          {field: 'Give.stacks', values: [[{item: 'sword'}], [{item: 'shield', count: 2}]]}]},
      {type: 'Give', columns: [{field: 'Give.to', entities: ['$0', '$0']},
                               {field: 'Give.note', strings: ['kept', 'lost']},
                               {field: 'Give.stacks.0.item', uints: [1, 9]},
                               {field: 'Give.stacks.0.count', uints: [3, 3]}]}]})",
                                    bag);
  CHECK(status_of([&] { daemon.client.call(request); }) ==
        "INVALID_ARGUMENT: batch 0, row 1: Dig.x takes 0 to 65535, not 70000");

  request.set_isolate_invalid(true);
  const EmitResponse response = daemon.client.call(request);
  CHECK(verdict_lines(response) ==
        Lines{"0.1 INVALID Dig.x takes 0 to 65535, not 70000",
              "0.2 INVALID Dig.ground takes one of grass, water, rock, not 9",
              "1.0 INVALID Dig.ground takes one of grass, water, rock, not \"lava\"",
              "2.0 INVALID Give.stacks.0.count is missing; an input gives every field",
              "2.1 ACCEPTED", "3.0 ACCEPTED",
              "3.1 INVALID Give.stacks.0.item takes one of sword, potion, shield, not 9"});
  CHECK_THAT(response.batches(2).verdicts(1).reply(),
             Is("{slots: [{item: 2, count: 2}], weights: {'2': 100}}"));
  CHECK_THAT(daemon.component(bag, "Bag"),
             Is("{slots: [{item: 2, count: 2}, {item: 1, count: 3}], hand: null, label: 'kept', "
                "gold: 0}"));
  CHECK_THAT(json_of(daemon.call<GetRequest>("{resources: ['Terrain.tiles.0']}")),
             Contains("[0,1,0,0,2,0,2,0,"));
}

TEST_CASE("invalid inputs and batches survive a replay, a snapshot, a reload and a retry") {
  const bool snapshots = GENERATE(false, true);
  const Folder folder;
  const Arguments flags{"--paused", "--plugin", test_plugin("referee"), "--data-dir",
                        folder.path("data")};
  // Only this first daemon finds the long name invalid, and the others must still agree with it.
  auto daemon = std::make_unique<Daemon>(flags, Arguments{"ORRERY_LIMITS_STRING_BYTES=8"});
  const auto request = parse<EmitRequest>(R"({isolateInvalid: true, options: {requestId: 'r'},
      inputs: [{type: 'Bid', value: {amount: 1, bidder: 'Bartholomew'}}, {type: 'Whisper'}],
      batches: [{type: 'Bud', count: 2},
                {type: 'Bid', columns: [{field: 'Bid.amount', ints: [2, 3, -4]},
                                        {field: 'Bid.bidder', strings: ['Bartholomew', 'A', 'B']}]}]})");
  const std::uint64_t revision = daemon->status().stamp().revision();
  auto first = std::async([&] { return status_of([&] { daemon->client.call(request); }); });
  REQUIRE(wait_until([&] { return daemon->status().stamp().revision() > revision; }, test_timeout));
  daemon->call<ReloadPluginRequest>("{name: 'referee'}");
  if (snapshots) daemon->call<SnapshotRequest>();
  // This write is answered once it is on disk, with all that came before it.
  daemon->spawn();
  daemon->kill();
  CHECK_THAT(first.get(), StartsWith("UNAVAILABLE"));

  daemon = std::make_unique<Daemon>(flags);
  daemon->step();
  const EmitResponse response = daemon->client.call(request);
  const std::string too_long =
      "INVALID the size in bytes of Bid.bidder is 11, and the limit is 8 (limits.string_bytes)";
  const std::string unknown = R"(INVALID unknown type "Bud"; did you mean "Bid"?)";
  CHECK(verdict_lines(response) == Lines{too_long, "UNREAD", "0.0 " + unknown, "0.1 " + unknown,
                                         "1.0 " + too_long, "1.1 ACCEPTED",
                                         "1.2 CANCELLED too low"});
  const Lines lots = daemon->query("{selector: {allOf: ['Lot']}, fields: ['Lot']}");
  REQUIRE(lots.size() == 1);
  CHECK_THAT(lots[0], EndsWith("Lot.price=3"));

  daemon->kill();
  daemon = std::make_unique<Daemon>(flags);
  CHECK(verdict_lines(daemon->client.call(request)) == verdict_lines(response));
}

TEST_CASE("the retry of an Emit that had only invalid inputs gets their verdicts") {
  const SmallBank bank;
  const std::string request =
      "{isolateInvalid: true, inputs: [{type: 'Gift'}], options: {requestId: 'r'}}";
  const Lines verdicts{R"(INVALID unknown type "Gift")"};
  CHECK(verdict_lines(bank.emit(request)) == verdicts);
  CHECK(verdict_lines(bank.emit(request)) == verdicts);
  CHECK(bank.daemon.metrics()[R"(orrery_inputs_total{outcome="invalid"})"] == 1);
}

TEST_CASE("a limit on the whole of an Emit fails it, even with isolate_invalid") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("referee")},
                      {"ORRERY_LIMITS_INPUT_BYTES=65536"});
  const auto status_with = [&](const std::string& batches) {
    return daemon.failure_status<EmitRequest>(
        "{isolateInvalid: true, skipVerdicts: true, batches: [$0]}", batches);
  };
  const auto exhausted = StartsWith("RESOURCE_EXHAUSTED");
  CHECK_THAT(status_with("{type: 'Whisper', count: 4294967295}, {type: 'Bud', count: 2}"),
             exhausted && Contains("4294967297, and the limit is 400000"));
  CHECK_THAT(status_with("{type: 'Bud', count: 300}"), exhausted && Contains("limits.input_bytes"));
  CHECK_THAT(status_with(substitute("{type: 'Bid', columns: [{field: 'Bid.amount', ints: [1]},"
                                    " {field: 'Bid.bidder', strings: ['$0']}]}",
                                    std::string(70'000, 'x'))),
             exhausted && Contains("limits.input_bytes"));
  EmitRequest many;
  for (int i = 0; i <= 10'000; ++i) many.add_batches()->set_type("Whisper");
  CHECK_THAT(daemon.failure_status(many), exhausted && Contains("the number of batches"));
}

TEST_CASE("the rows that only a count gives are limited, and so are repeats of one reason") {
  const Daemon daemon({"--plugin", test_plugin("referee")});
  const auto bare = parse<EmitRequest>(
      "{isolateInvalid: true, batches: [{type: 'x', count: 1000}, {type: 'Whisper', count: 25}]}");
  CHECK_THAT(status_of([&] { daemon.client.call(bare); }),
             StartsWith("RESOURCE_EXHAUSTED") && Contains("is 1025, and the limit is 1024"));

  auto request = parse<EmitRequest>(
      "{isolateInvalid: true, batches: [{type: 'Bud'}, {type: 'x', count: 1024}]}");
  request.mutable_batches(0)->mutable_senders()->Resize(5000, 1);
  const EmitResponse response = daemon.client.call(request);
  CHECK(response.ByteSizeLong() < 80'000);
  REQUIRE(response.batches(0).verdicts_size() == 5000);
  CHECK_THAT(response.batches(0).verdicts(4999), Is("{outcome: 'OUTCOME_INVALID', omitted: true}"));
  CHECK_THAT(response.batches(1).verdicts(0).reason(), StartsWith("unknown type"));
}

TEST_CASE("a column's path is checked once, and its copies count against the request") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("village")},
                      {"ORRERY_LIMITS_STRING_BYTES=4096", "ORRERY_LIMITS_DECODED_BYTES=1048576"});
  const auto batch_with_key = [](std::size_t bytes) {
    auto request = parse<EmitRequest>(
        "{skipVerdicts: true, batches: [{type: 'Rate', columns: [{field: 'Rate.marks.$0'}]}]}",
        std::string(bytes, 'k'));
    request.mutable_batches(0)->mutable_columns(0)->mutable_uints()->Resize(500, 256);
    return request;
  };
  CHECK_THAT(daemon.failure_status(batch_with_key(4097)),
             Contains("batch 0: ") && Contains("limits.string_bytes"));
  EmitRequest request = batch_with_key(4096);
  request.set_isolate_invalid(true);
  CHECK_THAT(daemon.failure_status(request), Contains("limits.decoded_bytes"));
}

TEST_CASE("only the first invalid inputs of a call get a suggestion") {
  const Daemon daemon({"--plugin", test_plugin("referee")});
  const std::string input = GENERATE("{type: 'Bud'}", "{type: 'Bid', value: {amound: 1}}");
  auto request = parse<EmitRequest>("{isolateInvalid: true}");
  for (int i = 0; i < 17; ++i) parse_into(*request.add_inputs(), input);
  for (int call = 0; call < 2; ++call) {
    const Lines verdicts = verdict_lines(daemon.client.call(request));
    CHECK_THAT(verdicts.at(15), Contains("did you mean"));
    CHECK(verdicts.at(16) == verdicts.at(15).substr(0, verdicts.at(15).find("; did you mean")));
  }
}

}  // namespace orrery::e2e
