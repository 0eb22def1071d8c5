#include <orrery/host/format.hpp>
#include <orrery/host/inputs.hpp>

#include "../image/restore.hpp"

namespace orrery::test {
namespace {

class VerdictSim : public Sim {
 public:
  using Sim::Sim;

  void join(const Lines& names) {
    for (const std::string& name : names) receipts.push_back(world.emit_tracked(Join{name}));
  }
  /// Adds a plain reader that logs each name under its own, and throws on the name `poison`.
  SystemBuilder reader(const std::string& name, const std::string& poison = "",
                       Phase phase = Phase::update) {
    return app.system(name, phase).run([&log = heard[name], poison](Events<const Join> joins) {
      for (const Join& join : joins) {
        if (join.name == poison) throw std::runtime_error("no " + poison);
        log.push_back(join.name);
      }
    });
  }
  void observer(const std::string& name, const std::string& poison = "") {
    world.on_event<Join>(name, [&log = heard[name], poison](World&, const Join& join) {
      if (join.name == poison) throw std::runtime_error("no " + poison);
      log.push_back(join.name);
    });
  }
  /// Returns a letter for each receipt: the first of its outcome, or a dot while it has none.
  [[nodiscard]] std::string verdicts() const {
    std::string letters;
    for (const Receipt& receipt : receipts) {
      const std::optional<Verdict> verdict = receipt.verdict();
      letters += ".acfu"[verdict ? static_cast<std::size_t>(verdict->outcome) : 0];
    }
    return letters;
  }
  [[nodiscard]] std::string reason(std::size_t index) const {
    return receipts.at(index).verdict().value().reason;
  }
  void restore_from(VerdictSim& other) {
    const Bytes image = image_of(other.app, other.receipts);
    receipts = host::restore_image(app, [&] { return host::stream_of(image); }).receipts;
  }

