#include <fmt/ranges.h>

#include "../../catch.hpp"
#include "../cluster/fault_injector.hpp"
#include "census.hpp"
#include "simulated_player.hpp"

namespace orrery::server {
namespace {

/// One seed's run of three worlds, with their clients, players and faults.
class ExchangeRun : public SimulatedWorlds {
 public:
  ExchangeRun(std::uint64_t seed, Tally& counts) : SimulatedWorlds(seed, counts, seed % 3) {
    for (const char* trader : {"north-0", "south-1"}) {
      if (scheduler.random.chance(0.6F)) players_.emplace_back(*this, trader);
    }
    for (SimulatedWorld& world : all) {
      world.take_players_batch = std::bind_front(&ExchangeRun::take_players_batch, this);
      world.after_commit = std::bind_front(&ExchangeRun::after_commit, this);
      for (SimulatedMachine& machine : world.machines) {
        machine.options.plugin_version = scheduler.random.chance(0.7F) ? 1 : 2;
        machine.options.clock_rate = scheduler.random.uniform(0.75F, 1.33F);
      }
      world.start();
    }
  }

  void run() {
    await("the worlds start", [] { return true; });
    inject_faults();
    // A late write of a coordinator can leave a wiped disk as the only one that may lead.
    if (!std::ranges::all_of(all, &SimulatedWorld::any_may_lead)) return;
    for (SimulatedWorld& world : all) world.require_recovery();
    for (SimulatedWorld& world : all) world.clients_call = false;
    require_no_delay_from_a_world_that_is_down();
    drain();
    require_each_letter_once_and_in_order();
    require_traders_and_gold();
    ++tally["complete runs"];
  }

 private:
  std::shared_ptr<const PlayerBatch> take_players_batch(SimulatedDaemon& daemon) {
    PlayerBatch batch;
    for (SimulatedPlayer& player : players_) player.add_to(batch, daemon);
    return batch.entries.empty() ? nullptr : std::make_shared<const PlayerBatch>(std::move(batch));
  }

  void after_commit(SimulatedDaemon& daemon, const Commit& commit) {
    for (SimulatedPlayer& player : players_) player.on_commit(daemon, commit);
    const StateMachine& state = daemon.node().state();
    if (!state.messaging().suspension().empty() && daemon.alive()) {
      scheduler.fail(state.world().name() + " is suspended: " + state.messaging().suspension());
    }
    tally["hand-offs that came back"] += static_cast<int>(commit.messages.returned);
    const bool migration = commit.record.is<Record::Migration>();
    if (!migration && !commit.record.is<Record::Epoch>()) return;
    if (host::list_outboxes(state.game().app).empty()) return;
    ++tally[migration ? "migrations with messages waiting" : "takeovers with messages waiting"];
  }

  void inject_faults() {
    for (SimulatedWorld& world : all) faults_.emplace_back(world).total_loss_rate = 0;
    Random& random = scheduler.random;
    for (int round = 0; round < 50; ++round) {
      faults_[random.below(static_cast<std::uint32_t>(faults_.size()))].strike();
      scheduler.run_for(scheduler.up_to(random.chance(0.3F) ? 100ms : 1500ms));
      for (SimulatedWorld& world : all) {
        if (random.chance(0.5F)) world.resume();
      }
    }
    for (FaultInjector& faults : faults_) faults.stop();
    scheduler.run_for(FaultInjector::longest);
  }

  void require_no_delay_from_a_world_that_is_down() {
    const std::uint32_t first = scheduler.random.below(3);
    SimulatedWorld& down = all[first];
    SimulatedWorld& from = all[(first + 1) % 3];
    SimulatedWorld& to = all[(first + 2) % 3];
    await("no poison is left to crash a world", [this] {
      return std::ranges::all_of(all, [](SimulatedWorld& world) {
        const Audit& audit = world.world().resource<Audit>();
        return audit.poison_failed == audit.poison_sent;
      });
    });
    await("two worlds are connected", [&] { return from.view_of(to.name).sending; });
    down.shut_down();
    from.post(down.name, 1);
    to.post(down.name, 2);
    from.post(to.name, 3);
    const Time posted = scheduler.now();
    const int takeovers = tally["failovers"] + tally["returns of the last leader"];
    await("a letter passes a world that is down", {&from, &to},
          [&] { return std::ranges::count(from.letters_with(to.name).accepted, 3) != 0; });
    // A link is given up after 4 silent seconds, so a wait for that would show.
    if (scheduler.now() - posted > 3s &&
        takeovers == tally["failovers"] + tally["returns of the last leader"]) {
      scheduler.fail(down.name + " is down, and has delayed a letter between the others");
    }
    down.start();
  }

