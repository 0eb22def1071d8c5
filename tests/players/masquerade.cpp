// A game whose private types are also what its views are made by, and whose code can go wrong.

#include <csignal>
#include <orrery/math.hpp>
#include <orrery/players.hpp>

namespace masquerade {

using namespace orrery;

struct Place {
  Vec2 at;
};
ORRERY_COMPONENT(Place, at);

struct Mask {
  std::uint32_t face = 7;
};
ORRERY_COMPONENT(Mask, face);

/// Its rule throws for 1, and crashes for 2.
struct Mood {
  std::uint8_t value = 0;
};
ORRERY_COMPONENT(Mood, value);

struct Dancer {};
ORRERY_COMPONENT(Dancer);

struct Gone {};
ORRERY_SPARSE_COMPONENT(Gone);

struct Hall {
  /// Makes Connect crash.
  bool cursed = false;
};
ORRERY_RESOURCE(Hall, cursed);

/// Its handler crashes for 9.
struct Feel {
  std::uint8_t value = 5;
};
ORRERY_INPUT(Feel, value);

/// Nothing reads it.
struct Sigh {};
ORRERY_INPUT(Sigh);

void build(App& app) {
  Players players(app);
  players.accept<Feel, Sigh>();
  if (app.setting("ranged", true)) players.range<&Place::at>(10, 3);
  players.hide<Gone>();
  players.show<Dancer>();
  players.show<Place>().to_owner();
  players.show<Mask>().to_owner();
  players.hide<Mask>(
      [](const World& world, Entity player, Entity /*entity*/) { return world.has<Mask>(player); });
  players.show<Mood>().when([](const World& world, Entity /*player*/, Entity entity) {
    const int mood = world.get<Mood>(entity).value;
    if (mood == 1) throw std::runtime_error("a bad mood");
    if (mood == 2) std::raise(SIGSEGV);
    return true;
  });
  app.on<Connect>([](Transaction& tx, const Connect& /*connect*/, const Hall& hall) {
    if (hall.cursed) std::raise(SIGSEGV);
    return Admit{tx.spawn(Dancer{}, Place{}, Mask{}, Mood{})};
  });
  app.on<Disconnect>([](Transaction& tx, const Disconnect& /*left*/) { tx.despawn(tx.sender()); });
  app.on<Feel>([](Transaction& tx, const Feel& feel) {
    if (feel.value == 9) std::raise(SIGSEGV);
    tx.set(tx.sender(), Mood{feel.value});
  });
}

}  // namespace masquerade

ORRERY_PLUGIN("masquerade", masquerade::build);
