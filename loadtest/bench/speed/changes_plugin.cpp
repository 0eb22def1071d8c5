// Adds a reader of changes to the million world, in which every Transform changes in every tick.

#include <orrery/app.hpp>
#include <orrery/reductions.hpp>

#include "million/types.hpp"

namespace changes {

/// Counts the entities whose Transform the reader saw change.
struct Moved {
  std::uint64_t entities = 0;
};
ORRERY_RESOURCE(Moved, entities);

void build(orrery::App& app) {
  app.system("count_moved", orrery::Phase::late_update)
      .changed<million::Transform>()
      .each([](const million::Transform& transform, orrery::Count<&Moved::entities> moved) {
        moved.add(transform.position.y >= 0);
      });
}

}  // namespace changes

ORRERY_PLUGIN("changes", changes::build);
