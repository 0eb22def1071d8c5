// Defines a small world with containers and enums in every kind of type. A test can make some of
// them large, and each tick changes them a little.

#include <array>
#include <map>
#include <optional>
#include <orrery/orrery.hpp>
#include <string>
#include <vector>

namespace hoard {

using namespace orrery;

constexpr const char* markup = "<img src=x onerror=alert(1)>";

enum class Item : std::uint8_t { sword = 1, shield, potion };
enum class Mood : std::int8_t { afraid = -1, calm, angry, asleep = 20 };
enum class Status : std::uint64_t { wet = 1, burning = 2, cursed = 1ULL << 63U };
ORRERY_FLAGS(Status);
enum class Owner : std::uint32_t { nobody };

struct Stack {
  Item item = Item::potion;
  std::uint16_t count = 1;
};
ORRERY_STRUCT(Stack, item, count);

struct Quest {
  std::string title = "untitled";
  std::vector<std::string> steps;
  std::optional<Stack> reward;
};
ORRERY_STRUCT(Quest, title, steps, reward);

struct Body {
  std::array<float, 2> position{};
  std::array<std::int32_t, 6> wounds{};
};
ORRERY_COMPONENT(Body, position, wounds);

struct Mind {
  Mood mood = Mood::calm;
  Status status{};
  Owner owner{};
};
ORRERY_COMPONENT(Mind, mood, status, owner);

struct Bag {
  std::vector<Stack> slots;
  std::map<std::string, std::int64_t> prices;
  std::map<Item, Quest> quests;
  std::optional<float> charm;
};
ORRERY_COMPONENT(Bag, slots, prices, quests, charm);

struct Trail {
  std::vector<std::uint32_t> steps;
  std::array<float, 2000> heights{};
};
ORRERY_SPARSE_COMPONENT(Trail, steps, heights);

struct Trades {
  std::vector<std::int32_t> offers;
  std::uint32_t rounds = 0;
};
ORRERY_RELATION(Trades, offers, rounds);

struct Tile {
  Item loot = Item::sword;
  std::uint16_t height = 0;
};
ORRERY_STRUCT(Tile, loot, height);

struct Terrain {
  std::array<std::array<std::uint8_t, 2048>, 2048> cells{};
  std::array<Tile, std::size_t{512} * 512> tiles{};
  std::string name = "moor";
};
ORRERY_RESOURCE(Terrain, cells, tiles, name);

struct Ledger {
  std::vector<std::uint32_t> entries;
  std::map<std::int32_t, bool> seen;
  Bytes scan;
};
ORRERY_RESOURCE(Ledger, entries, seen, scan);

/// The next tick makes the containers this large.
struct Growth {
  std::uint32_t entries = 0;
  std::uint32_t keys = 0;
  std::uint32_t steps = 0;
  std::uint32_t scan = 0;
};
ORRERY_RESOURCE(Growth, entries, keys, steps, scan);

void populate(World& world) {
  const Bag bag{
      .slots = {{Item::sword, 1}, {Item::potion, 5}},
      .prices = {{"__proto__", 1}, {"a.b\\c", 2}, {markup, 3}, {"", 4}, {"rope", INT64_MAX}},
      .quests = {{Item::shield, {"The well", {"dig", markup}, Stack{Item::shield, 2}}}},
      .charm = {}};
  const Entity middle = world.spawn(Body{}, Mind{.status = Status{3}}, bag);
  const Entity east = world.spawn(Body{{100, 50}, {0, 0, 0, 0, 0, 40}},
                                  Mind{Mood::asleep, Status::cursed, Owner{7}}, Bag{});
  world.spawn(Body{{-100, -50}}, Mind{Mood{9}, Status{9}}, Trail{});
  world.relate(middle, east, Trades{{10, 20}});
}

void grow_to(std::vector<std::uint32_t>& list, std::uint32_t size) {
  const std::size_t before = list.size();
  if (size > before) list.resize(size);
  std::uint32_t* const elements = list.data();
  for (std::size_t i = before; i < size; ++i) elements[i] = static_cast<std::uint32_t>(i);
}

void build(App& app) {
  app.define<Terrain>();
  app.system("populate", Phase::startup).run([](World& world) { populate(world); });
  app.system("grow").run([](const Growth& growth, Ledger& ledger) {
    grow_to(ledger.entries, growth.entries);
    ledger.scan.resize(growth.scan);
    while (ledger.seen.size() < growth.keys) {
      ledger.seen.emplace(static_cast<std::int32_t>(ledger.seen.size()) - 12, true);
    }
    if (!ledger.entries.empty()) ledger.entries.back() += 1;
  });
  app.system("walk").each(
      [](Trail& trail, const Growth& growth) { grow_to(trail.steps, growth.steps); });
  app.system("haggle").run([](World& world) {
    const Entity middle(std::uint64_t{1} << 32U);
    const Entity east(middle.id() + 1);
    std::optional<Trades> trades = world.relation<Trades>(middle, east);
    if (!trades) return;
    trades->offers.push_back(static_cast<std::int32_t>(++trades->rounds));
    world.relate(middle, east, *trades);
  });
}

}  // namespace hoard

ORRERY_PLUGIN("hoard", hoard::build);
