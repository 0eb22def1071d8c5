// The types of the game that the harness is tested on.
#pragma once

#include <orrery/orrery.hpp>

namespace guild {

struct Member {
  std::string name;
  std::int32_t gold = 0;
};
ORRERY_COMPONENT(Member, name, gold);

struct Joined {
  orrery::Entity member;
  std::vector<std::string> roster;
  std::uint64_t password = 0;
};
ORRERY_STRUCT(Joined, member, roster, password);

struct Join {
  using Reply = Joined;

  std::string name;
};
ORRERY_INPUT(Join, name);

/// Pays the sender after a delay.
struct Work {
  float seconds = 0;
};
ORRERY_INPUT(Work, seconds);

struct Wage {};
ORRERY_EVENT(Wage);

/// Gives the sender the value of a static counter, which the start-up phase sets to 100.
struct Cheat {};
ORRERY_INPUT(Cheat);

}  // namespace guild
