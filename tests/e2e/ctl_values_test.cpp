#include <sstream>

#include "ctl.hpp"

namespace orrery::e2e {
namespace {

/// Runs a Sandbox that also has types with containers and enums, which orreryctl defines.
class Market : public Sandbox {
 public:
  Market() {
    ctl("define Bag items:list:struct items.id:Item=axe items.count:u8=1 prices:map:Item:u32 "
        "tags:list:string owner:optional:entity --enum Item:u8=sword,axe,potion=7");
    ctl("define Door allows:Right state:Item slots:array:2:struct slots.id:Item slots.count:u8 "
        "--flags Right:u64=open,lock,force=9223372036854775808");
    ctl("define Notes by:map:string:string");
    ctl("define Terrain tiles:array:64:array:64:u8 --kind resource");
    ctl("define Owes items:list:u16 gold:u32 --kind relation");
  }

  /// Returns what `get` shows of one type, which is its second line.
  template <class... Values>
  std::string shown(const std::string& words, const Values&... values) const {
    return table_lines(ctl("get " + words, values...)).at(1);
  }

  const Ctl ctl{*this};
};

/// Runs `orreryctl watch` on a paused world, where every write makes a frame.
class Watching {
 public:
  Watching(const Ctl& ctl, const std::string& words) : process_(ctl.command("watch " + words)) {
    await_text(process_, "watching");
  }

  /// Waits for the line that has `text`, and returns the lines since the previous call.
  Lines until(const std::string& text) {
    const auto rest = [&] { return process_.output().substr(seen_); };
    const auto arrived = [&] { return Contains(text).match(rest()) && rest().ends_with('\n'); };
    wait_until([&] { return arrived() || process_.exit_code(); }, test_timeout);
    const std::string lines = rest();
    seen_ += lines.size();
    return table_lines(lines);
  }

