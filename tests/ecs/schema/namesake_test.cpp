#include "../image/restore.hpp"

namespace orrery::test {
namespace ai {
struct Countdown {
  int ticks = 0;
};
ORRERY_COMPONENT(Countdown, ticks);
}  // namespace ai

namespace net {
struct Countdown {
  int ticks = 0;
};
ORRERY_COMPONENT(Countdown, ticks);
}  // namespace net

namespace renamed {
struct Countdown {
  int ticks = 0;
};
ORRERY_COMPONENT(Countdown, ticks);
ORRERY_NAMED(Countdown, "OtherCountdown");
}  // namespace renamed

namespace shared {
struct Countdown {
  int ticks = 0;
};
ORRERY_COMPONENT(Countdown, ticks);
ORRERY_SAME_AS(Countdown, "orrery::test::ai::Countdown");
}  // namespace shared

namespace unnamed {
namespace {
struct Countdown {
  int ticks = 0;
};
ORRERY_COMPONENT(Countdown, ticks);
}  // namespace
}  // namespace unnamed

TEST_CASE_METHOD(Sim, "two structs of one short name are refused by both full names") {
  SECTION("in a new world") {}
  SECTION("where a schema came first") {
    world.define(Schema{"Countdown", Kind::component, {{"ticks", 0}}});
  }
  const Entity entity = world.spawn(ai::Countdown{5});
  CHECK_REFUSED(
      already_exists,
      "orrery::test::ai::Countdown orrery::test::net::Countdown ORRERY_NAMED ORRERY_SAME_AS",
      world.set(entity, net::Countdown{9}));
  CHECK(world.get<ai::Countdown>(entity).ticks == 5);
}

TEST_CASE_METHOD(Sim, "a struct in an unnamed namespace is told apart by its file") {
  world.define<unnamed::Countdown>();
  CHECK_THROWS_WITH(world.define<ai::Countdown>(),
                    Contains("unnamed::(anonymous namespace)::Countdown in namesake_test.cpp"));
}

TEST_CASE_METHOD(Sim, "a struct that is named otherwise is a type of its own") {
  const Entity entity = world.spawn(ai::Countdown{5}, renamed::Countdown{9});
  CHECK(world.get<ai::Countdown>(entity).ticks == 5);
  CHECK(world.get<renamed::Countdown>(entity).ticks == 9);
  CHECK(world.type<renamed::Countdown>().name() == "OtherCountdown");
}

TEST_CASE_METHOD(Sim, "two structs that are said to be one type are one, whichever comes first") {
  GENERATE(true, false) ? world.define<ai::Countdown>() : world.define<shared::Countdown>();
  const Entity entity = world.spawn(ai::Countdown{5});
  world.set(entity, shared::Countdown{9});
  CHECK(world.get<ai::Countdown>(entity).ticks == 9);
}

TEST_CASE_METHOD(Sim, "a struct that moves to another namespace keeps its stored values") {
  const Entity entity = world.spawn(ai::Countdown{5});
  Sim later;
  later.world.define<net::Countdown>();
  CHECK(save_and_restore(*this, later).empty());
  CHECK(later.world.get<net::Countdown>(entity).ticks == 5);
}

}  // namespace orrery::test
