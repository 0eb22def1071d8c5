#include <algorithm>

#include "outpost.hpp"

namespace outpost {
namespace {

/// The daemon has checked that a player's text is UTF-8. Markup is the page's concern.
bool is_line(std::string_view text, int most_characters) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
  return !text.empty() && text.front() != ' ' && text.back() != ' ' &&
         std::ranges::none_of(text, is_control) &&
         std::ranges::count_if(text, starts_character) <= most_characters;
}

bool is_name(std::string_view text) { return is_line(text, 16); }

bool is_taken(const World& world, const std::string& name) {
  return world.taken<&Name::text>(name) || world.taken<&Traveller::name>(name);
}

Admit connect(Transaction& tx, const Connect& connect) {
  Entity character = tx.find<&Account::id>(connect.account);
  if (!character) {
    if (tx.taken<&Account::id>(connect.account)) tx.refuse("your character is still in the gate");
    const std::string elsewhere = world_of(tx, connect.account);
    if (!elsewhere.empty()) return {.world = elsewhere};

    const auto claim = connect.claims.find("name");
    const bool named = claim != connect.claims.end() && is_name(claim->second);
    character = spawn_character(tx, named ? claim->second : "Settler");
    tx.set(character, Account{connect.account});
  }
  tx.remove<Offline>(character);
  return {character};
}

void disconnect(Transaction& tx, const Disconnect& /*input*/) {
  if (tx.in_transit(tx.sender())) return;  // It entered the gate earlier in this tick.
  tx.set(tx.sender(), Offline{});
  tx.remove<Offer>(tx.sender());
}

void rename_character(Transaction& tx, const Rename& input) {
  if (!is_name(input.name)) tx.refuse("a name has 1 to 16 characters, and no space at its ends");
  const bool own = input.name == tx.get<Name>(tx.sender()).text;
  if (!own && is_taken(tx, input.name)) tx.refuse("that name is taken");
  spend(tx, &Allowance::messages);
  tx.set(tx.sender(), Name{input.name});
}

void say(Transaction& tx, const Say& input) {
  if (!is_line(input.text, 120)) {
    tx.refuse("a message has 1 to 120 characters, and no space at its ends");
  }
  spend(tx, &Allowance::messages);
  const std::string name = tx.get<Name>(tx.sender()).text;
  tx.emit(Said{tx.sender(), name, input.text});
  tx.emit(Shout{name, input.text});
}

void rank(FieldIndex<&Score::points> by_points, Lookup<const Score> scores,
          Lookup<const Name> names, Lookup<const Bot> bots, Leaderboard& board) {
  board.leaders.clear();
  for (const Entity leader : by_points.top(6)) {
    board.leaders.push_back({names.get(leader).text, scores.get(leader).points, bots.has(leader)});
  }
}

}  // namespace

Entity spawn_character(World& world, const std::string& name) {
  std::string unique = name;
  for (auto number = world.query().with<Name>().count() + 1; is_taken(world, unique); ++number) {
    unique = name + ' ';
    unique += std::to_string(number);
  }
  const Entity character =
      world.spawn(Name{unique}, Health{}, Score{}, Allowance{}, Bag{{{"torch", 2}, {"wall", 4}}});
  send_home(world, character);
  return character;
}

Entity actor(Transaction& tx) {
  if (!tx.has<Name>(tx.sender())) tx.refuse("you have no character");
  if (tx.has<Dead>(tx.sender())) tx.refuse("you are dead");
  return tx.sender();
}

void add_characters(App& app) {
  app.unique_index<&Account::id>();
  app.unique_index<&Name::text>();
  app.index<&Score::points>();

  app.on<Connect>(connect);
  app.on<Disconnect>(disconnect);
  app.on<Rename>(rename_character);
  app.on<Say>(say);
  app.system("rank").every(1s).run<rank>();
}

}  // namespace outpost
