// The rules of the lists benchmark, which its plugin and its yardstick share.
#pragma once

#include <cstdint>
#include <vector>

#include <orrery/reflect.hpp>

namespace lists {

struct Stack {
  std::uint16_t item = 0;
  std::uint16_t count = 1;
};
ORRERY_STRUCT(Stack, item, count);

struct Inventory {
  std::vector<Stack> stacks;
};
ORRERY_COMPONENT(Inventory, stacks);

inline constexpr std::uint32_t max_stacks = 8;

inline Inventory starting_inventory(std::uint32_t number) {
  Inventory inventory{std::vector<Stack>(1 + number % max_stacks)};
  for (Stack& stack : inventory.stacks) {
    number = number * 1'664'525 + 1'013'904'223;
    stack = {static_cast<std::uint16_t>(number >> 24),
             static_cast<std::uint16_t>(1 + (number >> 16) % 20)};
  }
  return inventory;
}

inline std::uint64_t weight_of(const Inventory& inventory) {
  std::uint64_t weight = 0;
  for (const Stack stack : inventory.stacks) weight += std::uint64_t{stack.item} * stack.count;
  return weight;
}

/// Uses one item of the last stack. A stack that runs out goes, or makes way for one or two others,
/// so lists shrink and grow.
inline void use_item(Inventory& inventory) {
  std::vector<Stack>& stacks = inventory.stacks;
  if (--stacks.back().count != 0) return;
  const std::uint16_t item = stacks.back().item;
  stacks.pop_back();
  for (unsigned found = 0; stacks.empty() || (found < item % 3U && stacks.size() < max_stacks);
       ++found) {
    stacks.push_back({static_cast<std::uint16_t>((item * 5U + found + 1) % 256), 10});
  }
}

}  // namespace lists
