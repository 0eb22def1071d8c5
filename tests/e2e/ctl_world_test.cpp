#include "ctl.hpp"

namespace orrery::e2e {

TEST_CASE("orreryctl spawns a bundle and overrides its values") {
  const Daemon daemon({"--paused", "--plugin", "million", "--set", "million.entities=0"});
  const Ctl ctl(daemon);
  const auto id = std::stoull(ctl("spawn Character Health.current=40 Transform.position=1,-2,0.1"));
  CHECK_THAT(daemon.component(id, "Health"), Is("{current: 40, max: 100}"));
  CHECK_THAT(table_lines(ctl("get $0", id)),
             Contains(Lines{"Health current=40 max=100",
                            "Transform position=1,-2,0.1 rotation=0,0,0,1 scale=1,1,1"}));
  CHECK(lines_of(ctl("spawn Prop --count 3")).size() == 3);
  CHECK(lines_of(ctl("query Sprite --ids")).size() == 3);
  CHECK(ctl("query Character --ids") == substitute("$0\n", id));
  CHECK_THAT(ctl("describe Character"), Contains("current=100 max=100"));
  CHECK(table_lines(ctl("query Transform.position.z Transform.position.x Health.max")) ==
        Lines{"ENTITY Transform.position.z Transform.position.x Health.max",
              substitute("$0 0.1 1 100", id)});

  CHECK_THAT(ctl.failure("spawn Charcter"), StartsWith("2 ") && Contains(R"(mean "Character")"));
  CHECK_THAT(ctl.failure("spawn Prop Npc"), StartsWith("2 ") && Contains("both bundles"));
  CHECK_THAT(ctl.failure("despawn Character"), StartsWith("2 ") && Contains("Health, Mass"));
  CHECK(daemon.status().entities() == 4);
}

TEST_CASE("orreryctl writes and reads back a value of every type exactly") {
  const Daemon daemon({"--paused"});
  const Ctl ctl(daemon);
  ctl("define All on:bool low:i64 high:u64 who:entity real:f64=0.1 code:string=007 note:string "
      "blob:bytes slots.0:u8 slots.1:u8 --kind sparse");
  const auto id = std::stoull(
      ctl("spawn All.on=true All.low=-9223372036854775807 All.high=18446744073709551615 "
          "All.who=9007199254740993 'All.note=true, a=b<c' All.blob=AP8= All.slots=3,4"));
  CHECK_THAT(daemon.component(id, "All"),
             Is("{on: true, low: '-9223372036854775807', high: '18446744073709551615', real: 0.1,"
                " who: '9007199254740993', code: '007', note: 'true, a=b<c', blob: 'AP8=',"
                " slots: [3, 4]}"));
  CHECK(table_lines(ctl("get $0", id)).at(1) ==
        "All on=true low=-9223372036854775807 high=18446744073709551615 who=9007199254740993 "
        R"(real=0.1 code="007" note="true, a=b<c" blob=AP8= slots=3,4)");
  CHECK(
      table_lines(ctl("query All")).at(1) ==
      substitute(R"($0 true -9223372036854775807 18446744073709551615 9007199254740993 0.1 "007" )"
                 R"("true, a=b<c" AP8= 3,4)",
                 id));
  CHECK(ctl("query All.code=007 All.who=9007199254740993 --ids") == substitute("$0\n", id));
  CHECK(ctl("query All.who=9007199254740992 --ids").empty());
  CHECK(ctl("query 'All.code != 007' --ids").empty());
  CHECK(ctl(R"(query All.code!="007" --ids)").empty());
  CHECK_THAT(ctl.failure(R"(query All.code!="007)"), StartsWith("2 ") && Contains("quotes"));
  ctl(R"(set $0 All.note="\"a\nb\u0007")", id);
  CHECK(daemon.component(id, "All").fields().at("note").string_value() == "\"a\nb\a");
  CHECK_THAT(ctl("get $0", id), Contains(R"(note="\"a\nb\u0007")"));
  CHECK_THAT(ctl("describe"), Contains("blob:bytes slots.{0,1}:u8"));
  CHECK_THAT(table_lines(ctl("describe All")),
             Catch::Matchers::VectorContains<std::string>("real f64 0.1"));
}

TEST_CASE("orreryctl defines each kind of type") {
  const Daemon daemon({"--paused"});
  const Ctl ctl(daemon);
  ctl("define Tag");
  ctl("define Owns share:f32=1 --kind relation --cascade");
  ctl("define Clock hour:u8=12 --kind resource");
  CHECK(table_lines(ctl("describe")) == Lines{"NAME KIND FIELDS", "Tag component",
                                              "Owns relation, cascade share:f32",
                                              "Clock resource hour:u8"});
  CHECK_THAT(ctl.json<DescribeResponse>("describe Tag"),
             Is("{types: [{name: 'Tag', kind: 'KIND_COMPONENT'}]}"));
  CHECK(table_lines(ctl("get")) == Lines{"resources", "Clock hour=12"});
  CHECK_THAT(ctl.failure("define Tag a:u8"), StartsWith("3 ") && Contains("ALREADY_EXISTS"));
}

TEST_CASE("orreryctl sets, removes and relates in one write, if its expectations hold") {
  const Sandbox daemon;
  const Ctl ctl(daemon);
  const auto friend_id = daemon.spawn();
  const auto id = std::stoull(ctl("spawn Health=5,9 Frozen ChildOf:$0", friend_id));
  CHECK_THAT(ctl("set Health.max=50 $0 Likes:$1 Likes:$1.amount=3 Weather.sky=grey "
                 "--remove Frozen,ChildOf --expect Health.current<6 --expect Health.max=9",
                 id, friend_id),
             StartsWith("updated 1 entity and 1 resource"));
  CHECK(table_lines(ctl("get $0 Weather", id)) ==
        Lines{substitute("entity $0", id), "Health current=5 max=50",
              substitute("Likes:$0 amount=3", friend_id), "resources",
              R"(Weather wind=3 sky="grey")"});

  CHECK_THAT(ctl.failure("set $0 Frozen --expect Health.current>5 --expect Health.max=50", id),
             StartsWith("3 ") && Contains("ABORTED"));
  CHECK_THAT(ctl.failure("set $0 Frozen --timeline 1", id), StartsWith("3 "));
  ctl("set $0 --remove Likes:$1 --timeline $2 --skip-sync", id, friend_id,
      daemon.status().stamp().timeline());
  CHECK_THAT(daemon.get(id), Is("{id: '$0', components: {Health: {current: 5, max: 50}}}", id));
}

TEST_CASE("orreryctl repeats a write with a request id, and nothing changes") {
  const Sandbox daemon;
  const Ctl ctl(daemon);
  const std::string line = "spawn Health=1,2 Position=3,4 Frozen Name=x --request-id once";
  const std::string first = ctl(line);
  for (int retry = 0; retry < 3; ++retry) CHECK(ctl(line) == first);
  CHECK(daemon.status().entities() == 1);
}

TEST_CASE("orreryctl selects by components, comparisons and relations") {
  const Sandbox daemon;
  const Ctl ctl(daemon);
  const auto a = daemon.spawn("{components: {Health: {current: 1}}}");
  const auto b = daemon.spawn(
      "{components: {Health: {current: 2}, Frozen: {}}, relations: [{type: 'Likes', target: $0}]}",
      a);
  const auto c = daemon.spawn(
      "{components: {Health: {current: 3}}, relations: [{type: 'Likes', target: $0}]}", b);
  const std::vector<std::pair<std::string, Ids>> cases{{"", {a, b, c}},
                                                       {"Frozen", {b}},
                                                       {"--without Frozen", {a, c}},
                                                       {"Health.current=2", {b}},
                                                       {"Health.current!=2", {a, c}},
                                                       {"Health.current<2", {a}},
                                                       {"Health.current<=2", {a, b}},
                                                       {"Health.current>2", {c}},
                                                       {"Health.current>=2", {b, c}},
                                                       {"Health=3,100", {c}},
                                                       {"Likes", {b, c}},
                                                       {substitute("Likes:$0", b), {c}}};
  for (const auto& [terms, expected] : cases) {
    Ids found;
    for (const auto& line : lines_of(ctl("query --ids " + terms)))
      found.push_back(std::stoull(line));
    std::ranges::sort(found);
    CAPTURE(terms);
    CHECK(found == expected);
  }
  CHECK_THAT(table_lines(ctl("query Likes --fields Frozen,Health.current,Position.x")),
             Catch::Matchers::UnorderedEquals(Lines{"ENTITY Frozen Health.current Position.x",
                                                    substitute("$0 yes 2 -", b),
                                                    substitute("$0 - 3 -", c)}));
}

TEST_CASE("orreryctl query limits a table to 20 rows, and gives every row with --ids or --json") {
  const Sandbox daemon;
  const Ctl ctl(daemon);
  ctl("spawn Health --count 2500");
  const ProcessResult brief = run(ctl.command("query Health"));
  CHECK(lines_of(brief.output).size() == 21);
  CHECK_THAT(brief.errors, StartsWith("20 of 2500 entities"));
  CHECK(lines_of(ctl("query Health --limit 0")).size() == 2501);
  CHECK(lines_of(ctl("query --ids")).size() == 2500);
  int rows = 0;
  for (const std::string& line : lines_of(ctl("query Health --json"))) {
    const auto response = parse<QueryResponse>(line);
    for (const Table& table : response.tables()) rows += table.columns(0).uints_size();
  }
  CHECK(rows == 2500);
}

TEST_CASE("orreryctl despawns by id, by selection, and everything only with --all") {
  const Sandbox daemon;
  const Ctl ctl(daemon);
  const auto parent = daemon.spawn();
  ctl("spawn ChildOf:$0", parent);
  ctl("spawn Health.current=0 --count 3");
  ctl("spawn Health --count 4");
  CHECK(ctl("despawn $0", parent) == "despawned 2 entities\n");
  CHECK_THAT(ctl.failure("despawn $0", parent), StartsWith("4 "));
  CHECK_THAT(ctl.failure("get $0", parent), StartsWith("4 ") && Contains("not alive"));
  CHECK(ctl("despawn $0 --ignore-missing", parent) == "despawned 0 entities\n");
  CHECK(ctl("despawn Health.current<1") == "despawned 3 entities\n");
  CHECK_THAT(ctl.failure("despawn"), StartsWith("2 ") && Contains("--all"));
  CHECK_THAT(ctl.failure("despawn --without Frozen"), StartsWith("2 ") && Contains("--all"));
  daemon.spawn();
  CHECK(ctl("despawn --all --without Health") == "despawned 1 entity\n");
  CHECK(ctl.json<DespawnResponse>("despawn --all").despawned() == 4);
}

TEST_CASE("orreryctl names what is wrong with a command, exits with 2 and changes nothing") {
  const Sandbox daemon;
  const Ctl ctl(daemon);
  const auto id = daemon.spawn("{components: {Health: {}, Name: {}}}");
  const std::uint64_t before = daemon.hash();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "name a command"},
      {"stauts", R"(mean "status")"},
      {"status --jsno", R"(mean "--json")"},
      {"status --timeout soon", "--timeout"},
      {"status --target localhost", "HOST:PORT"},
      {"step 0", "TICKS"},
      {"step 1 2", R"(not expect "2")"},
      {"ui --port 65536", "--port"},
      {"spawn Helth", R"(mean "Health")"},
      {"spawn Health.curent=1", R"(mean "current")"},
      {"spawn Health.current=256", "Health.current"},
      {"spawn Position.x=nan", "finite"},
      {"spawn Position=1", "needs 2 values"},
      {"spawn Health.current<1", "gives no value"},
      {"spawn Frozen=1", "no fields"},
      {"spawn Likes", "Likes:ID"},
      {"spawn Health:$0", "not a relation"},
      {"spawn Weather.wind=1", "resource"},
      {"spawn Name.text=\xFF", R"(\xff" is not UTF-8)"},
      {"spawn --count 0", "--count"},
      {"spawn --request-id ''", "empty"},
      {"set Health.current=1", "give the id"},
      {"set $0", "something to change"},
      {"set $0 --remove Health.max", "whole components"},
      {"set $0 Frozen --expect Health.max", "compares nothing"},
      {"get 18446744073709551616", "id"},
      {"get Health", "neither"},
      {"despawn Health.current", "in quotes"},
      {"despawn $0 Frozen", "either"},
      {"despawn Frozen --all", "either"},
      {"despawn Name.text==a", "one ="},
      {"despawn Likes.amount<0", "target alone"},
      {"query Position<1,2", "several fields"},
      {"query !Frozen", "cannot read"},
      {"query --ids --json", "together"},
      {"define T a", "FIELD:TYPE"},
      {"define T a:int", "u64"},
      {"define T --kind event", "--kind"},
      {"emit Health", "not an input"},
      {"observe --on add", "need a component"},
      {"observe Likes:$0 ChildOf", "same target"},
      {"watch --radius 1", "--axes"},
      {"watch --axes Health --center 0,0 --radius 1", "f32"}};
  for (const auto& [line, cause] : cases) {
    CAPTURE(line);
    CHECK_THAT(ctl.failure(line, id), StartsWith("2 orreryctl: ") && Contains(cause));
  }
  CHECK(daemon.hash() == before);
}

TEST_CASE("orreryctl escapes the world's strings, so that none can control the terminal") {
  const Sandbox daemon;
  const Ctl ctl(daemon);
  const auto id =
      daemon.spawn(R"({components: {Name: {text: 'é\u001b[2J\n\u009b\u202e\u007f"'}}})");
  for (const char* line :
       {"get $0", "query Name", "observe Name --existing --count 1", "watch Name --count 1"}) {
    CAPTURE(line);
    CHECK_THAT(ctl(line, id), Contains(R"("é\u001b[2J\n\u009b\u202e\u007f\"")"));
  }
  CHECK_THAT(ctl("get $0 --json", id), Contains(R"(\u001b[2J\n\u009b\u202e\u007f)"));
  CHECK_THAT(ctl.failure("get \x1b[2J"), Contains(R"(\u001b[2J)"));
}

TEST_CASE("orreryctl emit shows verdicts and replies, and fails unless all are accepted") {
  const Daemon daemon({"--plugin", test_plugin("referee")});
  const Ctl ctl(daemon);
  const std::string won = ctl("emit Bid amount=5 bidder=007");
  const auto lot = daemon.select("{allOf: ['Lot']}").at(0);
  CHECK(table_lines(won) == Lines{substitute(R"(Bid accepted lot=$0 thanks="007")", lot)});

  const ProcessResult mixed = run(ctl.command("emit Bid.amount=-1 Whisper Bid"));
  CHECK(mixed.exit_code == 3);
  CHECK_THAT(mixed.output,
             StartsWith("Bid      cancelled: too low\nWhisper  unread\nBid      acc"));
  CHECK_THAT(ctl.failure("emit Bid amount=13 --json"), StartsWith("3 "));
  CHECK_THAT(ctl("schedule"), Contains("1 failure") && Contains("unlucky"));
  CHECK_THAT(ctl.failure("emit Bid amuont=1"), StartsWith("2 ") && Contains(R"(mean "amount")"));
  CHECK_THAT(ctl("get Oddities"), Contains("unknown=NaN high=Infinity low=-Infinity"));

  ctl("pause");
  CHECK(ctl("emit Bid --skip-verdicts") == "queued 1 input\n");
  CHECK_THAT(ctl.failure("emit Bid --timeout 1"), StartsWith("5 ") && Contains("--timeout"));
}

}  // namespace orrery::e2e
