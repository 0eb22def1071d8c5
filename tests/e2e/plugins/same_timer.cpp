// Has its own copy of a struct of the plugin `namesakes`, as two plugins with one header do.

#include <cstdint>
#include <orrery/orrery.hpp>

namespace namesakes::ai {
struct Timer {
  std::uint32_t ticks = 0;
};
ORRERY_COMPONENT(Timer, ticks);
}  // namespace namesakes::ai

ORRERY_PLUGIN("same_timer", [](orrery::App& app) {
  app.system("wind_timers", orrery::Phase::post_update).each([](namesakes::ai::Timer& timer) {
    timer.ticks += 10;
  });
});