 private:
  client::Process process_;
  std::size_t seen_ = 0;
};

}  // namespace

TEST_CASE("orreryctl defines containers and enums, and describes them in the same words") {
  const Market market;
  const Ctl& ctl = market.ctl;
  CHECK_THAT(table_lines(ctl("describe")),
             Contains(Lines{"Bag component items:list:struct items.id:Item items.count:u8 "
                            "prices:map:Item:u32 tags:list:string owner:optional:entity",
                            "Terrain resource tiles:array:64:array:64:u8",
                            "Item enum sword axe potion", "Right flags open lock force"}));
  CHECK(table_lines(ctl("describe Bag")) ==
        Lines{"Bag: component, defined at run time", "FIELD TYPE DEFAULT", "items list:struct []",
              "id Item axe", "count u8 1", "prices map:Item:u32 {}", "tags list:string []",
              "owner optional:entity null", "enum Item:u8 sword=0 axe=1 potion=7"});
  CHECK_THAT(ctl("describe Right"),
             StartsWith("Door") && Contains("open=1 lock=2 force=9223372036854775808"));

  ctl("define Route stops:list:struct=[{at:{x:2}}] stops.at.x:f32 stops.at.y:f32=0.1 "
      "zone:Zone=9 --open-enum Zone=home");
  CHECK(market.shown(ctl("spawn Route")) == "Route stops=[{at:{x:2,y:0.1}}] zone=9");
}

TEST_CASE("orreryctl writes whole compound values, and takes back what it prints") {
  const Market market;
  const Ctl& ctl = market.ctl;
  const auto id = std::stoull(
      ctl(R"(spawn 'Bag.items=[{id: potion, count: 2}, {}]' Bag.prices={potion:5,"sword":"6"} )"
          R"(Bag.tags=007,"a,b","null" Bag.owner=9007199254740993 Door.allows=force|open )"
          "Door.slots=axe,1,potion,2"));
  CHECK_THAT(market.component(id, "Bag"),
             Is("{items: [{id: 7, count: 2}, {id: 1, count: 1}], prices: {'0': 6, '7': 5},"
                " tags: ['007', 'a,b', 'null'], owner: '9007199254740993'}"));
  const std::string bag = R"(items=[{id:potion,count:2},{id:axe,count:1}] )"
                          R"(prices={sword:6,potion:5} tags=["007","a,b","null"] )"
                          "owner=9007199254740993";
  const std::string door =
      "allows=open|force state=sword slots=[{id:axe,count:1},{id:potion,count:2}]";
  CHECK(market.shown("$0 Bag", id) == "Bag " + bag);
  CHECK(market.shown("$0 Door", id) == "Door " + door);

  std::string terms;
  for (const auto& [type, fields] : {std::pair("Bag", bag), std::pair("Door", door)}) {
    std::istringstream words(fields);
    for (std::string word; words >> word;) terms += substitute(" $0.$1", type, word);
  }
  const auto copy = std::stoull(ctl("spawn" + terms));
  CHECK_THAT(market.component(copy, "Bag"), Is(json_of(market.component(id, "Bag"))));
  CHECK_THAT(market.component(copy, "Door"), Is(json_of(market.component(id, "Door"))));

  // A string is still all that follows the operator.
  ctl("set $0 Name={text:[a]} Health={max:3}", id);
  CHECK(market.shown("$0 Name", id) == R"(Name text="{text:[a]}")");
  CHECK(market.shown("$0 Health", id) == "Health current=100 max=3");
}

TEST_CASE("orreryctl sets, appends, removes and reads by path") {
  const Market market;
  const Ctl& ctl = market.ctl;
  const auto id =
      std::stoull(ctl("spawn Bag.items.0=sword,3 Bag.prices=sword:1,axe:2 Bag.owner=5"));
  ctl("set $0 Bag.items.0.count=4 Bag.items.1={id:potion} Bag.prices.axe=null Bag.prices.potion=9 "
      "Bag.owner=null Door.slots.1={count:6} Terrain.tiles.7.9=3",
      id);
  CHECK(market.shown("$0 Bag", id) ==
        "Bag items=[{id:sword,count:4},{id:potion,count:1}] "
        "prices={sword:1,potion:9} tags=[] owner=null");
  CHECK(market.shown("$0 Bag.items.1 Bag.prices.7 Bag.items.5.count", id) ==
        "Bag items.1={id:potion,count:1} prices.potion=9 items.5.count=null");
  CHECK(market.shown("$0 Door.slots.1", id) == "Door slots.1={id:sword,count:6}");
  CHECK(market.shown("Terrain.tiles.7.9") == "Terrain tiles.7.9=3");
  CHECK(market.shown("Weather.sky") == R"(Weather sky="")");
  CHECK(table_lines(ctl("query Bag.prices.potion Bag.items.2 Door.slots Door.slots.1.id")) ==
        Lines{"ENTITY Bag.prices.potion Bag.items.2 Door.slots Door.slots.1.id",
              substitute("$0 9 null [{id:sword,count:0},{id:sword,count:6}] sword", id)});
}

TEST_CASE("orreryctl compares whole values, paths and names") {
  const Market market;
  const Ctl& ctl = market.ctl;
  const std::string a = ctl("spawn Bag.tags=x Bag.prices.axe=2 Door.allows=open|lock");
  const std::string b = ctl("spawn Bag.items=[{id:potion}] Door.state=axe Door.slots.1.count=1");
  for (const auto& [terms, expected] :
       std::vector<std::pair<std::string, std::string>>{{"Bag.tags=[x]", a},
                                                        {"Bag.tags!=x", b},
                                                        {"Bag.prices={}", b},
                                                        {"Bag.prices.axe>1", a},
                                                        {"Bag.prices.axe=null", b},
                                                        {"Bag.items.0.id=potion", b},
                                                        {"Bag.items.0!=null", b},
                                                        {"Door.allows=lock|open", a},
                                                        {"Door.state!=sword", b},
                                                        {"Door.slots=[{count:0},{count:1}]", b}}) {
    CAPTURE(terms);
    CHECK(ctl("query --ids " + terms) == expected);
  }
  ctl("set $0 Bag.tags.1=y --expect Bag.tags=x", a);
  CHECK_THAT(ctl.failure("set $0 Bag.tags.1=z --expect Bag.tags=x", a), StartsWith("3 "));
}

TEST_CASE("orreryctl names the part that is wrong in a value, a path or a declaration") {
  const Market market;
  const auto id = std::stoull(market.ctl("spawn Bag Door"));
  const std::uint64_t before = market.hash();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"spawn Bag.itmes.0.count=1", R"(mean "items.0.count")"},
      {"spawn Bag.items.0.cuont=1", R"(Bag.items.0 has no field "cuont"; did you mean "count")"},
      {"spawn Bag.items=[{},{cuont:1}]", R"(Bag.items.1 has no field "cuont"; did you mean)"},
      {"spawn Bag.items=[{id:potoin}]", R"(mean "potion")"},
      {"spawn Bag.prices.potoin=1", R"(mean "potion")"},
      {"spawn Bag.prices={potoin:1}", R"(mean "potion")"},
      {"spawn Door.allows=open|lcok", R"(mean "lock")"},
      {"spawn Door.state=helmet", "sword, axe, potion"},
      {"spawn Door.state=word", R"(mean "sword")"},
      {"spawn Door.allows=open,lock", "joined with |, as in 'open|lock'"},
      {"spawn Bag.items[0].count=1", R"(as in "items.0.count")"},
      {"spawn Bag.prices.axe=1.5", "Bag.prices.axe takes a whole number, not 1.5"},
      {"spawn Bag.prices.axe=-1", "Bag.prices.axe takes 0 to 4294967295, not -1"},
      {"spawn Bag.items=axe,2", R"(at "axe,2")"},
      {"spawn Bag.tags=a]", "did not open"},
      {R"(spawn Bag.tags="a)", R"(the string "a;)"},
      {"asset push bad.csv", "the world has no assets"},
      {"spawn Door.state=200", "sword, axe, potion"},
      {"spawn Door.allows=", "given nothing"},
      {"spawn Bag.tags=", "an empty value is []"},
      {"spawn Bag.prices.=1", "empty step"},
      {"spawn Bag.items.x=1", "takes an index"},
      {"set $0 Bag.items.1.count=1", "no element 1"},
      {"spawn Door.slots.2.count=1", "from 0 to 1"},
      {"spawn Door.slots=[{}]", "has 2 elements"},
      {"spawn Door.state.x=1", "has no part"},
      {"spawn Bag.items=[{count:256}]", "Bag.items.0.count"},
      {"spawn Bag.items=[1]", "Bag.items.0 needs an object"},
      {"spawn Bag.tags=[a", "needs a comma or ] at the end"},
      {"spawn Bag.tags=[a]]", "nothing more"},
      {"spawn Bag.tags=[a,,b]", "Bag.tags.1 needs a value"},
      {"spawn 'Bag.tags=[a,<3 more>]'", "Bag.tags.1"},
      {"spawn Bag.prices={axe:1,1:2}", "twice"},
      {"despawn Bag={}", "compares no field"},
      {"despawn Door.slots!=axe,1,axe,1", "several fields"},
      {"query --without Bag.tags", "whole components"},
      {"query --fields Owes", "--relations"},
      {"watch Weather.wind=1", "not the name"},
      {"define T a:list", "list:TYPE"},
      {"define T a:lsit:u8", R"(mean "list")"},
      {"define T a:Itme", R"(mean "Item")"},
      {"define T a:array:0:u8", "length"},
      {"define T a:map:f32:u8", "key"},
      {"define T a:list:struct", "no members"},
      {"define T a:E --enum E", "NAME=A,B"},
      {"define T a:E --enum E:f32=x", "integer"},
      {"define T a:E --enum E:u8=x=256", "fit"},
      {"define T a:E --enum E=x --flags E=y", "twice"}};
  for (const auto& [line, cause] : cases) {
    CAPTURE(line);
    CHECK_THAT(market.ctl.failure(line, id), StartsWith("2 orreryctl: ") && Contains(cause));
  }
  CHECK(market.hash() == before);
}

