#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "ctl.hpp"

namespace orrery::e2e {
namespace {

/// Runs the plugin `hazards` on a data directory, paused unless a test says otherwise.
class HazardsFixture {
 public:
  HazardsFixture() {
    const rlimit no_core_dumps{};
    setrlimit(RLIMIT_CORE, &no_core_dumps);
    install_build("");
  }

  /// Bytes after the end of a library change its digest, and nothing else.
  void install_build(const std::string& mark) const {
    folder.write("hazards.so", read_file(test_plugin("hazards")) + mark);
  }
  void install_version_2() const {
    std::string library = read_file(test_plugin("hazards"));
    library.replace(library.find("version 1"), 9, "version 2");
    folder.write("hazards.so", library);
  }
  [[nodiscard]] Arguments flags(const Arguments& more) const {
    return Arguments{"--data-dir", folder.path("data"),
                     "--plugin",   folder.path("hazards.so"),
                     "--workers",  "2",
                     "--set",      "hazards.moody=" + folder.path("mood")} +
           more;
  }
  void start(const Arguments& more = {"--paused"}, const Arguments& environment = {}) {
    daemon.reset();
    daemon = std::make_unique<Daemon>(flags(more), environment);
  }
  [[nodiscard]] ProcessResult doomed_start(const Arguments& more = {}) const {
    return run(on_free_ports() + flags(more));
  }

  /// Waits for the daemon to end by itself, and returns what it logged.
  std::string await_death(int signal) {
    const int exit_code = daemon->process().wait(test_timeout);
    const std::string log = daemon->log();
    daemon->kill();
    daemon.reset();
    INFO(log);
    CHECK(exit_code == 128 + signal);
    return log;
  }
  std::string step_to_death(int signal, int ticks = 1) {
    CHECK_THAT(status_of([&] { daemon->step(ticks); }), StartsWith("UNAVAILABLE"));
    return await_death(signal);
  }

  /// Sends an Emit that the paused world takes, and does not wait for its verdicts.
  void send(const std::string& inputs, const std::string& id) const {
    const std::uint64_t before = daemon->status().stamp().revision();
    const client::Client impatient(daemon->address(), std::chrono::milliseconds(100));
    REQUIRE(wait_until(
        [&] {
          status_of([&] { impatient.call(emit_request(inputs, id)); });
          return daemon->status().stamp().revision() > before;
        },
        test_timeout));
  }
  /// Sends the Emit again, as a client that lost its connection would.
  [[nodiscard]] Lines outcomes_of(const std::string& inputs, const std::string& id) const {
    Lines outcomes;
    const EmitResponse response = daemon->client.call(emit_request(inputs, id));
    for (const Verdict& verdict : response.verdicts()) {
      outcomes.push_back(Verdict::Outcome_Name(verdict.outcome()).substr(8));
    }
    return outcomes;
  }
  [[nodiscard]] double sum() const {
    return daemon->resource("Tally").fields().at("sum").number_value();
  }
  void await_tick_after(std::uint64_t tick) const {
    REQUIRE(wait_until([&] { return daemon->status().stamp().tick() > tick; }, test_timeout));
  }

  static std::string divide(int by) { return substitute("{type: 'Divide', value: {by: $0}}", by); }
  static EmitRequest emit_request(const std::string& inputs, const std::string& id) {
    return parse<EmitRequest>("{inputs: [$0], options: {requestId: '$1'}}", inputs, id);
  }

