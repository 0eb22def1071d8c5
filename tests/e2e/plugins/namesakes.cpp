// Two C++ types with one short name, which are declared to be one component, as the journal in
// stored/v1-namesakes has them. The plugin wrote that journal, so its rules and names are fixed.

#include <cstdint>
#include <orrery/orrery.hpp>

namespace namesakes {

using namespace orrery;

namespace ai {
struct Timer {
  std::uint32_t ticks = 0;
};
ORRERY_COMPONENT(Timer, ticks);
}  // namespace ai

namespace net {
struct Timer {
  std::uint32_t ticks = 0;
};
ORRERY_COMPONENT(Timer, ticks);
ORRERY_SAME_AS(Timer, "namesakes::ai::Timer");
}  // namespace net

/// What each of the two types read, just after both were set.
struct Readings {
  std::uint32_t ai_ticks = 0;
  std::uint32_t net_ticks = 0;
};
ORRERY_COMPONENT(Readings, ai_ticks, net_ticks);

struct Arm {
  std::uint32_t ai_ticks = 0;
  std::uint32_t net_ticks = 0;
};
ORRERY_INPUT(Arm, ai_ticks, net_ticks);

void build(App& app) {
  app.system("arm", Phase::pre_update).run([](Events<const Arm> arms, Commands commands) {
    for (const Arm& arm : arms) {
      const Entity entity = commands.spawn(ai::Timer{arm.ai_ticks});
      commands.set(entity, net::Timer{arm.net_ticks});
    }
  });
  app.system("read_timers", Phase::fixed_update)
      .without<Readings>()
      .each([](Entity entity, const ai::Timer& timer, Lookup<const net::Timer> net_timers,
               Commands commands) {
        commands.set(entity, Readings{timer.ticks, net_timers.get(entity).ticks});
      });
  app.system("advance_timers").each([](ai::Timer& timer) { ++timer.ticks; });
}

}  // namespace namesakes

ORRERY_PLUGIN("namesakes", namesakes::build);
