// An observer that adds to the containers of a resource and of a component.

#include <cstdint>
#include <map>
#include <orrery/orrery.hpp>
#include <string>

namespace roster {

using namespace orrery;

struct Roster {
  std::map<std::uint32_t, std::string> names;
  std::uint32_t latest = 0;
};
ORRERY_RESOURCE(Roster, names, latest);

struct Member {
  std::uint32_t number = 0;
};
ORRERY_COMPONENT(Member, number);

struct Titles {
  std::map<std::uint32_t, std::string> held;
};
ORRERY_COMPONENT(Titles, held);

void build(App& app) {
  app.define<Roster, Titles>();
  app.world().on_add<Member>("enrol", [](World& world, const Change<Member>& joined) {
    const std::uint32_t number = world.get<Member>(joined.entity).number;
    auto& roster = world.resource<Roster>();
    roster.names[number] = "joined";
    roster.latest = number;
    if (!world.has<Titles>(joined.entity)) return;
    Titles titles = world.get<Titles>(joined.entity);
    titles.held[number] = "member";
    world.set(joined.entity, titles);
  });
}

}  // namespace roster

ORRERY_PLUGIN("roster", roster::build, "1");
