#include "sim.hpp"

namespace orrery::test {
namespace {

class EventSim : public Sim {
 public:
  using Sim::Sim;

  void emit(const Numbers& damages) {
    for (const int damage : damages) world.emit(Hit{damage});
  }
  /// Adds a system that logs the damage of each event that it reads, under the system's name.
  SystemBuilder listener(const std::string& name, Phase phase = Phase::update) {
    return app.system(name, phase).run([&log = heard[name]](Events<const Hit> hits) {
      for (const Hit& hit : hits) log.push_back(hit.damage);
    });
  }
  SystemBuilder shield_against_odd() {
    return app.system("shield").run([](Events<Hit> hits) {
      for (const auto& hit : hits) {
        if (hit->damage % 2 == 1) hit.cancel("blocked");
      }
    });
  }

  std::map<std::string, Numbers> heard;
};

}  // namespace

TEST_CASE_METHOD(EventSim, "an event is read in the next tick, once by each reader") {
  app.system("emit").run([](Emitter<Hit> hits, const Tick& now) {
    if (now.number == 1) hits.emit_many(std::array{Hit{3}, Hit{4}});
  });
  listener("early", Phase::pre_update);
  listener("late", Phase::pre_render);
  world.emit_many(std::vector{Hit{1}, Hit{2}});
  tick();
  CHECK(heard["early"] == Numbers{1, 2});
  CHECK(heard["late"] == Numbers{1, 2});
  emit({5});
  tick(3);
  CHECK(heard["early"] == Numbers{1, 2, 3, 4, 5});
  CHECK(heard["late"] == Numbers{1, 2, 3, 4, 5});
  CHECK(world.stats().events_emitted == 5);
}

TEST_CASE("the events of parallel writers merge in schedule, chunk and row order") {
  EventSim sim(GENERATE(1, 4));
  sim.spawn_numbered(several_chunks);
  const auto emitter = [](int offset) {
    return
        [offset](const Health& health, Emitter<Hit> hits) { hits.emit({offset + health.current}); };
  };
  sim.app.system("first").each(emitter(0));
  sim.app.system("second").each(emitter(several_chunks));
  sim.listener("log");
  sim.tick(2);
  Numbers expected(2 * several_chunks);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(sim.heard["log"] == expected);
}

TEST_CASE_METHOD(EventSim, "a reader that stops early gets the rest later, unless it drains") {
  const auto first_only = [](Numbers& log, bool drains) {
    return [&log, drains](Events<const Hit> hits) {
      const auto take = [&](const auto& range) {
        if (const auto first = range.begin(); first != range.end()) log.push_back((*first)->damage);
      };
      drains ? take(hits.drain()) : take(hits);
    };
  };
  app.system("patient").run(first_only(heard["patient"], false));
  app.system("hasty").run(first_only(heard["hasty"], true));
  emit({1, 2, 3});
  tick();
  emit({4});
  tick(5);
  CHECK(heard["patient"] == Numbers{1, 2, 3, 4});
  CHECK(heard["hasty"] == Numbers{1, 4});
}

TEST_CASE_METHOD(EventSim,
                 "events are kept for a throttled reader, and a disabled one skips them") {
  listener("slow").every_ticks(4);
  listener("off");
  for (int damage = 1; damage <= 8; ++damage) {
    app.set_enabled("off", damage == 1 || damage >= 7);
    emit({damage});
    tick();
  }
  CHECK(heard["slow"] == Numbers{1, 2, 3, 4, 5, 6, 7, 8});
  CHECK(heard["off"] == Numbers{1, 7, 8});
  CHECK(world.stats().events_dropped == 0);
}

TEST_CASE_METHOD(EventSim, "a reader added later does not get old events") {
  listener("slow").every_ticks(100);
  emit({1});
  tick();
  listener("new");
  emit({2});
  tick();
  CHECK(heard["new"] == Numbers{2});
}

TEST_CASE("past the backlog's limit the oldest events are dropped, and counted") {
  EventSim sim(1, {.max_event_backlog_bytes = 100 * sizeof(Hit)});
  sim.listener("slow").every_ticks(50);
  sim.listener("prompt");
  for (int round = 0; round < 50; ++round) {
    sim.emit(Numbers(round == 0 ? 510 : 10, round));
    sim.tick();
  }
  const Numbers& kept = sim.heard["slow"];
  CHECK(sim.heard["prompt"].size() == 1000);
  CHECK(kept.size() > 20);
  CHECK(kept.size() <= 110);
  CHECK(std::ranges::equal(kept, std::span(sim.heard["prompt"]).last(kept.size())));
  CHECK(sim.world.stats().events_dropped == 1000 - kept.size());
}

TEST_CASE("an event's strings count towards the backlog's limit") {
  Sim sim(1, {.max_event_backlog_bytes = 10'000});
  std::size_t kept = 0;
  sim.app.system("slow").every_ticks(20).run(
      [&](Events<const Join> joins) { kept = joins.size(); });
  for (int round = 0; round < 20; ++round) {
    sim.world.emit(Join{std::string(3000, 'a')});
    sim.tick();
  }
  CHECK(kept >= 2);
  CHECK(kept <= 4);
}

TEST_CASE_METHOD(EventSim, "a cancelled event is hidden from later readers, unless they ask") {
  listener("before", Phase::pre_update);
  listener("after");
  listener("slow").every_ticks(3);
  Lines reasons;
  app.system("audit").run([&](Events<const Hit> hits) {
    heard["size"].push_back(static_cast<int>(hits.size()));
    for (const auto& hit : hits.all()) reasons.emplace_back(hit.cancelled() ? hit.reason() : "-");
    CHECK(hits.empty());
  });
  shield_against_odd();
  app.system("second_shield").after("shield").run([](Events<Hit> hits) {
    for (const auto& hit : hits.all()) {
      if (hit->damage >= 3) hit.cancel("too strong");
    }
  });
  emit({1, 2, 3, 4});
  tick(3);
  CHECK(heard["before"] == Numbers{1, 2, 3, 4});
  CHECK(heard["after"] == Numbers{2});
  CHECK(heard["slow"] == Numbers{2});
  CHECK(heard["size"] == Numbers{1, 0, 0});
  CHECK(reasons == Lines{"blocked", "-", "blocked", "too strong"});
  CHECK(world.stats().events_cancelled == 3);
}

TEST_CASE_METHOD(EventSim, "a reader that may cancel cannot be throttled") {
  CHECK_REFUSED(invalid_argument, "shield every",
                (shield_against_odd().every_ticks(2), app.check()));
}

TEST_CASE_METHOD(EventSim, "a reader that may cancel gets only the events of its tick") {
  app.system("lazy").run([&](Events<Hit> hits) {
    if (const auto first = hits.begin(); first != hits.end()) {
      heard["lazy"].push_back((*first)->damage);
    }
  });
  emit({1, 2});
  tick();
  emit({3});
  tick(2);
  CHECK(heard["lazy"] == Numbers{1, 3});
}

TEST_CASE_METHOD(
    EventSim, "an observer is notified of an event when its tick ends, unless it was cancelled") {
  shield_against_odd();
  world.on_event<Hit>("echo", [&](World& whole, const Hit& hit) {
    heard["echo"].push_back(hit.damage);
    if (hit.damage == 2) whole.emit(Hit{20});
  });
  app.system("last", Phase::pre_render).run([&](const Tick& now) {
    if (now.number == 1) CHECK(heard["echo"].empty());
  });
  emit({1, 2, 3, 4});
  tick();
  CHECK(heard["echo"] == Numbers{2, 4});
  tick(2);
  CHECK(heard["echo"] == Numbers{2, 4, 20});
}

TEST_CASE_METHOD(EventSim, "a reader may emit the type that it is reading") {
  app.system("split").run([](Events<const Hit> hits, Emitter<Hit> more) {
    for (const Hit& hit : hits) {
      if (hit.damage > 1) more.emit_many(std::array{Hit{hit.damage / 2}, Hit{hit.damage / 2}});
    }
  });
  listener("log");
  emit({4});
  tick(4);
  CHECK(heard["log"] == Numbers{4, 2, 2, 1, 1, 1, 1});
}

TEST_CASE_METHOD(EventSim,
                 "an untyped event reaches typed readers, and a typed event reaches untyped ones") {
  listener("log");
  Value hit(world.type<Hit>());
  hit.set(0, 7);
  world.observe("untyped", {Trigger::On::event, &world.type<Hit>()}, [&](const Notification& n) {
    const Column damage = n.column(0);
    for (const int value : damage.as<int>()) heard["untyped"].push_back(value);
  });
  world.emit(hit);
  emit({8});
  tick();
  CHECK(heard["log"] == Numbers{7, 8});
  CHECK(heard["untyped"] == Numbers{7, 8});
}

}  // namespace orrery::test
