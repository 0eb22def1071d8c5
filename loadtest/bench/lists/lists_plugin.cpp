// One system reads every entity's list, and one writes it. The benchmark spawns the entities.

#include <orrery/app.hpp>
#include <orrery/reductions.hpp>

#include "bench/lists/inventory.hpp"

namespace lists {

struct Totals {
  std::uint64_t weight = 0;
};
ORRERY_RESOURCE(Totals, weight);

void build(orrery::App& app) {
  app.system("weigh").each([](const Inventory& inventory, orrery::Sum<&Totals::weight> weight) {
    weight.add(weight_of(inventory));
  });
  app.system("use_item").each([](Inventory& inventory) { use_item(inventory); });
}

}  // namespace lists

ORRERY_PLUGIN("lists", lists::build);
