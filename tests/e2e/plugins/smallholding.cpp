// Holds large and nested values. An input changes the large ones a little, and another changes the
// nested ones at random.

#include <array>
#include <iterator>
#include <map>
#include <optional>
#include <orrery/orrery.hpp>
#include <string>
#include <vector>

namespace smallholding {

using namespace orrery;

/// It has padding, so its memory is not its packed form.
struct Soil {
  std::uint8_t kind = 0;
  std::uint16_t height = 0;
};
ORRERY_STRUCT(Soil, kind, height);

struct Terrain {
  std::array<std::array<std::uint16_t, 512>, 512> tiles{};
};
ORRERY_RESOURCE(Terrain, tiles);

struct Plot {
  std::array<std::uint8_t, std::size_t{512} * 512> tiles{};
};
ORRERY_COMPONENT(Plot, tiles);

struct Annals {
  std::vector<std::uint32_t> years;
  std::map<std::string, std::uint32_t> gold;
  std::map<std::string, std::vector<std::string>> books;
};
ORRERY_RESOURCE(Annals, years, gold, books);

struct Chore {
  std::string what;
  std::uint32_t number = 0;
};
ORRERY_INPUT(Chore, what, number);

struct Tool {
  std::uint8_t wear = 0;
  std::string name;
  std::optional<std::vector<std::int16_t>> charms;
};
ORRERY_STRUCT(Tool, wear, name, charms);

struct Shed {
  float x = 0, y = 0;
  std::vector<Tool> tools;
  std::map<std::string, std::vector<Soil>> beds;
  std::optional<Tool> held;
};
ORRERY_COMPONENT(Shed, x, y, tools, beds, held);

struct Lends {
  std::int16_t days = 0;
  std::vector<Tool> tools;
};
ORRERY_RELATION(Lends, days, tools);

struct Market {
  std::int16_t day = 0;
  std::map<std::int16_t, Tool> stock;
  std::array<Soil, 600> stalls{};
};
ORRERY_RESOURCE(Market, day, stock, stalls);

struct Stir {
  std::uint32_t seed = 0;
};
ORRERY_INPUT(Stir, seed);

/// Makes one small change to any value. Numbers are few, so that equal elements are common.
struct Stirrer {
  template <std::integral T>
  void change(T& number) {
    number = static_cast<T>(random.below(4));
  }
  void change(std::string& text) {
    const std::array texts{"", "0", "a.b", "c\\d", "a long name, to make edits worth their while"};
    text = texts[random.below(texts.size())];
  }
  void change(Soil& soil) { random.chance(0.5F) ? change(soil.kind) : change(soil.height); }
  void change(Tool& tool) {
    const std::uint32_t member = random.below(3);
    member == 0 ? change(tool.wear) : member == 1 ? change(tool.name) : change(tool.charms);
  }
  template <class T>
  void change(std::optional<T>& optional) {
    random.chance(0.1F) ? optional.reset() : change(optional ? *optional : optional.emplace());
  }
  template <class T>
  void change(std::vector<T>& list) {
    const auto at = list.begin() + random.below(static_cast<std::uint32_t>(list.size()) + 1);
    if (at != list.end() && random.chance(0.6F)) {
      return random.chance(0.4F) ? static_cast<void>(list.erase(at)) : change(*at);
    }
    change(*list.insert(at, random.chance(0.1F) ? 12 : 1, T{}));
  }
  template <class K, class T>
  void change(std::map<K, T>& map) {
    K key{};
    change(key);
    random.chance(0.1F) ? static_cast<void>(map.erase(key)) : change(map[key]);
  }

  void change(World& world, Entity entity, Entity other) {
    const std::uint32_t choice = random.below(8);
    if (choice < 4) {
      Shed shed = world.try_get<Shed>(entity).value_or(Shed{});
      if (choice == 0) shed.x = static_cast<float>(random.below(8));
      choice < 2 ? change(shed.tools) : choice == 2 ? change(shed.beds) : change(shed.held);
      world.set(entity, shed);
    } else if (choice < 6) {
      const std::optional<Value> old = world.relation(entity, other, world.type<Lends>());
      Lends lends = old ? old->as<Lends>() : Lends{};
      random.chance(0.3F) ? change(lends.days) : change(lends.tools);
      world.relate(entity, other, lends);
    } else if (random.chance(0.1F)) {
      random.chance(0.8F) ? world.unrelate<Lends>(entity, other) : world.remove<Shed>(entity);
    } else {
      auto& market = world.resource<Market>();
      if (random.chance(0.1F)) change(market.day);
      choice == 6 ? change(market.stock)
                  : change(market.stalls[std::size_t{30} * random.below(20)]);
    }
  }

  Random random;
};

void write_books(Annals& annals, std::uint32_t letters) {
  std::string saga;
  while (saga.size() < letters) saga += "a\xE2\x82\xAC";
  annals.books["saga"] = {"preface", saga, "index"};
  annals.books["tale"] = {"end"};
}

void do_chore(World& world, const Chore& chore) {
  auto& annals = world.resource<Annals>();
  auto& years = annals.years;
  const auto& [what, number] = chore;
  if (what == "dig") {
    ++world.resource<Terrain>().tiles[number / 512][number % 512];
    world.query().each([&](Plot& plot) { ++plot.tiles[chore.number]; });
  }
  for (std::uint32_t i = 0; what == "years" && i < number; ++i) years.push_back(i);
  for (std::uint32_t i = 0; what == "gold" && i < number; ++i) annals.gold[std::to_string(i)] = i;
  if (what == "pop_front" || what == "turn") years.erase(years.begin());
  if (what == "push" || what == "turn") years.push_back(number);
  if (what == "push_front") years.insert(years.begin(), number);
  if (what == "pay") ++annals.gold[std::to_string(number)];
  if (what == "forget") annals.gold.erase(std::to_string(number));
  if (what == "garble") ++annals.gold[std::string(1, static_cast<char>(number))];
  if (what == "write") write_books(annals, number);
  if (what == "title") annals.books[std::string(number, 't')];
}

void build(App& app) {
  app.define<Terrain, Plot, Annals, Shed, Lends, Market>();
  app.system("work").run([](World& world, Events<const Chore> chores, Events<const Stir> stirs) {
    for (const auto& chore : chores) do_chore(world, *chore);
    for (const auto& stir : stirs) {
      Stirrer stirrer{Random(stir->seed)};
      const std::vector<Entity> all = world.select({});
      const auto count = static_cast<std::uint32_t>(all.size());
      for (int i = 0; i < 40; ++i) {
        const Entity entity = all[stirrer.random.below(count)];
        stirrer.change(world, entity, all[stirrer.random.below(2)]);
      }
    }
  });
}

}  // namespace smallholding

ORRERY_PLUGIN("smallholding", smallholding::build);
