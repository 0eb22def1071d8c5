// Misbehaves in the way that the setting faulty.fault names.

#include <chrono>
#include <filesystem>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>
#include <thread>

namespace faulty {

using namespace orrery;

/// The plugin `million` has another type of this name, which clashes even if this is never used.
struct Mass {
  int tonnes = 0;
};
ORRERY_COMPONENT(Mass, tonnes);

struct Fuel {
  int litres = 0;
};
ORRERY_RESOURCE(Fuel, litres);

void build(App& app) {
  const auto fault = app.setting<std::string>("fault", "");
  if (fault == "throw") throw std::runtime_error("out of\ncheese");
  if (fault == "never") app.world().spawn(Mass{});
  if (fault == "conflict") {
    app.system("first_writer").run([](Fuel& fuel) { fuel.litres = 1; });
    app.system("second_writer").run([](Fuel& fuel) { fuel.litres = 2; });
  }
  if (fault == "startup") {
    app.system("ignite", Phase::startup).run([] { throw std::runtime_error("no spark"); });
  }
  if (fault == "stall") {
    app.system("stall", Phase::startup).run([file = app.setting<std::string>("until", "")] {
      while (!std::filesystem::exists(file))
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    });
  }
}

}  // namespace faulty

ORRERY_PLUGIN("faulty", faulty::build);
