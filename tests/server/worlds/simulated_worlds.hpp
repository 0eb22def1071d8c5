#pragma once

#include <orrery/v1/exchange.pb.h>

#include "../cluster/simulated_cluster.hpp"
#include "audited_traders.hpp"
#include "journal/message_encoding.hpp"

namespace orrery::server {

/// One of three worlds of traders. It fails the test if it tells another what it has not promised.
class SimulatedWorld : public SimulatedCluster {
 public:
  static constexpr std::array<const char*, 3> names{"north", "south", "west"};
  static constexpr std::uint32_t traders_at_start = 4;
  /// That of each purse and of each chest. No run is long enough to empty a chest.
  static constexpr std::int64_t gold_at_start = 100;

  SimulatedWorld(Simulation& simulation, std::string given_name)
      : SimulatedCluster(simulation, {"traders", audited_traders,
                                      std::bind_front(&SimulatedWorld::random_input, this),
                                      std::bind_front(&SimulatedWorld::sabotage, this)}),
        name(std::move(given_name)) {
    on_frame = std::bind_front(&SimulatedWorld::require_promised, this);
  }

  /// These four need a daemon that leads.
  [[nodiscard]] const StateMachine& state() { return leader().daemon()->node().state(); }
  [[nodiscard]] const World& world() { return state().world(); }
  [[nodiscard]] Correspondence letters_with(const std::string& other) {
    const Audit& audit = world().resource<Audit>();
    return audit.with.contains(other) ? audit.with.at(other) : Correspondence();
  }
  /// What `orreryctl worlds` shows of the other.
  [[nodiscard]] MessageHost::WorldInfo view_of(const std::string& other) {
    for (const MessageHost::WorldInfo& info : leader().daemon()->hub().worlds()) {
      if (info.name == other) return info;
    }
    return {other};
  }

  /// Sends an input until its tick is promised.
  void emit(const std::string& type, const InputFields& fields) {
    const auto request = input_request(scheduler.random.next(), type, fields);
    await(name + " has taken " + type, [&] {
      if (leader().leads()) write(*leader().daemon(), request);
      return checker.was_acknowledged(request->id) && leader().leads();
    });
  }
  void post(const std::string& other, std::uint32_t mark) {
    emit("Post", {{"world", other}, {"mark", mark}});
  }

  void shut_down() {
    for (SimulatedMachine& machine : machines) {
      machine.stays_down = true;
      machine.crash(true);
    }
  }
  void start() {
    for (SimulatedMachine& machine : machines) {
      machine.stays_down = false;
      machine.start();
    }
  }

  const std::string name;

 private:
  std::string other_world() {
    const std::string other = names.at(scheduler.random.below(names.size()));
    return other == name ? other_world() : other;
  }
  std::string any_trader() {
    const char* const home = names.at(scheduler.random.below(names.size()));
    return fmt::format("{}-{}", home, scheduler.random.below(traders_at_start));
  }
  /// It names one who is elsewhere only after a few tries.
  std::string likely_trader(const World& here) {
    std::string trader = any_trader();
    for (int tries = 0; tries < 4 && !here.find<&traders::Name::text>(trader); ++tries) {
      trader = any_trader();
    }
    return trader;
  }

  std::shared_ptr<const Request> random_input(Random& random, const World& here) {
    const std::uint64_t id = random.next();
    const std::uint32_t choice = random.below(10);
    if (choice == 0) return input_request(id, "Close", {{"closed", random.chance(0.25F)}});
    InputFields fields{{"world", other_world()}};
    if (choice <= 3) {
      fields["mark"] = ++last_mark_;
      return input_request(id, "Post", fields);
    }
    fields["trader"] = likely_trader(here);
    if (choice <= 6) {
      fields["returns"] = random.chance(0.7F) ? 0 : random.below(4);
      return input_request(id, "Travel", fields);
    }
    fields["to"] = any_trader();
    fields["gold"] = 1 + random.below(40);
    return input_request(id, "Pay", fields);
  }