  Folder folder;
  std::unique_ptr<Daemon> daemon;
};

}  // namespace

TEST_CASE_METHOD(HazardsFixture, "an input that crashes the process fails, and the world runs on") {
  start();
  daemon->step(5);
  const std::string inputs = divide(50) + ", " + divide(0) + ", " + divide(25);
  send(inputs, "three");
  const std::string log = step_to_death(SIGFPE);
  CHECK_THAT(
      log,
      Contains(R"(the system \"divide\" of the plugin \"hazards\" crashed (SIGFPE) in tick 6)"));
  CHECK_THAT(log, Contains("Divide{by: 0}"));

  start({});
  CHECK(outcomes_of(inputs, "three") == Lines{"ACCEPTED", "FAILED", "ACCEPTED"});
  CHECK_THAT(daemon->client.call(emit_request(inputs, "three")).verdicts(1).reason(),
             Contains("crashed (SIGFPE)"));
  CHECK(sum() == 6);
  await_tick_after(8);
  CHECK(daemon->status().crash().empty());

  // The journal has the finding, so a replay needs no report.
  daemon->call<PauseRequest>();
  const std::uint64_t hash = daemon->hash();
  daemon->kill();
  CHECK_FALSE(std::filesystem::exists(folder.path("data/crash")));
  start();
  CHECK(daemon->hash() == hash);
  CHECK(outcomes_of(inputs, "three") == Lines{"ACCEPTED", "FAILED", "ACCEPTED"});
}

TEST_CASE_METHOD(HazardsFixture, "every way of dying on an input is logged, and blamed on it") {
  struct Death {
    std::string how;
    int signal;
    std::string cause;
  };
  const Death death = GENERATE(values<Death>({
      {"null", SIGSEGV, "SIGSEGV"},
      {"abort", SIGABRT, "SIGABRT"},
      {"recurse", SIGSEGV, "SIGSEGV"},
      {"exit", SIGABRT, "a call of exit"},
      {"loop", SIGABRT, "stuck for 1 s"},
      {"hoard", SIGABRT, "out of memory"},
  }));
#ifdef __SANITIZE_ADDRESS__
  // AddressSanitizer ends a process that runs out of memory.
  if (death.how == "hoard") return;
#endif
  CAPTURE(death.how);
  start({"--paused"}, {"ORRERY_LIMITS_STUCK_SECONDS=1"});
  const std::string input = substitute("{type: 'Sabotage', value: {how: '$0'}}", death.how);
  send(input, "one");
  const std::string log = step_to_death(death.signal);
  CHECK_THAT(log, Contains(substitute(R"(\"sabotage\" of the plugin \"hazards\" crashed ($0))",
                                      death.cause)));
  CHECK_THAT(log, Contains(" hazards.so+0x"));
  CHECK_THAT(log, Contains(death.how == "recurse" ? " hazards::recurse(" : " hazards::misbehave("));

  start({});
  CHECK(outcomes_of(input, "one") == Lines{"FAILED"});
  CHECK_FALSE(daemon->status().paused());
}

TEST_CASE_METHOD(HazardsFixture,
                 "an input is blamed in an observer, and in a reader that is behind") {
  const std::string type = GENERATE("Signal", "Letter");
  CAPTURE(type);
  start();
  const std::string input = substitute("{type: '$0', value: {how: 'abort'}}", type);
  send(input, "one");
  CHECK_THAT(step_to_death(SIGABRT, 4), Contains("on an input " + type));
  start({});
  CHECK(outcomes_of(input, "one") == Lines{"FAILED"});
  await_tick_after(8);
}

TEST_CASE_METHOD(HazardsFixture,
                 "a type of input that keeps crashing is refused until it is allowed") {
  start();
  std::string flood = divide(0);
  for (int i = 1; i < 50; ++i) flood += ", " + divide(0);
  send(flood, "flood");
  step_to_death(SIGFPE);
  CHECK(doomed_start().exit_code == 128 + SIGFPE);
  CHECK(doomed_start().exit_code == 128 + SIGFPE);

  start({});
  CHECK(outcomes_of(flood, "flood") == Lines(50, "FAILED"));
  const std::string mixed = divide(100) + ", {type: 'Sabotage', value: {how: ''}}";
  const EmitResponse refused = daemon->client.call(emit_request(mixed, "mixed"));
  CHECK_THAT(refused.verdicts(0).reason(), Contains("Divide is refused"));
  CHECK(refused.verdicts(1).outcome() == Verdict::OUTCOME_ACCEPTED);
  CHECK(sum() == 0);
  CHECK_FALSE(daemon->status().paused());
  CHECK_THAT(daemon->status().input_crashes(0), Is("{type: 'Divide', crashes: 3, refused: true}"));
  CHECK(daemon->metrics().at(R"(orrery_input_refused{type="Divide"})") == 1);
  CHECK_THAT(Ctl(*daemon)("status"), Contains("INPUT REFUSED"));

  // A snapshot keeps the refusal.
  start({});
  CHECK(outcomes_of(divide(100), "again") == Lines{"FAILED"});
  SECTION("by an operator") {
    CHECK_THAT(Ctl(*daemon).failure("allow Divid"), Contains("Divide"));
    Ctl{*daemon}("allow Divide");
  }
  SECTION("by a reload") {
    install_build("2");
    daemon->call<ReloadPluginRequest>("{name: 'hazards'}");
  }
  SECTION("by a start with a new build") {
    install_build("2");
    start({});
  }
  CHECK(outcomes_of(divide(100), "allowed") == Lines{"ACCEPTED"});
  CHECK(daemon->metrics().at(R"(orrery_input_refused{type="Divide"})") == 0);
  daemon->kill();
  start();
  CHECK(sum() == 1);
  CHECK(daemon->status().input_crashes().empty());
}

TEST_CASE_METHOD(HazardsFixture, "a system that crashes pauses the world, until that is mended") {
  start();
  const std::uint64_t fuse = daemon->spawn("{components: {Fuse: {how: 'null'}}}");
  CHECK_THAT(step_to_death(SIGSEGV), Contains(substitute(R"("rows":"entity $0")", fuse)));

  // The pause outlasts a clean restart.
  start({});
  start({});
  const std::string reason =
      R"(the system "burn" of the plugin "hazards" crashed (SIGSEGV) in tick 1)";
  CHECK(daemon->status().paused());
  CHECK(daemon->status().crash() == reason);
  CHECK_THAT(Ctl(*daemon)("status"), Contains(reason));
  CHECK_THAT(daemon->log(), Contains("the world is paused") && Contains("crashed (SIGSEGV)"));
  const std::string series =
      R"(orrery_paused_by_crash{plugin="hazards",culprit="burn",cause="SIGSEGV"})";
  CHECK(daemon->metrics().at(series) == 1);
  CHECK(run({ORRERYD, "--probe", "--listen", daemon->address()}).exit_code == 0);

  SECTION("by a write") { daemon->call<DespawnRequest>("{entities: [$0]}", fuse); }
  SECTION("by a switch") { Ctl{*daemon}("disable burn"); }
  daemon->call<ResumeRequest>();
  await_tick_after(2);
  CHECK(daemon->status().crash().empty());
  CHECK(daemon->metrics().at(series) == 0);
  start({});
  CHECK_FALSE(daemon->status().paused());
}

TEST_CASE_METHOD(HazardsFixture, "a new build gets to try the tick that crashed the old one") {
  start();
  daemon->spawn("{components: {Fuse: {how: 'abort'}}}");
  step_to_death(SIGABRT);
  install_build("2");
  CHECK(doomed_start().exit_code == 128 + SIGABRT);
  start({});
  CHECK_THAT(daemon->status().crash(), Contains("burn"));
}

TEST_CASE_METHOD(HazardsFixture,
                 "an upgrade step that crashes leaves the world with its old build") {
  start();
  const std::uint64_t fuse = daemon->spawn("{components: {Fuse: {how: 'upgrade'}}}");
  install_version_2();
  SECTION("in a reload") {
    CHECK_THAT(status_of([&] { daemon->call<ReloadPluginRequest>("{name: 'hazards'}"); }),
               StartsWith("UNAVAILABLE"));
    await_death(SIGABRT);
  }
  SECTION("in a start after a clean stop") {
    daemon.reset();
    CHECK(doomed_start().exit_code == 128 + SIGABRT);
  }
  start({});
  start({});
  CHECK(daemon->status().paused());
  CHECK(daemon->status().plugins(0).version() == "version 1");
  CHECK_THAT(daemon->status().crash(), StartsWith(R"(the upgrade step to version "version 2")"));

  daemon->call<DespawnRequest>("{entities: [$0]}", fuse);
  daemon->call<ReloadPluginRequest>("{name: 'hazards'}");
  daemon->call<ResumeRequest>();
  await_tick_after(2);
  daemon->kill();
  start({});
  CHECK_FALSE(daemon->status().paused());
  CHECK(daemon->status().plugins(0).version() == "version 2");
}

TEST_CASE_METHOD(HazardsFixture, "a stuck system, or a worker's stack overflow, is named") {
  const bool stuck = GENERATE(true, false);
  start({"--paused"}, {substitute("ORRERY_LIMITS_STUCK_SECONDS=$0", stuck ? 1 : 100)});
  daemon->spawn(stuck ? "{components: {Fuse: {how: 'loop'}}}"
                      : "{count: 5000, components: {Crowd: {}}}");
  CHECK_THAT(step_to_death(stuck ? SIGABRT : SIGSEGV),
             Contains(stuck ? "hazards::misbehave" : "one of 1024 rows, from entity"));
  start({});
  CHECK_THAT(daemon->status().crash(),
             Contains(stuck ? R"("burn" of the plugin "hazards" crashed (stuck for 1 s))"
                            : R"("crowd" of the plugin "hazards" crashed (SIGSEGV))"));
}

TEST_CASE_METHOD(HazardsFixture, "a write that crashes an observer is not applied") {
  start({});
  CHECK_THAT(status_of([&] { daemon->spawn("{components: {Trap: {how: 'abort'}}}"); }),
             StartsWith("UNAVAILABLE"));
  await_death(SIGABRT);
  start({});
  CHECK(daemon->status().paused());
  CHECK(daemon->status().entities() == 0);
  CHECK_THAT(
      daemon->status().crash(),
      StartsWith(R"(the observer "spring" of the plugin "hazards" crashed (SIGABRT) in a write)"));
}

TEST_CASE_METHOD(HazardsFixture,
                 "two starts that die in one tick, with nothing to blame, pause it") {
  const bool killed = GENERATE(true, false);
  const int signal = killed ? SIGKILL : SIGABRT;
  start();
  daemon->spawn("{components: {Fuse: {how: '$0'}}}", killed ? "kill" : "thread");
  step_to_death(signal);
  CHECK(doomed_start().exit_code == 128 + signal);
  start({});
  CHECK(daemon->status().paused());
  CHECK_THAT(daemon->status().crash(), Contains(killed ? "killed" : "off its own thread"));
}

TEST_CASE_METHOD(HazardsFixture, "a death whose journal's tail is lost ends in a pause too") {
  const Arguments doomed{"--set", "hazards.doom=10"};
  // Each start gets at least one tick further.
  for (int starts = 0; starts < 12; ++starts) {
    client::Process next(on_free_ports() + flags(doomed));
    const auto paused = [&] { return Contains("the world is paused").match(next.errors()); };
    REQUIRE(wait_until([&] { return paused() || next.exit_code(); }, test_timeout));
    if (paused()) break;
  }
  start(doomed);
  CHECK_THAT(daemon->status().crash(), Contains("in tick 10"));
}

TEST_CASE_METHOD(HazardsFixture, "a kill, or a signal from outside, blames and pauses nothing") {
  for (const int signal : {SIGKILL, SIGKILL, SIGABRT, SIGKILL}) {
    start({});
    CHECK_FALSE(daemon->status().paused());
    daemon->process().signal(signal);
    await_death(signal);
  }
}

TEST_CASE_METHOD(HazardsFixture, "nothing is blamed in a tick that was journalled whole") {
  start();
  send(divide(20), "good");
  daemon->step(3);
  daemon->kill();
  const std::string mood = folder.write("mood", "");
  CHECK_THAT(doomed_start().errors, Contains("in tick 1 of a replay"));

  SECTION("after one crash in the replay") {}
  SECTION("after two, which leave the world readable at the tick before") {
    CHECK(doomed_start().exit_code == 128 + SIGABRT);
    start({});
    CHECK(daemon->status().paused());
    CHECK(daemon->status().data_directory().read_only());
    CHECK_THAT(daemon->status().crash(), Contains("moody"));
    CHECK_THAT(daemon->failure_status<SpawnRequest>("{}"), Contains("crashed"));
  }
  std::filesystem::remove(mood);
  start({});
  CHECK(outcomes_of(divide(20), "good") == Lines{"ACCEPTED"});
  CHECK(sum() == 5);
  CHECK_FALSE(daemon->status().paused());
  CHECK(daemon->status().input_crashes().empty());
}

// A sanitizer reserves terabytes of address space.
#ifndef __SANITIZE_ADDRESS__
TEST_CASE_METHOD(HazardsFixture, "when memory runs out, a Spawn is whole or not at all") {
  start();
  const pid_t pid = daemon->process().pid();
  const rlim_t used = std::stoull(read_file(substitute("/proc/$0/statm", pid))) * 4096;
  const rlimit limit{used + (300 << 20), RLIM_INFINITY};
  REQUIRE(prlimit(pid, RLIMIT_AS, &limit, nullptr) == 0);

  const std::string spawn =
      substitute("{count: 300000, components: {Fuse: {how: '$0'}}}", std::string(40, '.'));
  std::uint64_t spawned = 0;
  std::string status;
  while ((status = status_of([&] { daemon->spawn(spawn); })) == "OK") spawned += 300'000;
  CHECK_THAT(status, StartsWith("RESOURCE_EXHAUSTED") && Contains("out of memory"));
  CHECK(daemon->status().entities() == spawned);
  daemon->spawn();
  daemon->kill();
  start();
  CHECK(daemon->status().entities() == spawned + 1);
}
#endif

}  // namespace orrery::e2e
