// Types with containers and large arrays, in every kind.
#pragma once

#include "sample_game.hpp"

namespace orrery::test {

struct Stack {
  std::uint8_t item = 3;
  std::uint32_t count = 1;

  friend bool operator==(const Stack&, const Stack&) = default;
};
ORRERY_STRUCT(Stack, item, count);

struct Bag {
  std::vector<Stack> stacks;
  std::map<std::string, int> prices;
  std::optional<Stack> held;
  std::string label = "bag";
  float weight = 1;

  friend bool operator==(const Bag&, const Bag&) = default;
};
ORRERY_COMPONENT(Bag, stacks, prices, held, label, weight);

/// Is stored whole for its array, and has padding.
struct Hotbar {
  bool open = false;
  float wear = 0;
  std::array<std::uint16_t, 64> slots{};
};
ORRERY_COMPONENT(Hotbar, open, wear, slots);

struct SplitHotbar {
  bool open = false;
  float wear = 0;
  std::array<std::uint16_t, 10> slots{};
};
ORRERY_COMPONENT(SplitHotbar, open, wear, slots);
ORRERY_STORED_BY_FIELD(SplitHotbar);

struct Party {
  std::vector<Entity> members;
  std::map<Entity, std::optional<Entity>> guards;
};
ORRERY_COMPONENT(Party, members, guards);

struct Terrain {
  std::array<std::array<std::uint16_t, 512>, 512> tiles{};
  std::vector<bool> seen;
};
ORRERY_RESOURCE(Terrain, tiles, seen);

/// Holds a component as a member.
struct Mount {
  Health rider;
  std::string name;
};
ORRERY_COMPONENT(Mount, rider, name);

inline Bag bag_of(int number) {
  return {.stacks = {{1, static_cast<std::uint32_t>(number)}, {2, 20}},
          .prices = {{long_text(number), number}},
          .label = std::to_string(number)};
}

}  // namespace orrery::test
