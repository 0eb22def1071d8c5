#include <orrery/host/player_rules.hpp>
#include <orrery/math.hpp>
#include <orrery/players.hpp>

#include "../catch.hpp"

namespace orrery::declarations {

struct Pose {
  Vec2 at;
  float angle = 0;
  std::string mood;
};
ORRERY_COMPONENT(Pose, at, angle, mood);

struct Climate {
  int degrees = 0;
};
ORRERY_RESOURCE(Climate, degrees);

struct Bang {
  Vec3 at;
};
ORRERY_EVENT(Bang, at);

TEST_CASE("a declaration for players that cannot be meant is refused, with the cause") {
  App app({.workers = 1});
  Players players(app);
  CHECK_THROWS_WITH(players.accept<Connect>(), Contains("players cannot send Connect"));
  CHECK_THROWS_WITH(players.accept<Bang>(), Contains("Bang, whose kind is event"));
  CHECK_THROWS_WITH(players.range<&Pose::mood>(1), Contains("Pose.mood is no number"));
  CHECK_THROWS_WITH(players.range<&Pose::at>(0), Contains("above 0"));
  CHECK_THROWS_WITH(players.send_to<&Bang::at>(), Contains("a member that is an Entity"));
  players.range<&Pose::at>(10);
  CHECK_THROWS_WITH(players.send_near<&Bang::at>(5), Contains("as many coordinates"));

  Shown pose = players.show<Pose>();
  CHECK_THROWS_WITH(players.show<Pose>(), "Pose is already shown to players");
  CHECK_THROWS_WITH(pose.only<&Climate::degrees>(), "Climate.degrees is no member of Pose");
  CHECK_THROWS_WITH(pose.precision<&Pose::mood>(1), Contains("applies to no field"));
  CHECK_THROWS_WITH(pose.to_owner().everywhere(), Contains("both everywhere and only"));
  CHECK_THROWS_WITH(players.show<Climate>().to_owner(), Contains("whose kind is resource"));
}

TEST_CASE("a plugin whose build fails shows nothing to players") {
  App app({.workers = 1});
  const auto build = [](App& building) {
    Players(building).show<Pose>();
    throw std::runtime_error("no");
  };
  CHECK_THROWS(app.add_plugin({.name = "broken", .build = build}));
  CHECK(host::player_rules(app).shown.empty());
  CHECK(host::player_rules(app).connect == nullptr);
}

}  // namespace orrery::declarations
