// This version of the armoury puts a name in the middle of its enum, and declares nothing.

#include <orrery/app.hpp>

namespace armoury2 {

enum class Item { sword, axe, potion };

struct Bag {
  Item held = Item::sword;
  std::array<Item, 2> spares{};
};
ORRERY_COMPONENT(Bag, held, spares);

void build(orrery::App& app) { app.define<Bag>(); }

}  // namespace armoury2

ORRERY_PLUGIN("armoury", armoury2::build, "2");
