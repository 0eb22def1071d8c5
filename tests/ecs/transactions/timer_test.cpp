#include <orrery/host/inputs.hpp>
#include <orrery/host/timers.hpp>

#include "town.hpp"

namespace orrery::test {
namespace later_version {

struct Bell {
  std::string tune = "ding";
  std::int64_t number = 0;
};
ORRERY_EVENT(Bell, tune, number);

struct Gong {
  int number = 0;
};
ORRERY_EVENT(Gong, number);

}  // namespace later_version

TEST_CASE("a timer of 3 s that is set in tick t is handled in tick t + 180") {
  Town town;
  TimerId timer{};
  town.run([&](Transaction& tx) { timer = tx.after(3s, Bell{1}); });
  town.tick(60);
  CHECK(town.world.remaining(timer) == 2s);
  town.tick(200);
  CHECK(town.bells == Lines{"1@181"});
  CHECK(!town.world.remaining(timer));
  CHECK(!town.world.cancel(timer));
}

TEST_CASE("timers come in order of time and then of setting, across types") {
  Town town;
  const Entity ann = town.open("ann", 5);
  const Entity bob = town.open("bob");
  Numbers gold_at_bells;
  town.on_bell = [&](Transaction& tx) {
    gold_at_bells.push_back(static_cast<int>(tx.get<Purse>(bob).gold));
  };
  town.world.after(2s, Bell{1});
  town.world.after(2s, Pay{"bob", 5}, ann);
  town.world.after(2s, Bell{2});
  town.world.after(1s, Bell{3});
  town.tick(120);
  CHECK(town.bells == Lines{"3@60", "1@120", "2@120"});
  CHECK(gold_at_bells == Numbers{0, 0, 5});
}

TEST_CASE("a timer repeats after a refusal, until its handler cancels it") {
  Town town;
  town.world.every(50ms, Bell{});
  town.on_bell = [&](Transaction& tx) {
    CHECK(tx.cancel(tx.timer()));
    if (town.bells.size() < 3) tx.refuse("again");
  };
  town.tick(20);
  CHECK(town.bells == Lines{"0@3", "0@6", "0@9"});
}

TEST_CASE("a timer goes with its owner, even in the tick in which it is due") {
  Town town;
  const Entities owners = town.spawn_numbered(3);
  for (int i = 0; i < 3; ++i) town.world.after(0s, Bell{i}, owners[i]);
  town.on_bell = [&](Transaction& tx) {
    CHECK(tx.sender() == owners[0]);
    tx.despawn(owners[1]);
  };
  town.world.despawn(owners[2]);
  CHECK(town.world.stats().timers == 2);
  town.tick();
  CHECK(town.bells == Lines{"0@1"});
}

TEST_CASE("a timer whose event has no handler delivers it to the readers of that tick") {
  Sim sim;
  std::uint64_t read_in = 0;
  sim.app.system("read").run([&](Events<const Bell> bells, const Tick& tick) {
    for ([[maybe_unused]] const Bell& bell : bells) read_in = tick.number;
  });
  sim.world.after(1s, Bell{});
  sim.tick(70);
  CHECK(read_in == 60);
}

TEST_CASE("a system sets timers by commands, and one with a dead owner is skipped") {
  Town town;
  town.spawn_numbered(3);
  town.app.system("die").each([](Entity entity, const Health& health, Commands commands) {
    commands.despawn(entity);
    if (health.current == 0) commands.after(50ms, Bell{0});
    if (health.current == 1) commands.after(50ms, Bell{1}, entity);
    if (health.current == 2) commands.every(50ms, Bell{2}, commands.spawn(Purse{}));
    if (health.current == 2) commands.every(0s, Bell{3});
  });
  town.tick(8);
  CHECK(town.bells == Lines{"0@4", "2@4", "2@7"});
  CHECK(town.take_faults() == Lines{"system die: the period of a timer must be above 0"});
}

TEST_CASE("timers wait while their handler is disabled or their type is refused") {
  Town town;
  town.world.after(0s, Bell{1});
  town.app.set_enabled("Bell", false);
  town.tick(2);
  town.app.set_enabled("Bell", true);
  host::fail_inputs(town.app, "Bell", "refused");
  town.tick(2);
  CHECK(town.bells == Lines{"1@4"});
}

TEST_CASE("a restore migrates a timer's event, and keeps its time at another tick rate") {
  Town before;
  before.world.every(2s, Bell{7});
  before.tick(60);
  // The world passes through an app that does not know the event.
  App without_plugin({.workers = 1});
  restore(without_plugin, image_of(before.app));
  for (int i = 0; i < 30; ++i) without_plugin.tick();

  App after({.workers = 1, .tick_rate = 10});
  Lines heard;
  after.on<later_version::Bell>([&](Transaction& tx, const later_version::Bell& bell) {
    heard.push_back(bell.tune + std::to_string(bell.number) + "@" +
                    std::to_string(tx.tick().number));
  });
  restore(after, image_of(without_plugin));
  for (int i = 0; i < 25; ++i) after.tick();
  CHECK(heard == Lines{"ding7@95", "ding7@115"});
  CHECK(after.world().after(1s, later_version::Bell{}) == TimerId{2});
}

TEST_CASE("the timers of an event that no plugin names are kept") {
  Town before;
  before.world.after(0s, Bell{7});
  App without_plugin({.workers = 1});
  CHECK(restore(without_plugin, image_of(before.app)) ==
        Lines{"Bell: its timers (1) wait until a plugin names it, or renames it"});
  without_plugin.tick();
  Town after;
  restore(after.app, image_of(without_plugin));
  after.tick();
  CHECK(after.bells == Lines{"7@2"});
}

TEST_CASE("a rename of an event keeps the timers of both names, and its handler disabled") {
  using later_version::Gong;
  // This is the world of an old version that an operator has gone back to.
  Sim before;
  before.app.add_plugin({.name = "town", .build = [](App& app) {
                           app.on<Bell>([](Transaction&, const Bell&) {});
                           app.define<Gong>();
                         }});
  before.world.after(0s, Gong{1});
  before.world.after(0s, Bell{2});
  before.app.set_enabled("Bell", false);

  Sim after;
  Numbers heard;
  after.app.rename("Bell", "Gong");
  after.app.on<Gong>([&](Transaction&, const Gong& gong) { heard.push_back(gong.number); });
  save_and_restore(before, after);
  after.tick();
  CHECK(heard.empty());
  after.app.set_enabled("Gong", true);
  after.tick();
  CHECK(heard == Numbers{1, 2});
}

TEST_CASE("a bad timer is refused") {
  Town town({.max_timers = 1});
  CHECK_REFUSED(not_found, "not alive", town.world.after(1s, Bell{}, Entity(9, 9)));
  CHECK_REFUSED(invalid_argument, "period", town.world.every(0s, Bell{}));
  CHECK_REFUSED(invalid_argument, "limit", town.world.after(TimerDelay(1e300), Bell{}));
  CHECK_REFUSED(invalid_argument, "number", town.world.after(TimerDelay(std::nan("")), Bell{}));
  const Plugin eager{.name = "eager", .build = [](App& app) { app.world().every(1s, Bell{}); }};
  CHECK_REFUSED(failed_precondition, "build start-up", town.app.add_plugin(eager));
  town.world.after(-1s, Bell{});
  CHECK_REFUSED(limit_exceeded, "max_timers", town.world.after(1s, Bell{}));
  town.tick();
  CHECK(town.bells == Lines{"0@1"});
}

TEST_CASE("a host lists the timers that are due first") {
  Town town;
  const Entity ann = town.open("ann");
  const TimerId third = town.world.after(3s, Bell{}, ann);
  const TimerId first = town.world.after(1s, Pay{}, ann);
  const TimerId second = town.world.after(2s, Bell{});
  const auto ids = [&](const host::TimerFilter& filter) {
    std::vector<TimerId> listed;
    for (const auto& timer : host::list_timers(town.world, filter).timers)
      listed.push_back(timer.id);
    return listed;
  };
  CHECK(ids({.limit = 2}) == std::vector{first, second});
  CHECK(host::list_timers(town.world, {.limit = 2}).matched == 3);
  CHECK(ids({.owner = ann}) == std::vector{first, third});
  CHECK(ids({.type = &town.world.type<Bell>()}) == std::vector{second, third});
}

TEST_CASE("the wall time is the host's, never goes back, and is stored") {
  Sim sim;
  std::vector<double> seen;
  sim.app.system("look").run([&](const Tick& tick) { seen.push_back(tick.wall_time); });
  for (const double given : {100, 90, 5000}) {
    sim.app.set_wall_time(given);
    sim.tick();
  }
  CHECK(seen == std::vector<double>{100, 100, 5000});
  Sim restored;
  save_and_restore(sim, restored);
  CHECK(restored.world.tick().wall_time == 5000);
  restored.tick();
  CHECK(restored.world.tick().wall_time > 1.7e9);
}

}  // namespace orrery::test
