// The types of `traders`.
#pragma once

#include <cstdint>
#include <string>

#include <orrery/orrery.hpp>

namespace traders {

/// It is unique among all worlds.
struct Name {
  std::string text;
};
ORRERY_COMPONENT(Name, text);

struct Purse {
  std::int64_t gold = 0;
};
ORRERY_COMPONENT(Purse, gold);

/// A trader has one chest, and a timer that takes a coin from it once a minute.
struct Trader {
  orrery::Entity chest;
  orrery::TimerId wages{};
  /// How many hand-offs have brought the trader here.
  std::uint64_t journeys = 0;
  /// How many more it makes by itself, each straight back to where it came from.
  std::uint32_t returns = 0;
};
ORRERY_COMPONENT(Trader, chest, wages, journeys, returns);

/// A chest has a Purse too.
struct CarriedBy {};
ORRERY_CASCADING_RELATION(CarriedBy);

struct Ledger {
  /// The refunds of traders who had left.
  std::int64_t unclaimed_gold = 0;
  std::uint64_t arrivals = 0;
  std::uint64_t refused_journeys = 0;
  /// While it is set, this world refuses hand-offs.
  bool closed = false;
  /// The hand-offs from this world that it knows to have been accepted.
  std::uint64_t completed_journeys = 0;
  /// While it is set, a trader who is due to leave by itself stays instead.
  bool resting = false;
};
ORRERY_RESOURCE(Ledger, unclaimed_gold, arrivals, refused_journeys, closed, completed_journeys,
                resting);

/// Sends a trader to another world, after which it makes `returns` more journeys between the two.
struct Travel {
  std::string trader;
  std::string world;
  std::uint32_t returns = 0;
};
ORRERY_INPUT(Travel, trader, world, returns);

/// Has a trader pay one in another world.
struct Pay {
  std::string trader;
  std::string world;
  std::string to;
  std::int64_t gold = 0;
};
ORRERY_INPUT(Pay, trader, world, to, gold);

// What the worlds send each other.

struct Arrive {};
ORRERY_EVENT(Arrive);

struct Deposit {
  std::string from;
  std::string to;
  std::int64_t gold = 0;
};
ORRERY_EVENT(Deposit, from, to, gold);

// Timers.

struct DrawWages {};
ORRERY_EVENT(DrawWages);

struct Depart {
  std::string world;
};
ORRERY_EVENT(Depart, world);

}  // namespace traders
