// A game that serves as a match and as its lobby.

#include <filesystem>
#include <orrery/match.hpp>
#include <orrery/players.hpp>
#include <orrery/worlds.hpp>
#include <thread>

namespace duel {

using namespace orrery;

struct Fighter {};
ORRERY_COMPONENT(Fighter);

struct Tally {
  std::vector<std::string> allocations;
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> annotations;
  std::uint32_t results = 0;
  std::uint32_t departures = 0;
  /// While it is set, Connect sends players on to that world.
  std::string redirect;
};
ORRERY_RESOURCE(Tally, allocations, labels, annotations, results, departures, redirect);

/// Ends the match. With a lobby, it sends that the result, and its sender.
struct Finish {
  std::string lobby;
};
ORRERY_INPUT(Finish, lobby);

struct Travel {
  std::string world;
};
ORRERY_INPUT(Travel, world);

/// Holds up its tick for as long as the file of the setting `gate` exists, as the start-up does.
struct Stall {};
ORRERY_INPUT(Stall);

struct Finished {};
ORRERY_EVENT(Finished);
struct Result {};
ORRERY_EVENT(Result);
struct Enter {};
ORRERY_EVENT(Enter);

void build(App& app) {
  declare_match(app);
  Players players(app);
  players.accept<Finish, Travel>();
  players.show<Fighter>();
  players.send_to_all<Finished>();
  Worlds(app).accept<Result>();
  Worlds(app).accept_hand_off<Enter>();

  const auto wait_at_gate = [gate = app.setting("gate", std::string())] {
    while (std::filesystem::exists(gate)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  };
  app.system("load", Phase::startup).run([=](World&) { wait_at_gate(); });
  app.on<Stall>([=](Transaction&, const Stall&) { wait_at_gate(); });

  app.on<Allocated>([](Transaction&, const Allocated& allocated, Tally& tally) {
    tally.allocations.push_back(allocated.name);
    tally.labels = allocated.labels;
    tally.annotations = allocated.annotations;
  });
  app.on<Connect>([](Transaction& tx, const Connect&, const Tally& tally) {
    return tally.redirect.empty() ? Admit{tx.spawn(Fighter{})} : Admit{{}, tally.redirect};
  });
  app.on<Disconnect>([](Transaction&, const Disconnect&, Tally& tally) { ++tally.departures; });
  app.on<Travel>([](Transaction& tx, const Travel& travel) {
    tx.hand_off(tx.sender(), travel.world, Enter{});
  });
  app.on<Finish>([](Transaction& tx, const Finish& finish) {
    tx.emit(Finished{});
    tx.emit(EndMatch{});
    if (finish.lobby.empty()) return;
    tx.send(finish.lobby, Result{});
    if (tx.sender()) tx.hand_off(tx.sender(), finish.lobby, Enter{});
  });
  app.on<Enter>([](Transaction&, const Enter&) {});
  app.on<Result>([](Transaction&, const Result&, Tally& tally) { ++tally.results; });
  app.on<Answer<Result>>([](Transaction&, const Answer<Result>&) {});
}

}  // namespace duel

ORRERY_PLUGIN("duel", duel::build);
