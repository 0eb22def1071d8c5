// Spawns some entities and despawns others in every tick.

#include <orrery/orrery.hpp>

namespace fountain {

using namespace orrery;

struct Drop {
  int ticks_left = 0;
};
ORRERY_COMPONENT(Drop, ticks_left);

void build(App& app) {
  app.system("spout").run([](Commands& commands) {
    for (const int ticks : {2, 5, 11}) commands.spawn(Drop{ticks});
  });
  app.system("fall").each([](Entity entity, Drop& drop, Commands& commands) {
    if (--drop.ticks_left == 0) commands.despawn(entity);
  });
}

}  // namespace fountain

ORRERY_PLUGIN("fountain", fountain::build);