TEST_CASE("orreryctl cuts long values short, and shows them whole with --full") {
  const Market market;
  const Ctl& ctl = market.ctl;
  std::string tags = R"("0")";
  for (int i = 1; i < 100; ++i) tags += substitute(R"(,"$0")", i);
  const auto id = std::stoull(ctl("spawn Bag.tags=$0", tags));
  for (const std::string line : {"get $0", "query Bag.tags", "watch Bag.tags --count 1",
                                 "observe Bag --existing --count 1"}) {
    CAPTURE(line);
    const ProcessResult cut = run(ctl.command(substitute(line, id)));
    CHECK_THAT(cut.output, Contains(R"(["0","1",)") && Contains(" more>]") && !Contains("\"99\""));
    CHECK_THAT(cut.errors, Contains("--full"));
    CHECK_THAT(ctl(line + " --full", id), Contains('[' + tags + ']'));
  }
  CHECK(ctl("get Terrain").size() < 250);
  CHECK(ctl("describe Terrain").size() < 250);
  CHECK(ctl("get Terrain --full").size() > std::size_t{64} * 64 * 2);
}

TEST_CASE("orreryctl shows a map's keys as text, and takes any key in a path") {
  const Market market;
  const Ctl& ctl = market.ctl;
  const std::string key = R"("a.b=c,\\\"\u001b[2J\n")";
  const auto id = std::stoull(ctl(R"(spawn Notes.by.$0="\u202e")", key));
  CHECK_THAT(market.component(id, "Notes"), Is(R"({by: {$0: '\u202e'}})", key));
  for (const char* line :
       {"get $0", "query Notes", "observe Notes --existing --count 1", "watch Notes --count 1"}) {
    CAPTURE(line);
    CHECK_THAT(ctl(line, id), Contains('{' + key + R"(:"\u202e"})"));
  }
  CHECK(table_lines(ctl("query Notes --fields Notes.by.$0,Frozen", key)) ==
        Lines{"ENTITY Notes.by." + key + " Frozen", substitute(R"($0 "\u202e" -)", id)});
  CHECK(market.shown("$0 Notes.by.$1", id, key) == "Notes by." + key + R"(="\u202e")");
  ctl(R"(set $0 Notes.by.$1=null Notes.by.x\.y\=z=1 Notes.by.""=2)", id, key);
  CHECK(market.shown("$0", id) == R"(Notes by={"":"2","x.y=z":"1"})");
}