  std::vector<Receipt> receipts;
  std::map<std::string, Lines> heard;
};

/// Returns the id that a crash report would give to an input with that name and number of arrival.
host::InputId id_of_join(const std::string& name, std::uint64_t arrival) {
  Sim sim;
  std::uint64_t digest = 0;
  sim.world.on_event<Join>("note", [&](World&, const Join&) {
    digest = host::current_game_code().value().input.value().digest;
  });
  sim.world.emit(Join{name});
  sim.tick();
  return {"Join", arrival, digest};
}

}  // namespace

TEST_CASE_METHOD(VerdictSim, "the inputs after a plain reader's throw wait until it reads them") {
  reader("frail", "bad");
  join({"ann", "bad", "bob", "bad", "cy"});
  tick();
  CHECK(verdicts() == "af...");
  CHECK_THAT(reason(1), Contains("frail") && Contains("no bad"));
  tick();
  CHECK(verdicts() == "afaf.");
  tick();
  CHECK(verdicts() == "afafa");
  CHECK(heard["frail"] == Lines{"ann", "bob", "cy"});
  CHECK(world.stats().events_cancelled == 2);
  CHECK(take_faults().size() == 2);
}

TEST_CASE("an input that a plain reader throws on reaches no later reader or observer") {
  VerdictSim sim(GENERATE(1, 4));
  sim.reader("earlier", "", Phase::pre_update);
  sim.reader("frail", "bad");
  sim.reader("ordered").after("frail");
  sim.reader("later", "", Phase::post_update);
  sim.reader("slow").every_ticks(3);
  sim.observer("observer");
  sim.join({"ann", "bad", "bob"});
  sim.tick();
  CHECK(sim.verdicts() == "afa");
  sim.tick(2);
  CHECK(sim.heard["earlier"] == Lines{"ann", "bad", "bob"});
  for (const char* name : {"frail", "ordered", "later", "slow", "observer"}) {
    CHECK(sim.heard[name] == Lines{"ann", "bob"});
  }
  CHECK(sim.take_faults().size() == 1);
}

TEST_CASE_METHOD(VerdictSim,
                 "an observer accepts the inputs that it gets, and fails one by a throw") {
  observer("frail", "bad");
  observer("next");
  join({"ann", "bad", "bob"});
  tick();
  CHECK(verdicts() == "afa");
  CHECK(heard["next"] == Lines{"ann", "bob"});
  CHECK(take_faults() == Lines{"observer frail: no bad"});
}

TEST_CASE_METHOD(VerdictSim, "a verdict and its observers wait for a throttled reader") {
  reader("slow", "bad").every_ticks(3);
  observer("observer");
  join({"ann", "bad"});
  tick(2);
  CHECK(verdicts() == "..");
  CHECK(heard["observer"].empty());
  tick(2);
  CHECK(verdicts() == "af");
  CHECK(heard["observer"] == Lines{"ann"});
  CHECK(take_faults().size() == 1);
}

TEST_CASE_METHOD(VerdictSim, "an input that was accepted reaches every reader that is behind") {
  reader("prompt");
  reader("frail", "bad").every_ticks(2);
  reader("slow").every_ticks(3);
  join({"bad"});
  tick(3);
  CHECK(verdicts() == "a");
  CHECK(heard["slow"] == Lines{"bad"});
  CHECK(take_faults().size() == 1);
}

TEST_CASE_METHOD(VerdictSim,
                 "an input that a reader skipped while disabled is not accepted by it") {
  reader("slow").every_ticks(10);
  reader("prompt");
  app.set_enabled("prompt", false);
  join({"ann"});
  tick();
  app.set_enabled("prompt", true);
  join({"bob"});
  tick();
  CHECK(verdicts() == ".a");
}

TEST_CASE_METHOD(VerdictSim, "an input is unread once its reader is disabled, and is never read") {
  reader("slow").every_ticks(4);
  observer("observer");
  join({"ann"});
  tick();
  app.set_enabled("slow", false);
  tick();
  CHECK(verdicts() == "u");
  app.set_enabled("slow", true);
  tick(4);
  CHECK(heard["slow"].empty());
  CHECK(heard["observer"].empty());
}

TEST_CASE("exactly the inputs that the backlog drops are unread") {
  VerdictSim sim(1, {.max_event_backlog_bytes = 2500});
  sim.reader("slow").every_ticks(3);
  sim.join({std::string(1000, 'a'), std::string(1000, 'b'), std::string(1000, 'c')});
  sim.tick(2);
  CHECK(sim.verdicts() == "u..");
  sim.tick();
  CHECK(sim.verdicts() == "uaa");
  CHECK(sim.heard["slow"].size() == 2);
}

TEST_CASE_METHOD(VerdictSim, "inputs that a deciding reader did not reach do not get its error") {
  app.system("admit").run([](Events<Join> joins) {
    for (const Join& join : joins) throw std::runtime_error("secret of " + join.name);
  });
  join({"ann", "bob"});
  tick();
  CHECK(verdicts() == "ff");
  CHECK_THAT(reason(0), Contains("secret of ann"));
  CHECK_THAT(reason(1), Contains("not reached") && Contains("admit") && !Contains("secret"));
  CHECK(take_faults().size() == 1);
}

TEST_CASE("at the entity limit, only the inputs whose own spawns failed are not accepted") {
  VerdictSim sim(1, {.max_entities = 2});
  const auto sell = [](auto& joins, Commands commands) {
    for (const Join& join : joins) {
      if (join.name == "buy") commands.spawn();
      if (join.name == "try") commands.despawn(commands.spawn());
    }
    commands.spawn();
  };
  SECTION("with a deciding reader") {
    sim.app.system("sell").run(
        [=](Events<Join> joins, Commands commands) { sell(joins, commands); });
  }
  SECTION("with a plain, throttled reader") {
    sim.app.system("sell").every_ticks(2).run(
        [=](Events<const Join> joins, Commands commands) { sell(joins, commands); });
  }
  sim.join({"try", "buy", "buy", "buy", "look"});
  sim.tick(2);
  CHECK(sim.verdicts() == "aaafa");
  CHECK_THAT(sim.reason(3), Contains("max_entities"));
  CHECK_FALSE(sim.take_faults().empty());
}

TEST_CASE("an input whose observer has no room to spawn is not accepted") {
  VerdictSim sim(1, {.max_entities = 1});
  sim.world.on_event<Join>("sell", [](World& world, const Join&) { world.spawn(); });
  sim.join({"ann", "bob"});
  sim.tick(2);
  CHECK(sim.verdicts() == "af");
  CHECK(sim.world.size() == 1);
  CHECK(sim.take_faults().size() == 1);
}

TEST_CASE_METHOD(VerdictSim, "an image keeps the verdicts that are given, and those that wait") {
  app.system("admit_one").run([](Events<Join> joins) {
    for (const auto& join : joins) return join.reply({Entity(7), long_text(1)});
  });
  reader("slow").every_ticks(3);
  join({"ann", "bob"});
  tick();
  join({"cy"});

  VerdictSim later;
  later.world.define<Join>();
  const bool keeps_reader = GENERATE(true, false);
  if (keeps_reader) later.reader("slow").every_ticks(3);
  later.restore_from(*this);
  CHECK(later.verdicts() == "a..");
  CHECK(later.receipts[0].verdict().value().reply.value().as<Joined>().greeting == long_text(1));
  later.tick(2);
  CHECK(later.verdicts() == (keeps_reader ? "aaa" : "auu"));
}

TEST_CASE_METHOD(VerdictSim, "a host finds an input by its type, number of arrival and digest") {
  reader("slow").every_ticks(10);
  join({"ann", "bob"});
  tick();
  join({"cy"});
  CHECK(host::has_input(app, id_of_join("ann", 0)));
  CHECK(host::has_input(app, id_of_join("bob", 1)));
  CHECK(host::has_input(app, id_of_join("cy", 2)));
  for (const std::uint64_t arrival : {1, 2, 3}) {
    CHECK_FALSE(host::has_input(app, id_of_join("ann", arrival)));
  }
  CHECK_FALSE(host::has_input(app, {"Unknown"}));
}

TEST_CASE_METHOD(VerdictSim, "equal inputs from format 1 can be told apart, also in an image") {
  host::run_as(app, host::Format::v1);
  reader("prompt");
  world.emit(Join{"early"});
  tick();
  join({"ann", "ann", "ann"});
  VerdictSim later;
  later.reader("prompt");
  later.restore_from(*this);
  host::run_as(app, host::Format::current);
  for (VerdictSim* sim : {static_cast<VerdictSim*>(this), &later}) {
    host::fail_input(sim->app, id_of_join("ann", 1), "crashed");
    sim->tick();
    CHECK(sim->verdicts() == "afa");
  }
}

TEST_CASE_METHOD(VerdictSim,
                 "an input that a host fails is gone for every reader, also in an image") {
  const auto add_readers = [](VerdictSim& sim) {
    sim.app.system("audit").every_ticks(3).run([&log = sim.heard["all"]](Events<const Join> joins) {
      for (const Join& join : joins.all()) log.push_back(join.name);
    });
    sim.observer("observer");
  };
  add_readers(*this);
  join({long_text(1), long_text(2)});
  tick();
  join({long_text(3)});
  tick();
  join({long_text(4), long_text(5)});
  host::fail_input(app, id_of_join(long_text(2), 1), "crashed");
  host::fail_input(app, id_of_join(long_text(4), 3), "crashed");
  host::fail_input(app, id_of_join("another", 4), "crashed");

  VerdictSim later;
  add_readers(later);
  later.restore_from(*this);
  for (VerdictSim* sim : {static_cast<VerdictSim*>(this), &later}) {
    sim->tick();
    CHECK(sim->verdicts() == "afafa");
    CHECK(sim->reason(1) == "crashed");
    CHECK(sim->heard["all"] == Lines{long_text(1), long_text(3), long_text(5)});
    CHECK(sim->heard["observer"] == sim->heard["all"]);
  }
}

TEST_CASE_METHOD(VerdictSim, "a host fails all the inputs of a type, and keeps a given verdict") {
  reader("prompt");
  reader("slow").every_ticks(4);
  join({"ann"});
  tick(2);
  join({"bob"});
  host::fail_inputs(app, "Join", "refused");
  host::fail_inputs(app, "Unknown", "refused");
  join({"cy"});
  tick(2);
  CHECK(verdicts() == "afa");
  CHECK(heard["prompt"] == Lines{"ann", "cy"});
  CHECK(heard["slow"] == Lines{"cy"});
}

TEST_CASE_METHOD(VerdictSim, "a host fails the inputs of some senders, and the others keep order") {
  reader("slow").every_ticks(4);
  reader("slower").every_ticks(5);
  const std::array senders{world.spawn(), world.spawn(), world.spawn()};
  Lines others;
  for (int i = 0; i < 12; ++i) {
    if (i % 3 == 1) others.push_back(long_text(i));
    receipts.push_back(world.emit_tracked(Join{long_text(i)}, senders.at(i % 3)));
    if (i % 4 == 3 && i < 8) tick();
  }
  host::fail_inputs_from(app, std::array{senders[0], senders[2]}, "suspended");
  tick(3);
  CHECK(verdicts() == "faffaffaffaf");
  CHECK(reason(11) == "suspended");
  CHECK(heard["slow"] == others);
  CHECK(heard["slower"] == others);
}

TEST_CASE_METHOD(VerdictSim, "a sender's events and timers stop only if a host names their type") {
  std::vector<int> handled;
  app.on<Hit>([&](Transaction&, const Hit& hit) { handled.push_back(hit.damage); });
  const std::array culprit{world.spawn()};
  const auto send_and_tick = [&](int first, const std::function<void()>& fail) {
    world.after(TimerDelay(0), Hit{first}, culprit[0]);
    world.after(TimerDelay(0), Hit{first + 1});
    world.emit(Hit{first + 2}, culprit[0]);
    fail();
    tick();
  };
  tick();
  send_and_tick(10, [&] { host::fail_inputs_from(app, culprit, "suspended"); });
  send_and_tick(20, [&] { host::fail_inputs_from(app, culprit, "Hit", "suspended"); });
  tick(59);
  CHECK(handled == std::vector{10, 11, 12, 21});
  tick();
  CHECK(handled == std::vector{10, 11, 12, 21, 20});
}

TEST_CASE("a plugin's untyped observer reads inputs, and fails only the one that it throws on") {
  VerdictSim sim;
  sim.app.add_plugin({.name = "shop", .build = [](App& app) {
                        World& world = app.world();
                        world.observe("untyped", {Trigger::On::event, &world.type<Join>()},
                                      [](const Notification& joins) {
                                        if (joins.column(0).as<std::string>()[0] == "bad")
                                          throw std::runtime_error("no");
                                      });
                      }});
  sim.join({"ann", "bad", "bob"});
  sim.tick();
  CHECK(sim.verdicts() == "afa");
  CHECK(sim.take_faults().size() == 1);
}

TEST_CASE("the room for an accepted input's spawn is not given to a later spawn") {
  VerdictSim sim(1, {.max_entities = 1});
  sim.world.on_event<Join>("shop", [](World& world, const Join&) { world.spawn(Health{}); });
  sim.join({"ann"});
  sim.tick();
  REQUIRE(sim.verdicts() == "a");
  CHECK_THROWS_WITH(sim.world.spawn(), Contains("max_entities"));
  sim.world.flush();
  CHECK(sim.world.query().with<Health>().count() == 1);
}

}  // namespace orrery::test
