#include <filesystem>
#include <fstream>

#include "../../../client/temporary_folder.hpp"
#include "sim.hpp"

namespace orrery::test {
namespace {

/// It is not described, and can be neither copied nor moved.
struct PriceList {
  explicit PriceList(std::string_view given) : text(given), first(std::stoi(std::string(given))) {
    ++alive;
  }
  PriceList(const PriceList&) = delete;
  PriceList& operator=(const PriceList&) = delete;
  ~PriceList() { --alive; }

  static inline int alive = 0;
  std::string_view text;
  int first;
};

struct RawFile {
  std::vector<std::byte> bytes;
};

struct PriceTag {
  std::int32_t each = 0;
  std::int32_t chunk = 0;
  std::int32_t matched = 0;
};
ORRERY_COMPONENT(PriceTag, each, chunk, matched);

PriceList parse_prices(std::string_view text) { return PriceList(text); }
RawFile keep_bytes(std::span<const std::byte> bytes) { return {{bytes.begin(), bytes.end()}}; }

std::string text_given_for(std::string_view bytes) {
  Sim sim;
  sim.app.asset<std::string>("a.txt", [](const std::string& text) { return text; });
  sim.app.set_asset("a.txt", bytes);
  return sim.world.asset<std::string>();
}

}  // namespace

TEST_CASE("systems, predicates, loops and observers read an asset, and see it replaced") {
  Sim sim(2);
  sim.app.asset<PriceList>("prices.txt", parse_prices);
  int by_run = 0;
  int by_observer = 0;
  sim.app.system("each").each([](PriceTag& tag, const PriceList& list) { tag.each = list.first; });
  sim.app.system("chunk").after("each").each_chunk(
      [](Columns<PriceTag> tags, const PriceList& list) {
        std::ranges::fill(tags.field(&PriceTag::chunk), list.first);
      });
  sim.app.system("dear")
      .after("chunk")
      .where([](const PriceList& list) { return list.first > 10; })
      .each([](PriceTag& tag) { ++tag.matched; });
  sim.app.system("run").run([&](const PriceList& list) { by_run = list.first; });
  sim.world.on_spawned("greet",
                       [&](World& world, Entity) { by_observer = world.asset<PriceList>().first; });

  sim.app.set_asset("prices.txt", "7");
  const Entity entity = sim.world.spawn(PriceTag{});
  const auto seen = [&] {
    const auto tag = sim.world.get<PriceTag>(entity);
    return Numbers{tag.each, tag.chunk, tag.matched, by_run};
  };
  sim.tick();
  CHECK(seen() == Numbers{7, 7, 0, 7});
  CHECK(by_observer == 7);

  sim.app.set_asset("./prices.txt", "20");
  sim.tick();
  CHECK(seen() == Numbers{20, 20, 1, 20});
  sim.world.query().each([](PriceTag& tag, const PriceList& list) { tag.each = -list.first; });
  CHECK(seen()[0] == -20);
}

TEST_CASE("an app with no daemon reads its assets from their folder as it starts") {
  const client::TemporaryFolder folder;
  App app({.workers = 1, .asset_dir = folder.path(), .max_asset_bytes = 8});
  app.asset<PriceList>("prices.txt", parse_prices);
  int at_start_up = 0;
  app.system("open", Phase::startup).run([&](const PriceList& list) { at_start_up = list.first; });
  const std::string path = folder.path() / "prices.txt";

  CHECK_THROWS_WITH(app.world().asset<PriceList>(), Contains("not loaded until the app starts"));
  CHECK_THROWS_WITH(app.tick(), Contains(path + " does not exist"));
  std::filesystem::create_directory(path);
  CHECK_THROWS_WITH(app.tick(), Contains("cannot read the asset " + path));
  std::filesystem::remove(path);
  std::ofstream(path) << "123456789";
  CHECK_THROWS_WITH(app.start(), Contains(path + " has 9 bytes, and the limit is 8"));
  std::ofstream(path) << "12345678";
  app.tick();
  CHECK(at_start_up == 12345678);
}

TEST_CASE("bytes that any parser of a file rejects change nothing, and the error names the file") {
  Sim sim;
  sim.app.asset<RawFile>("prices.txt", keep_bytes);
  sim.app.asset<PriceList>("prices.txt", parse_prices);
  sim.app.set_asset("prices.txt", "5");
  const std::uint64_t hash = sim.world.hash();
  CHECK_THROWS_WITH(sim.app.set_asset("prices.txt", "five"),
                    StartsWith("cannot parse \"prices.txt\": stoi"));
  CHECK_THROWS_WITH(sim.app.set_asset("price.txt", "6"), Contains("did you mean \"prices.txt\""));
  CHECK(sim.world.asset<RawFile>().bytes.size() == 1);
  CHECK(sim.world.hash() == hash);
}

TEST_CASE("a text parser gets the same text however it was saved, and a binary one every byte") {
  for (const char* saved : {"a,b\n\nc\n",
                            "\xEF\xBB\xBF"
                            "a,b\r\n\r\nc\r\n",
                            "a,b\r\rc\r"}) {
    CHECK(text_given_for(saved) == "a,b\n\nc\n");
  }
  CHECK(text_given_for("").empty());
  CHECK_THROWS_WITH(text_given_for(std::string("\xFF\xFEz\0", 4)), Contains("save it as UTF-8"));
  CHECK_THROWS_WITH(text_given_for(std::string("z\0", 2)), Contains("it is not text"));

  Sim sim;
  sim.app.asset<RawFile>("map.bin", keep_bytes);
  const std::string bytes("\xEF\xBB\xBF\r\n\0\r", 7);
  sim.app.set_asset("map.bin", bytes);
  CHECK(std::ranges::equal(sim.world.asset<RawFile>().bytes, std::as_bytes(std::span(bytes))));
}

TEST_CASE("an asset's value may point into its text, and is destroyed once") {
  {
    Sim sim;
    sim.app.asset<PriceList>("prices.txt", parse_prices);
    sim.app.set_asset("prices.txt", "1");
    sim.app.set_asset("prices.txt", "2" + std::string(100, ' '));
    CHECK(sim.world.asset<PriceList>().text == "2" + std::string(100, ' '));
    CHECK(PriceList::alive == 1);
  }
  CHECK(PriceList::alive == 0);
}

TEST_CASE("the hash covers what an asset's parser was given") {
  const auto hash_with = [](std::string_view bytes) {
    Sim sim;
    sim.app.asset<PriceList>("prices.txt", parse_prices);
    sim.app.set_asset("prices.txt", bytes);
    return sim.world.hash();
  };
  CHECK(hash_with("1\n") != hash_with("2\n"));
  CHECK(hash_with("1\n") == hash_with("1\r\n"));
}

TEST_CASE("a misused asset is refused with the way out") {
  Sim sim;
  CHECK_THROWS_WITH(sim.world.query().each([](const RawFile&) {}),
                    Contains("RawFile is no asset") && Contains("ORRERY_COMPONENT"));
  CHECK_THROWS_WITH(sim.app.asset<RawFile>("", keep_bytes), Contains("the name of a file"));
  sim.app.asset<RawFile>("a.bin", keep_bytes);
  CHECK_THROWS_WITH(sim.app.asset<RawFile>("b.bin", keep_bytes), Contains("a struct of its own"));

  sim.app.set_asset("a.bin", "");
  sim.app.system("meddle").run([&](World&) {
    CHECK_THROWS_WITH(sim.app.set_asset("a.bin", "x"), Contains("inside a system"));
  });
  sim.tick();
}

TEST_CASE("plugins in one program share an asset, and one that fails to build leaves none") {
  Sim sim;
  const auto build = [](App& app) { app.asset<PriceList>("prices.txt", parse_prices); };
  const auto fail = [](App& app) {
    app.asset<RawFile>("missing.bin", keep_bytes);
    throw std::runtime_error("no licence");
  };
  sim.app.add_plugin({.name = "shop", .build = build});
  sim.app.add_plugin({.name = "bank", .build = build});
  CHECK_THROWS(sim.app.add_plugin({.name = "broken", .build = fail}));
  sim.app.set_asset("prices.txt", "3");
  sim.tick();
  CHECK(sim.world.asset<PriceList>().first == 3);
}

}  // namespace orrery::test
