// The first version of a game whose bags hold an enum.

#include <orrery/app.hpp>

namespace armoury1 {

enum class Item { sword, potion };

struct Bag {
  Item held = Item::sword;
  std::array<Item, 2> spares{};
};
ORRERY_COMPONENT(Bag, held, spares);

void build(orrery::App& app) { app.define<Bag>(); }

}  // namespace armoury1

ORRERY_PLUGIN("armoury", armoury1::build, "1");
