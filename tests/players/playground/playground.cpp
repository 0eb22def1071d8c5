// The game that the players' tests play. It has every kind of field and of visibility.

#include <csignal>
#include <orrery/players.hpp>
#include <orrery/worlds.hpp>

#include "../../e2e/plugins/flavour.hpp"
#include "types.hpp"

namespace playground {

// The flavour "extended" adds these before the others, which changes every index in the schema.
struct Aura {
  std::uint32_t strength = 0;
};
ORRERY_COMPONENT(Aura, strength);
struct Bow {};
ORRERY_INPUT(Bow);

namespace {

bool same_team(const World& world, Entity player, Entity entity) {
  const auto mine = world.try_get<Team>(player);
  const auto theirs = world.try_get<Team>(entity);
  return mine && theirs && mine->id == theirs->id;
}

bool in_team_3(const World& world, Entity player, Entity /*entity*/) {
  const auto team = world.try_get<Team>(player);
  return team && team->id == 3;
}

void declare(App& app) {
  Players players(app);
  if (flavour_is("extended")) {
    players.show<Aura>();
    players.accept<Bow>();
  }
  players.accept<Walk, Note, Keep, Stir, Kick, Become, Say, Crash, Shrug>();
  players.range<&Position::at>(30, app.setting<std::uint32_t>("nearest", 0));
  players.show<Position>().precision(1.0 / 64);
  players.show<Team>();
  players.show<Health>().only<&Health::current>();
  players.show<Scalars>().precision<&Scalars::rounded>(0.01);
  players.show<Label>();
  players.show<Flying>();
  players.show<Bag>().to_owner();
  players.show<Ledger>().to_owner();
  players.show<Orders>().when(same_team);
  players.show<Beacon>().everywhere().priority(3);
  players.show<Likes>();
  players.show<Follows>();
  players.show<Weather>();
  players.show<Plans>().when(in_team_3);
  players.hide<Stealth>(same_team);
  players.ownership<OwnedBy>();
  players.send_to<&Whisper::to>();
  players.send_near<&Bang::at>(10);
  players.send_to_all<News>();
}

Admit admit(Transaction& tx, const Connect& connect, Backstage& backstage) {
  if (backstage.closed) tx.refuse("the playground is closed");
  if (connect.claims.contains("ban")) tx.refuse(connect.claims.at("ban"));
  backstage.log.push_back("connect " + connect.account);
  for (const auto& [name, value] : connect.claims) {
    backstage.log.push_back(std::string("claim ").append(name).append(" ").append(value));
  }
  if (backstage.spectating) return {};
  if (const Entity known = tx.find<&Account::id>(connect.account)) return {known};
  const std::uint32_t seat = backstage.seats++;
  const Entity player = tx.spawn(Account{connect.account, seat}, Position{}, Team{seat % 3},
                                 Health{}, Bag{}, Ledger{}, Orders{}, Label{});
  mark_secrets(tx, player);
  return {player};
}

Noted note(Transaction& tx, const Note& input) {
  Ledger ledger = tx.get<Ledger>(tx.sender());
  ledger.notes.push_back(input.number);
  tx.set(tx.sender(), ledger);
  if (input.number % 10 == 3) tx.refuse("no " + std::to_string(input.number));
  if (input.number % 10 == 7) throw std::runtime_error("thrown-text");
  return {static_cast<std::uint32_t>(ledger.notes.size())};
}

void add_travel(App& app) {
  Players(app).accept<Travel>();
  Worlds(app).accept_hand_off<Arrive>();
  app.on<Travel>([](Transaction& tx, const Travel& travel) {
    tx.hand_off(tx.sender(), travel.world, Arrive{});
  });
  app.on<Arrive>([](Transaction& tx, const Arrive&, const Backstage& backstage) {
    if (backstage.closed) tx.refuse("the playground is closed");
  });
}

void build(App& app) {
  declare(app);
  if (app.setting<bool>("travel", false)) add_travel(app);
  if (flavour_is("awkward")) declare_awkward_names(app);
  app.define<Cheat>();
  app.unique_index<&Account::id>();
  app.on<Connect>(admit);
  app.on<Disconnect>([](Transaction&, const Disconnect& left, Backstage& backstage) {
    backstage.log.push_back((left.kicked ? "kicked " : "disconnect ") + left.account);
  });
  app.on<Note>(note);
  app.on<Stir>(stir);
  app.on<Walk>([](Transaction& tx, const Walk& walk) {
    if (length(walk.step) > 5) tx.refuse("too far");
    tx.modify<Position>(tx.sender(), [&](Position& position) { position.at += walk.step; });
  });
  app.on<Keep>([](Transaction& tx, const Keep& keep) {
    tx.set(tx.sender(), keep.scalars, keep.bag);
    return Kept{keep.scalars, keep.bag};
  });
  app.on<Kick>([](Transaction& tx, const Kick& kick) { tx.emit(KickPlayer{kick.player, "out"}); });
  app.on<Become>(
      [](Transaction& tx, const Become& to) { tx.emit(Possess{tx.sender(), to.entity}); });
  app.on<Say>([](Transaction& tx, const Say& say) {
    tx.emit(Whisper{say.to, say.text});
    tx.emit(Bang{tx.get<Position>(tx.sender()).at});
    tx.emit(News{say.text});
    if (say.text.empty()) tx.refuse("say something");
  });
  app.on<Crash>([](Transaction& tx, const Crash&) {
    tx.set(tx.sender(), Flying{});
    std::raise(SIGSEGV);
  });
  // Nobody comes near these. They only make the world large.
  app.system("scatter_boulders", Phase::startup)
      .run([boulders = app.setting<std::uint32_t>("boulders", 0)](World& world) {
        world.spawn_many(boulders, [](std::size_t i) { return Position{{-1000, float(i)}}; });
      });
  app.system("move").each([](Position& position, Velocity& velocity, const Backstage& backstage) {
    if (!backstage.moving) return;
    position.at += velocity.per_tick;
    if (length(position.at) > 50) velocity.per_tick = position.at * -0.005F;
  });
}

}  // namespace
}  // namespace playground

ORRERY_PLUGIN("playground", playground::build);
