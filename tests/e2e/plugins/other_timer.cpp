// Has a struct with the short name and the fields of one in the plugin `namesakes`.

#include <cstdint>
#include <orrery/orrery.hpp>

namespace oven {
struct Timer {
  std::uint32_t ticks = 0;
};
ORRERY_COMPONENT(Timer, ticks);
}  // namespace oven

ORRERY_PLUGIN("other_timer", [](orrery::App& app) { app.define<oven::Timer>(); });