TEST_CASE("orreryctl selects by id and by missing relations, and lists relations") {
  const Market market;
  const Ctl& ctl = market.ctl;
  const auto a = std::stoull(ctl("spawn Health"));
  const auto b = std::stoull(ctl("spawn Health Likes:$0 Owes:$0.items=4,5", a));
  const auto c = std::stoull(ctl("spawn Frozen Likes:$0", b));
  CHECK(ctl("query --ids $0 $1 Health", a, c) == substitute("$0\n", a));
  CHECK(ctl("query --ids --without Likes") == substitute("$0\n", a));
  CHECK(ctl("query --ids Likes --without Likes:$0", a) == substitute("$0\n", c));
  CHECK(table_lines(ctl("query $0 Health.max --relations Likes,Owes.items", b)) ==
        Lines{"ENTITY Health.max", substitute("$0 100", b), "", "SOURCE RELATION VALUE",
              substitute("$0 Likes:$1 amount=1", b, a),
              substitute("$0 Owes:$1 items=[4,5]", b, a)});
  CHECK(ctl.json<QueryResponse>("query Likes").relations().empty());
  CHECK(ctl("despawn Health --without Owes") == "despawned 1 entity\n");
}

TEST_CASE("orreryctl lists an enum's names, and suggests none that is far off") {
  const Market market;
  market.ctl("define Pile of:Ware --enum Ware=wood,stone");
  CHECK_THAT(market.ctl.failure("spawn Pile.of=sword"),
             Contains("wood, stone") && !Contains("did you mean"));
}

TEST_CASE("orreryctl set keeps the other fields of a relation, unless it removes it first") {
  const Market market;
  const Ctl& ctl = market.ctl;
  const auto b = std::stoull(ctl("spawn Health"));
  const auto a = std::stoull(ctl("spawn Health"));
  const auto owes = [&](const char* fields) { return substitute("Owes:$0 ", b) + fields; };
  ctl("set $0 Owes:$1.items=4", a, b);
  ctl("set $0 Owes:$1.gold=8", a, b);
  ctl("set $0 Owes:$1.items.1=5", a, b);
  ctl("set $0 Owes:$1", a, b);
  CHECK(market.shown("$0 Owes", a) == owes("items=[4,5] gold=8"));
  CHECK_THAT(ctl.failure("set $0 Owes:$1.gold=9 --expect Owes.gold=7", a, b), StartsWith("3 "));
  ctl("set $0 Owes:$1.gold=9 --expect Owes.gold=8", a, b);
  ctl("set $0 Owes:$1.gold=2 --remove Owes:$1", a, b);
  CHECK(market.shown("$0 Owes", a) == owes("items=[] gold=2"));
}

