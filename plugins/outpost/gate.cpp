// Two worlds can each have a gate to the other. A character is always in one of them or in transit,
// and chat is heard in both.

#include <orrery/worlds.hpp>

#include "outpost.hpp"

namespace outpost {

/// Carries a character to the other world.
struct Arrive {};
ORRERY_EVENT(Arrive);

namespace {

/// Messages wait for as long as a world is down, and this many are a sign that it is.
constexpr std::size_t most_unanswered = 32;

bool is_open(const World& world, const Gate& gate) {
  return !gate.to.empty() && world.unanswered(gate.to) < most_unanswered;
}

void place_gate(World& world, const Gate& gate) {
  if (world.resource<const Gate>() == gate) return;
  world.resource<Gate>() = gate;
  if (!gate.to.empty()) {
    set_tile(world, gate_cell, Tile::gate);
  } else if (tile_at(world, gate_cell) == Tile::gate) {
    set_tile(world, gate_cell, Tile::grass);
  }
}

void drop_note(World& world, Entity character) {
  world.despawn(world.find<&Traveller::account>(world.get<Account>(character).id));
}

void travel(Transaction& tx, const Travel& /*input*/, const Gate& gate) {
  const Entity character = actor(tx);
  const Cell cell = cell_at(tx.get<Destination>(character).at);
  if (tile_at(tx, cell) != Tile::gate) tx.refuse("stand in the gate");
  if (!is_open(tx, gate)) tx.refuse(gate.to + " does not answer");
  spend(tx, &Allowance::messages);

  tx.remove<Offer>(character);
  drop_note(tx, character);
  tx.spawn(Traveller{tx.get<Account>(character).id, tx.get<Name>(character).text, gate.to});
  // Its other components go along, with its timers and its player.
  tx.hand_off(character, gate.to, Arrive{});
}

/// A character whose name is taken here is refused before this runs.
void arrive(Transaction& tx, const Arrive& /*message*/, const Gate& gate) {
  if (tx.origin() != gate.to) tx.refuse("no gate leads back from there");
  drop_note(tx, tx.sender());
  send_home(tx, tx.sender());
}

void turn_back(Transaction& tx, const Answer<Arrive>& answer) {
  if (answer.accepted() || !tx.alive(tx.sender())) return;
  drop_note(tx, tx.sender());
  const bool name_taken = answer.reason.find("Name.text") != std::string::npos;
  const std::string reason = name_taken ? "somebody there has your name" : answer.reason;
  tx.emit(TurnedBack{tx.sender(), answer.world + " turned you back: " + reason});
}

/// Runs in the speaker's world, and then in the other. It is a transaction of its own, so the
/// speaker's neighbours hear the line even if `send` refuses.
void relay(Transaction& tx, const Shout& shout, const Gate& gate) {
  if (!tx.origin().empty()) {
    tx.emit(Said{{}, shout.name, shout.text, std::string(tx.origin())});
  } else if (is_open(tx, gate)) {
    tx.send(gate.to, shout);
  }
}

}  // namespace

std::string world_of(const World& world, const std::string& account) {
  if (const Entity note = world.find<&Traveller::account>(account)) {
    return world.get<Traveller>(note).world;
  }
  // Only the world that comes first in the alphabet makes characters. So it knows every account and
  // every default name, and gives none out twice.
  const Gate& gate = world.resource<const Gate>();
  return gate.to < gate.from ? gate.to : "";
}

void add_gate(App& app, const std::string& to) {
  app.unique_index<&Traveller::account>();
  app.index<&Traveller::name>();
  const auto place = [to](World& world) { place_gate(world, {world.name(), to}); };
  app.system("place_gate", Phase::startup).after("start_clock").run(place);
  // An island that was made under other settings gains or loses its gate.
  app.system("update_gate").every(1s).run(place);

  Worlds worlds(app);
  worlds.accept_hand_off<Arrive>();
  app.on<Travel>(travel);
  app.on<Arrive>(arrive);
  app.on<Answer<Arrive>>(turn_back);

  worlds.accept<Shout>();
  app.on<Shout>(relay);
}

}  // namespace outpost
