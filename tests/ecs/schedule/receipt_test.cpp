#include <future>
#include <stop_token>

#include "sim.hpp"

namespace orrery::test {
namespace {

using Outcome = Verdict::Outcome;

/// Cancels a join without a name, throws on the name "crash", and replies to the rest.
void admit(Events<Join> joins, Commands commands) {
  for (const auto& join : joins) {
    if (join->name == "crash") throw std::runtime_error("lobby fell over");
    if (join->name.empty()) {
      join.cancel("give a name");
    } else {
      join.reply({{}, "first thought"});
      join.reply({commands.spawn(Name{join->name}), "hello " + join->name});
    }
  }
}

Outcome outcome_of(const Receipt& receipt) { return receipt.verdict().value().outcome; }

}  // namespace

TEST_CASE_METHOD(Sim, "a receipt gives the verdict and the reply once the reading tick ends") {
  app.system("admit").run<admit>();
  const Receipt named = world.emit_tracked(Join{long_text(1)});
  const Receipt nameless = world.emit_tracked(Join{});
  app.system("last", Phase::pre_render).run([&] { CHECK_FALSE(named.verdict()); });
  CHECK_FALSE(named.verdict());
  tick();

  const Verdict welcome = named.verdict().value();
  CHECK(welcome.outcome == Outcome::accepted);
  const auto reply = welcome.reply.value().as<Joined>();
  CHECK(reply.greeting == "hello " + long_text(1));
  CHECK(world.get<Name>(reply.commander).text == long_text(1));
  CHECK_FALSE(named.wait_cancelled());

  const Verdict refusal = nameless.wait().value();
  CHECK(refusal.outcome == Outcome::cancelled);
  CHECK(refusal.reason == "give a name");
  CHECK_FALSE(refusal.reply);
}

TEST_CASE_METHOD(Sim, "a receipt completes with or without readers") {
  const Receipt unheard = world.emit_tracked(Hit{});
  tick();
  CHECK(outcome_of(unheard) == Outcome::unread);

  app.system("read_one").run([](Events<const Hit> hits) { static_cast<void>(hits.begin()); });
  const Receipt first = world.emit_tracked(Hit{});
  const Receipt second = world.emit_tracked(Value(world.type<Hit>()));
  tick();
  CHECK(outcome_of(first) == Outcome::accepted);
  CHECK_FALSE(second.verdict());
  tick();
  CHECK(outcome_of(second) == Outcome::accepted);
}

TEST_CASE_METHOD(Sim, "a system's receipt completes when the next tick ends") {
  std::optional<Receipt> receipt;
  app.system("admit").run<admit>();
  app.system("ask").run([&](Emitter<Join> joins) {
    if (!receipt) receipt = joins.emit_tracked({"bot"});
  });
  tick();
  CHECK_FALSE(receipt.value().verdict());
  tick();
  CHECK(receipt->verdict().value().reply.value().as<Joined>().greeting == "hello bot");
}

TEST_CASE_METHOD(Sim,
                 "when a reader that may cancel throws, the events that it had not finished fail") {
  app.system("admit").run<admit>();
  Lines seen;
  app.system("greet").run([&](Events<const Join> joins) {
    for (const auto& join : joins.all()) seen.push_back(join.cancelled() ? "-" : join->name);
  });
  std::vector<Receipt> receipts;
  for (const char* name : {"ann", "", "crash", "bob"}) {
    receipts.push_back(world.emit_tracked(Join{name}));
  }
  tick(2);
  CHECK(take_faults() == Lines{"system admit: lobby fell over"});
  CHECK(seen == Lines{"ann", "-", "-", "-"});
  CHECK(outcome_of(receipts[0]) == Outcome::accepted);
  CHECK(outcome_of(receipts[1]) == Outcome::cancelled);
  CHECK(outcome_of(receipts[2]) == Outcome::failed);
  CHECK(outcome_of(receipts[3]) == Outcome::failed);
  CHECK_THAT(receipts[3].wait_cancelled().value(), Contains("admit"));
  CHECK(world.size() == 1);
}

TEST_CASE("an event fails if its reply names an entity that there was no room to spawn") {
  Sim sim(1, {.max_entities = 1});
  sim.app.system("admit").run<admit>();
  const Receipt first = sim.world.emit_tracked(Join{"ann"});
  const Receipt second = sim.world.emit_tracked(Join{"bob"});
  sim.tick();
  CHECK(sim.take_faults().size() == 1);
  CHECK(outcome_of(first) == Outcome::accepted);
  REQUIRE(outcome_of(second) == Outcome::failed);
  CHECK_THAT(second.verdict()->reason, Contains("max_entities"));
  CHECK_FALSE(second.verdict()->reply);
}

TEST_CASE_METHOD(Sim, "a read-only reader that throws fails that event, and resumes at the next") {
  Numbers seen;
  app.system("frail").run([&](Events<const Hit> hits) {
    for (const Hit& hit : hits) {
      if (hit.damage == 1) throw std::runtime_error("ouch");
      seen.push_back(hit.damage);
    }
  });
  const Receipt receipt = world.emit_tracked(Hit{1});
  world.emit(Hit{2});
  tick(3);
  CHECK(take_faults() == Lines{"system frail: ouch"});
  CHECK(outcome_of(receipt) == Outcome::failed);
  CHECK(seen == Numbers{2});
}

TEST_CASE_METHOD(Sim, "other threads wait for a verdict") {
  app.system("admit").run<admit>();
  const Receipt receipt = world.emit_tracked(Join{"ann"});
  auto verdict = std::async(std::launch::async, [receipt] { return receipt.wait(); });
  auto reason = std::async(std::launch::async, [receipt] { return receipt.wait_cancelled(); });
  tick();
  CHECK(verdict.get().value().reply.value().as<Joined>().greeting == "hello ann");
  CHECK_FALSE(reason.get());
}

TEST_CASE_METHOD(Sim, "a wait for cancellation ends before the tick does") {
  app.system("admit").run<admit>();
  const Receipt receipt = world.emit_tracked(Join{});
  auto reason = std::async(std::launch::async, [receipt] { return receipt.wait_cancelled(); });
  app.system("hold", Phase::post_update).run([&] { reason.wait(); });
  tick();
  CHECK(reason.get() == "give a name");
}

TEST_CASE_METHOD(Sim, "a wait ends when it is stopped") {
  const Receipt receipt = world.emit_tracked(Hit{});
  std::stop_source stop;
  auto verdict = std::async(std::launch::async, [&] { return receipt.wait(stop.get_token()); });
  stop.request_stop();
  CHECK_FALSE(verdict.get());
  CHECK_FALSE(receipt.wait_cancelled(stop.get_token()));
}

TEST_CASE("a receipt whose world ends first does not wait for ever") {
  std::optional<World> world(std::in_place);
  const Receipt receipt = world->emit_tracked(Join{long_text(1)});
  world.reset();
  CHECK(outcome_of(receipt) == Outcome::unread);
}

TEST_CASE("a system or an observer that waits on a receipt gets an error") {
  Sim sim(GENERATE(1, 4));
  sim.spawn_numbered(several_chunks);
  const Receipt receipt = sim.world.emit_tracked(Hit{});
  sim.world.on_spawned("impatient", [&](World&, Entity) { static_cast<void>(receipt.wait()); });
  sim.world.spawn();
  sim.app.system("blocked").each(
      [&](const Health&) { static_cast<void>(receipt.wait_cancelled()); });
  sim.tick();
  const Lines faults = sim.take_faults();
  REQUIRE(faults.size() == 2);
  CHECK_THAT(faults[0], StartsWith("observer impatient: ") && Contains("wait"));
  CHECK_THAT(faults[1], StartsWith("system blocked: ") && Contains("wait"));
  CHECK(receipt.wait());
}

}  // namespace orrery::test
