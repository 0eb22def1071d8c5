// A survival game that has containers and enums in every kind of type, and a map of 512 by 512.

#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <orrery/orrery.hpp>
#include <string>
#include <vector>

namespace homestead {

using namespace orrery;

enum class Item : std::uint8_t { sword, potion, shield };
enum class Ground : std::uint8_t { grass, water, rock };
enum class Trait : std::uint8_t { swims = 1, climbs = 2, flies = 4 };
/// Nothing is named 0, which is the default of a field of this type.
enum class Rank : std::uint8_t { squire = 1, knight = 2, lord = 3 };

struct Stack {
  Item item = Item::potion;
  std::uint8_t count = 1;
};
ORRERY_STRUCT(Stack, item, count);

struct Bag {
  std::vector<Stack> slots;
  std::optional<Stack> hand;
  std::string label;
  std::int32_t gold = 0;
};
ORRERY_COMPONENT(Bag, slots, hand, label, gold);

struct Settler {
  Item favourite = Item::sword;
  Trait traits = Trait::swims;
  Rank rank{};
  std::array<Stack, 2> belt{};
};
ORRERY_COMPONENT(Settler, favourite, traits, rank, belt);

struct Shop {
  std::map<Item, std::uint32_t> prices;
  std::map<std::string, std::vector<Entity>> customers;
};
ORRERY_SPARSE_COMPONENT(Shop, prices, customers);

struct Owes {
  std::vector<Stack> goods;
  std::optional<std::uint64_t> due;
};
ORRERY_RELATION(Owes, goods, due);

struct Terrain {
  std::array<std::array<Ground, 512>, 512> tiles{};
  std::uint32_t digs = 0;
};
ORRERY_RESOURCE(Terrain, tiles, digs);

struct Chronicle {
  std::vector<std::uint32_t> days;
  std::map<std::string, std::int32_t> scores;
};
ORRERY_RESOURCE(Chronicle, days, scores);

struct Pioneer {
  Bag bag{.slots = {{Item::sword, 1}, {Item::potion, 3}}, .hand = {}, .label = "pack"};
  Settler settler;
};
ORRERY_BUNDLE(Pioneer, bag, settler);

struct Inventory {
  std::vector<Stack> slots;
  std::map<Item, std::uint32_t> weights;
};
ORRERY_STRUCT(Inventory, slots, weights);

/// Adds stacks to a bag, and replies with all that it then holds. The note "crash" does that.
struct Give {
  using Reply = Inventory;
  Entity to;
  std::vector<Stack> stacks;
  std::optional<std::string> note;
};
ORRERY_INPUT(Give, to, stacks, note);

struct Received {
  std::vector<Stack> stacks;
};
ORRERY_EVENT(Received, stacks);

struct Dig {
  std::uint16_t x = 0;
  std::uint16_t y = 0;
  Ground ground = Ground::grass;
};
ORRERY_INPUT(Dig, x, y, ground);

struct Days {
  std::vector<std::uint32_t> days;
};
ORRERY_STRUCT(Days, days);

/// Grows the chronicle from game code, which no limit on requests holds back.
struct Wait {
  using Reply = Days;
  std::uint32_t days = 0;
};
ORRERY_INPUT(Wait, days);

void give(Events<Give> gifts, Lookup<Bag> bags, Emitter<Received> received) {
  constexpr std::array<std::uint32_t, 3> weights{30, 2, 50};
  for (const auto& gift : gifts) {
    if (gift->note == "crash") std::abort();
    Inventory inventory;
    bags.modify(gift->to, [&](Bag& bag) {
      bag.slots.insert(bag.slots.end(), gift->stacks.begin(), gift->stacks.end());
      if (gift->note) bag.label = *gift->note;
      inventory.slots = bag.slots;
    });
    for (const Stack& stack : inventory.slots) {
      inventory.weights[stack.item] +=
          stack.count * weights.at(static_cast<std::size_t>(stack.item));
    }
    received.emit({gift->stacks});
    gift.reply(inventory);
  }
}

void build(App& app) {
  app.define<Shop, Owes, Pioneer>();
  app.system("give").run<give>();
  app.system("dig").run([](Events<Dig> digs, Terrain& terrain) {
    for (const auto& dig : digs) {
      terrain.tiles.at(dig->y).at(dig->x) = dig->ground;
      ++terrain.digs;
    }
  });
  app.system("wait").run([](Events<Wait> waits, Chronicle& chronicle) {
    for (const auto& wait : waits) {
      for (std::uint32_t i = 0; i < wait->days; ++i) {
        chronicle.days.push_back(static_cast<std::uint32_t>(chronicle.days.size()));
      }
      wait.reply({chronicle.days});
    }
  });
}

}  // namespace homestead

ORRERY_PLUGIN("homestead", homestead::build, "1");