  std::shared_ptr<const Request> sabotage(Random& random, const World& /*here*/) {
    const InputFields fields{{"world", other_world()}, {"trader", any_trader()}};
    return input_request(random.next(), "Sabotage", fields);
  }

  /// Returns the revision that a frame speaks for, which is 0 for a heartbeat.
  static Stamp stamp_of(const std::string& bytes) {
    v1::ExchangeFrame frame;
    frame.ParseFromString(bytes);
    if (frame.has_hello()) {
      return {frame.hello().timelines().rbegin()->id(), frame.hello().revision()};
    }
    if (!frame.has_entry()) return {};
    const MessageBatch::Entry entry = decode_entry(frame.entry()).value();
    const auto* const messages = std::get_if<MessageBatch::Messages>(&entry);
    const MessageBatch::Source& source =
        messages != nullptr ? messages->from : std::get<MessageBatch::Verdicts>(entry).from;
    return {source.timeline, source.revision};
  }

  void require_promised(SimulatedDaemon& daemon, const std::string& frame) {
    const Stamp stamp = stamp_of(frame);
    if (stamp.revision == 0) return;
    TestNode& node = daemon.node();
    const std::uint64_t promised = has_standbys ? node.replication()->promises.revisions().promised
                                                : node.persistence()->journal().synced_revision();
    if (stamp.revision > promised) {
      scheduler.fail(fmt::format("{} tells of revision {}, and has promised only {}", name,
                                 stamp.revision, promised));
    }
    checker.on_promise(stamp);
  }

  /// Directed tests use the marks below this.
  std::uint32_t last_mark_ = 1000;
};

/// Three worlds on one network, whose daemons have yet to be started.
class SimulatedWorlds : public Simulation {
 public:
  /// The first `replicated` of them have a standby.
  SimulatedWorlds(std::uint64_t seed, Tally& counts, std::size_t replicated = 0)
      : Simulation(seed, counts) {
    const auto members_of = [&](std::size_t world) { return world < replicated ? 2U : 1U; };
    for (std::size_t i = 0; i < SimulatedWorld::names.size(); ++i) {
      SimulatedWorld& world = all.emplace_back(*this, SimulatedWorld::names.at(i));
      world.has_standbys = members_of(i) > 1;
      Settings settings = settings_of(world.name);
      for (std::size_t other = 0; other < SimulatedWorld::names.size(); ++other) {
        const std::string name = SimulatedWorld::names.at(other);
        for (std::size_t member = 0; other != i && member < members_of(other); ++member) {
          settings.worlds.others.push_back({name, SimulatedCluster::address_of(name, member)});
        }
      }
      while (world.machines.size() < members_of(i)) world.add_machine(settings);
    }
  }

  /// Waits until all these worlds lead and the condition holds, while an operator resumes them.
  void await(const std::string& what, const std::vector<SimulatedWorld*>& worlds,
             const std::function<bool()>& condition) {
    worlds.front()->await(what, [&] {
      for (SimulatedWorld* world : worlds) world->resume();
      const auto runs = [](SimulatedWorld* world) {
        return world->leader().leads() && !world->leader().daemon()->node().loop().paused();
      };
      return std::ranges::all_of(worlds, runs) && condition();
    });
  }
  void await(const std::string& what, const std::function<bool()>& condition) {
    await(what, {&all[0], &all[1], &all[2]}, condition);
  }

  std::deque<SimulatedWorld> all;

 private:
  Settings settings_of(const std::string& world) {
    // At this rate, a trader draws wages in every 60th tick.
    Settings settings{
        .tick_rate = 1, .snapshot_seconds = 5 + scheduler.random.below(20), .snapshots_kept = 2};
    settings.worlds.name = world;
    settings.cluster.timeout_seconds = scheduler.random.chance(0.7F) ? 1 : 2;
    settings.plugin_settings["traders"].values = {
        {"count", std::to_string(SimulatedWorld::traders_at_start)},
        {"gold", std::to_string(SimulatedWorld::gold_at_start)}};
    return settings;
  }
};

}  // namespace orrery::server