TEST_CASE("orreryctl set makes a relation for those that lack it, and a retry changes nothing") {
  const Market market;
  const Ctl& ctl = market.ctl;
  const auto b = std::stoull(ctl("spawn Health"));
  const auto has = std::stoull(ctl("spawn Health"));
  const auto lacks = std::stoull(ctl("spawn Health"));
  const auto twice = [&](const std::string& line) {
    const std::string first = ctl(line + " --json", has, lacks, b);
    const std::uint64_t before = market.hash();
    CHECK(lines_of(first).size() == 1);
    CHECK(ctl(line + " --json", has, lacks, b) == first);
    CHECK(market.hash() == before);
  };
  twice("set $0 Owes:$2.items=4,5 Owes:$1.gold=1 --request-id one");

  const std::uint64_t before = market.hash();
  for (const std::string refused :
       {"--expect Health.max=1", "--expect Owes.gold=0", "--request-id one", "Likes:999", "999"}) {
    CAPTURE(refused);
    CHECK_THAT(ctl.failure("set $0 $1 Owes:$2.gold=8 " + refused, has, lacks, b), !StartsWith("0"));
    CHECK(market.hash() == before);
  }
  twice("set $0 $1 Owes:$2.gold=8 --request-id two");
  CHECK(market.shown("$0 Owes:$1", has, b) == substitute("Owes:$0 items=[4,5] gold=8", b));
  CHECK(market.shown("$0 Owes:$1", lacks, b) == substitute("Owes:$0 items=[] gold=8", b));
}

TEST_CASE("orreryctl get shows one relation, and says what an entity lacks") {
  const Market market;
  const Ctl& ctl = market.ctl;
  const auto b = std::stoull(ctl("spawn Health"));
  const auto c = std::stoull(ctl("spawn Health"));
  const auto a = std::stoull(ctl("spawn Frozen Owes:$0.gold=1 Owes:$1.gold=2", b, c));
  CHECK(table_lines(ctl("get $0 Owes:$1.gold", a, c)) ==
        Lines{substitute("entity $0", a), substitute("Owes:$0 gold=2", c)});
  CHECK(ctl.failure("get $0 Frozen Owes Bag Owes:$0", a) ==
        substitute("0 entity $0 has no Bag\nentity $0 has no Owes:$0\n", a));
}

TEST_CASE("orreryctl watch follows resources, and shows a change to a part by its path") {
  const Market market;
  const Ctl& ctl = market.ctl;
  ctl("spawn Health");
  Watching watch(ctl, "Terrain Weather.wind");
  const Lines first = watch.until("Weather");
  REQUIRE(first.size() == 2);
  CHECK_THAT(first[0], StartsWith("tick 0 resource Terrain.tiles=[[0,0,"));
  CHECK(first[1] == "tick 0 resource Weather.wind=3");
  ctl("set Terrain.tiles.7.9=3 Weather.sky=grey");
  CHECK(watch.until("Terrain") == Lines{"tick 0 resource Terrain.tiles.7.9=3"});
}

TEST_CASE("orreryctl watch follows ids and relations, with the edits of their values") {
  const Market market;
  const Ctl& ctl = market.ctl;
  std::string numbers = "0";
  for (int i = 1; i < 300; ++i) numbers += substitute(",$0", i);
  std::string notes = "k:v";
  for (int i = 0; i < 100; ++i) notes += substitute(",k$0:v", i);
  const auto other = std::stoull(ctl("spawn Bag Notes"));
  const auto id = std::stoull(ctl("spawn Bag.tags=$0 Notes.by=$1 Door", numbers, notes));
  Watching watch(ctl, substitute("$0 Bag Notes Door --relations Owes", id));
  CHECK(watch.until("entered").size() == 1);

  const auto change = [&](const std::string& terms, const std::string& text) {
    ctl(substitute("set $0 ", id) + terms, other);
    return watch.until(text);
  };
  const auto updated = [&](const std::string& text) {
    return Lines{substitute("tick 0 updated $0 ", id) + text};
  };
  CHECK(change("Bag.tags.300=new", "Bag") == updated(R"(Bag.tags[300:300]=["new"])"));
  CHECK(change("Bag.tags.2=null", "Bag") == updated("Bag.tags[2:3]=[]"));
  CHECK(change("Notes.by.k7=null", "Notes") == updated("Notes.by.k7=<removed>"));
  CHECK(change(R"(Notes.by."a=\u001b"=b)", "Notes") == updated(R"(Notes.by."a=\u001b"="b")"));
  CHECK(change("Door.slots.1.id=potion", "Door") == updated("Door.slots.1.id=potion"));

  const std::string link = substitute("$0 Owes:$1", id, other);
  CHECK_THAT(change("Owes:$0.items=" + numbers, "Owes").at(0),
             StartsWith("tick 0 related " + link + " items=[0,1,2,"));
  CHECK(change("Owes:$0.items=" + numbers + ",7", "Owes") ==
        Lines{"tick 0 related " + link + " items[300:300]=[7]"});
  CHECK(change("--remove Owes", "Owes") == Lines{"tick 0 unrelated " + link});
}

