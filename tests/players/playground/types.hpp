#pragma once

#include <array>
#include <map>
#include <optional>
#include <orrery/orrery.hpp>
#include <string>
#include <vector>

namespace playground {

using namespace orrery;

enum class Item : std::uint8_t { sword = 1, shield, potion };
enum class Mood : std::int8_t { afraid = -1, calm, angry };
enum class Status : std::uint64_t { wet = 1, burning = 2, cursed = 1ULL << 63U };
ORRERY_FLAGS(Status);

struct Stack {
  Item item = Item::sword;
  std::uint16_t count = 1;
};
ORRERY_STRUCT(Stack, item, count);

// Components. playground.cpp says who sees each.

/// Players are numbered as they first connect.
struct Account {
  std::string id;
  std::uint32_t seat = 0;
};
ORRERY_COMPONENT(Account, id, seat);

struct Position {
  Vec2 at;
};
ORRERY_COMPONENT(Position, at);

struct Velocity {
  Vec2 per_tick;
};
ORRERY_COMPONENT(Velocity, per_tick);

struct Team {
  std::uint32_t id = 0;
};
ORRERY_COMPONENT(Team, id);

struct Health {
  std::int32_t current = 100;
  std::uint64_t weakness = 0x5EC2E75EC2E7ABCD;
};
ORRERY_COMPONENT(Health, current, weakness);

struct Bag {
  std::string note{};
  std::vector<Stack> stacks{};
  std::map<std::string, std::int64_t> prices{};
  std::optional<Stack> held{};
  std::array<Stack, 2> belt{};
};
ORRERY_COMPONENT(Bag, note, stacks, prices, held, belt);

struct Scalars {
  bool flag = false;
  std::int8_t i8 = 0;
  std::int16_t i16 = 0;
  std::int32_t i32 = 0;
  std::int64_t i64 = 0;
  std::uint8_t u8 = 0;
  std::uint16_t u16 = 0;
  std::uint32_t u32 = 0;
  std::uint64_t u64 = 0;
  float f32 = 0;
  double f64 = 0;
  double rounded = 0;
  Entity entity{};
  std::string text{};
  Bytes bytes{};
  Mood mood = Mood::calm;
  Status status{};
};
ORRERY_COMPONENT(Scalars, flag, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, rounded, entity,
                 text, bytes, mood, status);

struct Label {
  std::string text;
};
ORRERY_COMPONENT(Label, text);

struct Orders {
  std::string text;
};
ORRERY_COMPONENT(Orders, text);

struct Beacon {
  std::uint32_t colour = 0;
};
ORRERY_SPARSE_COMPONENT(Beacon, colour);

struct Flying {};
ORRERY_COMPONENT(Flying);

struct Stealth {};
ORRERY_SPARSE_COMPONENT(Stealth);

/// The numbers of a player's accepted `Note` inputs, in order.
struct Ledger {
  std::vector<std::uint32_t> notes;
};
ORRERY_COMPONENT(Ledger, notes);

struct OwnedBy {};
ORRERY_RELATION(OwnedBy);

struct Likes {
  std::int32_t amount = 0;
};
ORRERY_RELATION(Likes, amount);

struct Follows {};
ORRERY_RELATION(Follows);

// Resources.

struct Weather {
  float wind = 0;
  std::array<std::uint8_t, 1100> clouds{};
};
ORRERY_RESOURCE(Weather, wind, clouds);

struct Plans {
  std::string text = "plans-of-3";
};
ORRERY_RESOURCE(Plans, text);

/// Tests set the first three, and read the others.
struct Backstage {
  bool moving = false;
  bool closed = false;
  bool spectating = false;
  std::string vault = "vault-code";
  std::uint32_t seats = 0;
  std::vector<std::string> log{};
};
ORRERY_RESOURCE(Backstage, moving, closed, spectating, vault, seats, log);

// Inputs.

struct Walk {
  Vec2 step;
};
ORRERY_INPUT(Walk, step);

struct Noted {
  std::uint32_t count = 0;
};
ORRERY_STRUCT(Noted, count);

/// Is refused if the number ends in 3, and throws if it ends in 7.
struct Note {
  using Reply = Noted;
  std::uint32_t number = 0;
};
ORRERY_INPUT(Note, number);

struct Kept {
  Scalars scalars;
  Bag bag;
};
ORRERY_STRUCT(Kept, scalars, bag);

/// Sets both on the sender, and replies with them.
struct Keep {
  using Reply = Kept;
  Scalars scalars;
  Bag bag;
};
ORRERY_INPUT(Keep, scalars, bag);

/// Makes random changes to the world.
struct Stir {
  std::uint32_t seed = 0;
  std::uint32_t changes = 0;
};
ORRERY_INPUT(Stir, seed, changes);

struct Kick {
  Entity player;
};
ORRERY_INPUT(Kick, player);

struct Become {
  Entity entity;
};
ORRERY_INPUT(Become, entity);

/// Emits `Whisper`, `Bang` at the sender, and `News`.
struct Say {
  Entity to;
  std::string text;
};
ORRERY_INPUT(Say, to, text);

struct Crash {};
ORRERY_INPUT(Crash);

/// Hands the sender off. Only a world with the setting `travel` has it.
struct Travel {
  std::string world;
};
ORRERY_INPUT(Travel, world);

/// Has no handler.
struct Shrug {};
ORRERY_INPUT(Shrug);

/// Players may not send it.
struct Cheat {};
ORRERY_INPUT(Cheat);

// Events.

struct Arrive {};
ORRERY_EVENT(Arrive);

struct Whisper {
  Entity to;
  std::string text;
};
ORRERY_EVENT(Whisper, to, text);

struct Bang {
  Vec2 at;
};
ORRERY_EVENT(Bang, at);

struct News {
  std::string text;
};
ORRERY_EVENT(News, text);

/// Writes into each of an entity's texts who may see it, so that a test can tell a leak by the text
/// alone. Call it in the transaction that changes who may.
void mark_secrets(World& world, Entity entity);

void stir(Transaction& tx, const Stir& input);

void declare_awkward_names(App& app);

}  // namespace playground
