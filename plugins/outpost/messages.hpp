// What players send, and the events that they get. Who acts is always the input's sender.
#pragma once

#include "state.hpp"

namespace outpost {

/// Takes one step. Each axis is -1, 0 or 1.
struct Step {
  std::int8_t x = 0;
  std::int8_t y = 0;
};
ORRERY_INPUT(Step, x, y);

struct Dig {
  Cell cell;
};
ORRERY_INPUT(Dig, cell);

struct Build {
  Cell cell;
  std::string item;
};
ORRERY_INPUT(Build, cell, item);

struct Attack {
  Vec2 direction;
};
ORRERY_INPUT(Attack, direction);

struct Craft {
  std::string item;
};
ORRERY_INPUT(Craft, item);

struct Eat {
  std::string item;
};
ORRERY_INPUT(Eat, item);

/// Replaces the sender's Offer.
struct Propose {
  Entity to;
  Stack gives;
  Stack wants;
};
ORRERY_INPUT(Propose, to, gives, wants);

/// Repeats the Offer's terms, so that its maker cannot change them at the last moment.
struct Accept {
  Entity from;
  Stack gives;
  Stack wants;
};
ORRERY_INPUT(Accept, from, gives, wants);

/// Ends an Offer. Either side may.
struct Decline {
  Entity from;
};
ORRERY_INPUT(Decline, from);

struct Say {
  std::string text;
};
ORRERY_INPUT(Say, text);

struct Rename {
  std::string name;
};
ORRERY_INPUT(Rename, name);

/// Takes the sender through the gate that it stands in.
struct Travel {};
ORRERY_INPUT(Travel);

/// A line from another world has that world's name, and no speaker.
struct Said {
  Entity speaker;
  std::string name;
  std::string text;
  std::string world{};
};
ORRERY_EVENT(Said, speaker, name, text, world);

/// The other world has refused the character, which is back in the gate.
struct TurnedBack {
  Entity character;
  std::string reason;
};
ORRERY_EVENT(TurnedBack, character, reason);

struct Announced {
  std::string text;
};
ORRERY_EVENT(Announced, text);

/// A character or a monster has struck, or a turret has shot.
struct Struck {
  Entity striker;
  Vec2 from;
  Vec2 to;
};
ORRERY_EVENT(Struck, striker, from, to);

}  // namespace outpost