  void drain() {
    for (SimulatedPlayer& player : players_) player.writes = false;
    for (SimulatedWorld& world : all) world.emit("Close", {{"closed", false}});
    await("every message is answered, and no world doubts another", [this] {
      return std::ranges::all_of(all, is_at_rest) &&
             std::ranges::all_of(players_, &SimulatedPlayer::has_all_verdicts);
    });
  }

  static bool is_at_rest(SimulatedWorld& world) {
    for (const std::string other : SimulatedWorld::names) {
      if (other == world.name) continue;
      const MessageHost::WorldInfo view = world.view_of(other);
      if (view.waiting != 0 || view.mismatched || !view.sending || !view.receiving) return false;
      const Peer* const peer = world.state().messaging().find(other);
      if (peer != nullptr && !peer->verdicts.empty()) return false;
    }
    return Census::has_only_wage_timers(world.world());
  }

  void require(bool holds, const std::string& otherwise) {
    if (!holds) scheduler.fail(otherwise);
  }

  void require_each_letter_once_and_in_order() {
    for (SimulatedWorld& from : all) {
      for (SimulatedWorld& to : all) {
        const Correspondence letters = from.letters_with(to.name);
        const Marks handled = to.letters_with(from.name).handled;
        require(
            handled == letters.sent && letters.accepted == letters.sent && letters.failed.empty(),
            fmt::format("{} sent {} to {}, which handled {} and answered {}", from.name,
                        letters.sent, to.name, handled, letters.accepted));
        tally["letters"] += static_cast<int>(handled.size());
      }
      const Audit& audit = from.world().resource<Audit>();
      require(audit.poison_failed == audit.poison_sent, "poison did not fail once");
      tally["poison messages"] += static_cast<int>(audit.poison_failed);
    }
  }

  void require_traders_and_gold() {
    const Census census(*this);
    const auto traders = static_cast<std::int64_t>(all.size()) * SimulatedWorld::traders_at_start;
    require(std::ssize(census.by_name) == traders, "a trader is in no world");
    require(census.gold == 2 * traders * SimulatedWorld::gold_at_start, "the gold has changed");
    require(census.journeys == census.arrivals, "a hand-off was not handled once");
    tally["hand-offs"] += static_cast<int>(census.arrivals);
    for (const SimulatedPlayer& player : players_) {
      const Census::Entry& trader = census.by_name.at(player.account);
      require(player.agrees_with(trader.world->world().get<Diary>(trader.entity)),
              "the inputs of " + player.account + " were not applied once and in order");
    }
    await("every trader's timer takes wages from its own chest", [&] {
      return std::ranges::all_of(census.by_name, [](const auto& named) {
        const Census::Entry& trader = named.second;
        const World& world = trader.world->world();
        const Entity chest = world.get<traders::Trader>(trader.entity).chest;
        return world.get<traders::Purse>(chest).gold < trader.chest_gold;
      });
    });
  }

  std::deque<SimulatedPlayer> players_;
  std::deque<FaultInjector> faults_;
};

/// Returns something that has not happened so many times yet, or an empty string.
std::string first_missing(Tally& tally, int times) {
  for (const char* what : {"letters",
                           "hand-offs",
                           "hand-offs that came back",
                           "poison messages",
                           "players redirected",
                           "players' inputs accepted",
                           "players' inputs refused",
                           "migrations with messages waiting",
                           "takeovers with messages waiting",
                           "failovers",
                           "switchovers done",
                           "power losses",
                           "deaths in a disk call",
                           "failing disk",
                           "freeze",
                           "stalled thread",
                           "partition",
                           "one-way partition",
                           "broken links",
                           "pause",
                           "snapshot",
                           "reloads done",
                           "restart"}) {
    if (tally[what] < times) return what;
  }
  return {};
}

}  // namespace

TEST_CASE("three worlds handle each message once and in order, and lose no trader and no gold") {
#ifdef __SANITIZE_ADDRESS__
  constexpr int runs = 4;
#else
  constexpr int runs = 20;
#endif
  Tally tally;
  for (std::uint64_t run = 0;; ++run) {
    const std::string missing = first_missing(tally, runs / 4);
    if (tally["complete runs"] >= runs && missing.empty()) break;
    // A longer search is a matter of --rng-seed.
    const std::uint64_t seed = run + std::uint64_t{test_seed()} * 100;
    CAPTURE(seed, missing);
    REQUIRE(run < runs + 20);
    REQUIRE_NOTHROW(ExchangeRun(seed, tally).run());
  }
  INFO(fmt::format("{}", fmt::join(tally, "\n")));
  CHECK(tally["hand-offs"] > 20 * runs);
}

}  // namespace orrery::server