TEST_CASE("orreryctl emit gives the defaults at any depth, and shows replies and events by name") {
  const Daemon daemon({"--plugin", test_plugin("homestead")});
  const Ctl ctl(daemon);
  const auto id = std::stoull(ctl("spawn Bag"));
  client::Process observe(ctl.command("observe Received --count 1"));
  await_text(observe, "observing");
  const std::string stacks = "[{item:shield,count:1},{item:potion,count:4}]";
  CHECK(table_lines(ctl("emit Give to=$0 stacks=[{},{item:shield}] stacks.0=null stacks.1.count=4 "
                        "note=gift",
                        id)) ==
        Lines{"Give accepted slots=" + stacks + " weights={potion:8,shield:50}"});
  CHECK(observe.wait(test_timeout) == 0);
  CHECK_THAT(observe.output(), EndsWith("Received stacks=" + stacks + '\n'));
  CHECK_THAT(ctl("get $0", id), Contains(R"(hand=null label="gift")"));
  CHECK_THAT(ctl.failure("emit Give stacks.1.count=1"), StartsWith("2 ") && Contains("element 1"));
  CHECK_THAT(ctl.failure("emit Dig ground=wtaer"), StartsWith("2 ") && Contains(R"(mean "water")"));
}

TEST_CASE("orreryctl knows a plugin's enums by name, and leaves them numbers in --json") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("homestead")});
  const Ctl ctl(daemon);
  const auto id = std::stoull(ctl("spawn Pioneer Settler.traits=flies|swims Settler.belt=0,1,2,3"));
  CHECK(table_lines(ctl("query Settler")).at(1) ==
        substitute("$0 sword swims|flies 0 [{item:sword,count:1},{item:shield,count:3}]", id));
  CHECK_THAT(ctl("get $0 --json", id), Contains(R"("traits":5)"));
  CHECK_THAT(ctl("describe Pioneer"), Contains("slots=[{item:sword,count:1},{item:potion,"));
  ctl("define Spot at:array:2:f32");
  ctl("set $0 Spot.at=3,4", id);
  CHECK(table_lines(ctl("watch Spot --axes Spot.at --center 3,3 --radius 1 --count 1")) ==
        Lines{substitute("tick 0 entered $0 Spot.at=[3,4]", id)});
  ctl("define Perks of:map:Trait:bool");
  ctl("set $0 Perks.of={flies|swims:true}", id);
  ctl("set $0 Perks.of.climbs|flies=false", id);
  CHECK_THAT(ctl("get $0", id), Contains("of={swims|flies:true,climbs|flies:false}"));
}

TEST_CASE("orreryctl watch shows the right names after a reload has renumbered an enum") {
  const Folder folder;
  folder.write("armoury.so", read_file(test_plugin("armoury1")));
  const Daemon daemon({"--paused", "--plugin", folder.path("armoury.so")});
  const Ctl ctl(daemon);
  const auto id = std::stoull(ctl("spawn Bag"));
  Watching watch(ctl, "Bag.held");
  watch.until("entered");
  folder.write("armoury.so", read_file(test_plugin("armoury2")));
  ctl("reload armoury");
  ctl("set $0 Bag.held=axe", id);
  CHECK_THAT(watch.until("axe").back(), EndsWith(" Bag.held=axe"));
}

TEST_CASE("orreryctl puts together a value that is too large for one response") {
  const Market market;
  const Ctl& ctl = market.ctl;
  const auto id = std::stoull(ctl("spawn Bag"));
  const std::string page(900'000, 'x');
  std::string whole;
  for (int i = 0; i < 6; ++i) {
    market.call<UpdateRequest>("{entities: ['$0'], set: {Bag: {'tags.$1': '$1$2'}}}", id, i, page);
    whole += substitute(R"($0"$1$2")", i == 0 ? "[" : ",", i, page);
  }
  ctl("spawn Bag.tags=small");
  for (const std::string line : {"query Bag.tags Bag.owner", "watch Bag --count 1"}) {
    CAPTURE(line);
    const std::string cut = ctl(line);
    CHECK_THAT(cut, Contains(R"(["0xxx)") && Contains("<5 more>]") && Contains(R"(["small"])"));
    CHECK(lines_of(cut).size() == (line.starts_with("query") ? 3 : 2));
    const bool is_whole = ctl(line + " --full").find(whole + ']') != std::string::npos;
    CHECK(is_whole);
  }
}

}  // namespace orrery::e2e
