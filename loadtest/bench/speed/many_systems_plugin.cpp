// A game with any number of systems, each of which comes with a component, a query for changes and
// a metric.

#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace many_systems {

using namespace orrery;

/// Counts the ticks.
struct Tally {
  std::uint64_t ticks = 0;
};
ORRERY_RESOURCE(Tally, ticks);

std::string component(std::uint32_t number) { return "Part" + std::to_string(number); }
std::string system_name(std::uint32_t number) { return "work" + std::to_string(number); }

void build(App& app) {
  const std::uint32_t systems = app.setting("systems", std::uint32_t{500});
  const std::string shape = app.setting("shape", std::string("independent"));
  if (shape != "independent" && shape != "chain" && shape != "writers") {
    throw std::invalid_argument("shape is one of independent, chain and writers");
  }
  std::vector<Query<>> queries;
  for (std::uint32_t i = 0; i < systems; ++i) {
    app.world().define({component(i), Kind::component, {Field::of("value", FieldType::f32)}});
    queries.push_back(app.world().query().changed(component(i)));
    app.gauge<&Tally::ticks>(system_name(i), "Ticks so far");
    SystemBuilder system = app.system(system_name(i)).writes(component(shape == "writers" ? 0 : i));
    if (i > 0 && shape == "chain") system.reads(component(i - 1));
    if (i > 0 && shape == "writers") system.after(system_name(i - 1));
    system.each_chunk([](Rows /*rows*/) {});
  }
  app.system("count", Phase::post_update).run([queries](Tally& tally) { ++tally.ticks; });
}

}  // namespace many_systems

ORRERY_PLUGIN("many_systems", many_systems::build);
