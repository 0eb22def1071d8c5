#include <csignal>

#include "certificate_authority.hpp"
#include "ctl.hpp"
#include "ledger_fixture.hpp"

namespace orrery::e2e {

TEST_CASE("orreryctl has a version, and examples in every command's help") {
  CHECK(run({ORRERYCTL, "--version"}).output == "orreryctl " ORRERY_VERSION "\n");
  const Lines overview = table_lines(run({ORRERYCTL, "--help"}).output);
  const std::string manual = read_file(SOURCE_DIR "/docs/orreryctl.md");
  int commands = 0;
  for (auto line = std::ranges::find(overview, "Commands:"); !(++line)->empty(); ++commands) {
    const std::string name = line->substr(0, line->find(' '));
    const ProcessResult help = run({ORRERYCTL, name, "--help"});
    CHECK(help.exit_code == 0);
    CHECK_THAT(help.output, Contains("Examples:\n  orreryctl " + name));
    CHECK_THAT(manual, Contains("`" + name));
  }
  CHECK(commands == 37);
}

TEST_CASE("orreryctl worlds says why a world cannot be sent to, and status gives the name") {
  const Daemon nameless({"--paused"});
  CHECK_THAT(Ctl(nameless).failure("worlds"), StartsWith("0 ") && Contains("no --world-name"));
  CHECK_THAT(Ctl(nameless)("status"), !Contains("world"));

  const Daemon north({"--world-name", "north", "--worlds", "south=" + nameless.address()});
  const Ctl ctl(north);
  CHECK_THAT(table_lines(ctl("status")),
             Catch::Matchers::VectorContains(std::string("world north")));
  const std::string row =
      "south " + nameless.address() + " none 0 - - that daemon has no --world-name";
  CHECK(wait_until([&] { return table_lines(ctl("worlds")).back() == row; }, test_timeout));
  CHECK_THAT(ctl.failure("worlds forget"), StartsWith("2 ") && Contains("worlds forget NAME"));
  CHECK_THAT(ctl.failure("worlds claim"), StartsWith("3 ") && Contains("not suspended"));
}

TEST_CASE("orreryctl takes global flags before or after the command, and they override variables") {
  const Daemon daemon({"--paused", "--health-listen", "127.0.0.1:0"});
  const std::string right = daemon.address();
  const std::string wrong = daemon.address("health");
  const auto exit_code = [](const Arguments& words) {
    return run(Arguments{"env"} + words).exit_code;
  };
  CHECK(exit_code({ORRERYCTL, "status", "--target", right}) == 0);
  CHECK(exit_code({"ORRERYCTL_TARGET=" + right, "ORRERY_TLS_CERT=x", ORRERYCTL, "status"}) == 0);
  CHECK(exit_code({"ORRERYCTL_TARGET=" + wrong, ORRERYCTL, "--target", right, "status"}) == 0);
  CHECK(exit_code({"ORRERYCTL_TARGET=" + wrong, ORRERYCTL, "status", "--target", right}) == 0);
  CHECK(exit_code({"ORRERYCTL_TIMEOUT=-1", ORRERYCTL, "status", "--target", right}) == 2);
  CHECK_THAT(Ctl(wrong).failure("status"), StartsWith("1 ") && Contains("health port"));
  CHECK_THAT(Ctl(daemon.address("metrics")).failure("status"),
             StartsWith("5 ") && Contains("metrics"));
  CHECK_THAT(Ctl(right).failure("status --tls"), StartsWith("5 ") && Contains("not speak TLS"));
}

TEST_CASE("orreryctl pauses, steps, resumes, and shows the status and the hash") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("fountain")});
  const Ctl ctl(daemon);
  CHECK(ctl("step") == "stepped to tick 1\n");
  CHECK(ctl.json<StepResponse>("step 4").stamp().tick() == 5);
  CHECK(ctl("hash") == substitute("$0 at tick 5\n", daemon.hash()));
  CHECK_THAT(table_lines(ctl("status")),
             Contains(Lines{"state paused", "tick 5", "storage in memory",
                            substitute("entities $0", daemon.status().entities())}));
  CHECK(ctl("resume") == "resumed at tick 5\n");
  CHECK_THAT(ctl.failure("step"), StartsWith("3 ") && Contains("running"));
  CHECK_THAT(ctl("pause"), StartsWith("paused at tick"));
  CHECK(ctl.json<GetStatusResponse>("status").paused());
  CHECK_THAT(ctl.failure("snapshot"), StartsWith("3 "));
}

TEST_CASE("orreryctl switches systems, and draws the schedule for Graphviz") {
  const Daemon daemon({"--paused", "--plugin", "skirmish", "--set", "skirmish.units=0"});
  const Ctl ctl(daemon);
  ctl("disable take_damage");
  CHECK_THAT(table_lines(ctl("schedule")),
             Catch::Matchers::VectorContains<std::string>(
                 "pre_update take_damage off Death,HitPoints Damage,Red raise_shields"));

  const Folder folder;
  const ProcessResult drawn = run({"dot", "-Tplain", folder.write("graph", ctl("schedule --dot"))});
  CHECK(drawn.exit_code == 0);
  CHECK(drawn.errors.empty());
  CHECK_THAT(drawn.output, Contains("take_damage rounded,dashed"));
  const auto systems = to_vector(ctl.json<GetScheduleResponse>("schedule").systems());
  const auto node = [&](const std::string& name) {
    return std::ranges::find(systems, name, &SystemInfo::name) - systems.begin();
  };
  CHECK_THAT(drawn.output,
             Contains(substitute("edge s$0 s$1 ", node("raise_shields"), node("take_damage"))));

  ctl("enable take_damage");
  CHECK(find_by_name(daemon.call<GetScheduleRequest>().systems(), "take_damage").enabled());
  CHECK_THAT(ctl.failure("enable take_damag"), StartsWith("2 ") && Contains("did you mean"));
}

TEST_CASE("orreryctl saves the daemon's trace unchanged") {
  const Daemon daemon({"--paused", "--plugin", test_plugin("fountain")});
  const Ctl ctl(daemon);
  const Folder folder;
  daemon.step(3);
  const std::string trace = daemon.call<GetTraceRequest>().json();
  REQUIRE_THAT(trace, Contains("spout"));
  CHECK(run(Arguments{"env", "-C", folder.path("")} + ctl.command("trace")).exit_code == 0);
  CHECK(read_file(folder.path("orrery-trace.json")) == trace);
  CHECK(ctl("trace -") == trace);
  CHECK(ctl.json<GetTraceResponse>("trace " + folder.path("named")).json() == trace);
  CHECK(read_file(folder.path("named")) == trace);
  CHECK_THAT(ctl.failure("trace " + folder.path("no/file")),
             StartsWith("1 ") && Contains("no/file"));
}

TEST_CASE_METHOD(LedgerFixture, "orreryctl takes a snapshot, and reloads a plugin") {
  start();
  const Ctl ctl(*daemon);
  open_account(1);
  const std::string file = ctl.json<SnapshotResponse>("snapshot").file();
  CHECK(files().contains(file));
  CHECK_THAT(ctl("snapshot"), Contains(".snapshot"));
  install(2);
  CHECK_THAT(ctl("reload ledger"), Contains("\n  Holder: renamed from Owner\n"));
  CHECK_THAT(ctl("status"), Contains("ledger 2 (") && Contains("on disk"));
  folder.write("ledger.so", "damaged");
  CHECK_THAT(ctl.failure("reload ledger"), StartsWith("3 "));
}

TEST_CASE(
    "orreryctl health distinguishes a starting, a ready and a stopped daemon, on the health port") {
  const Folder folder;
  client::Process daemon(on_free_ports() + Arguments{"--health-listen", "127.0.0.1:0", "--plugin",
                                                     test_plugin("faulty"), "--set",
                                                     "faulty.fault=stall", "--set",
                                                     "faulty.until=" + folder.path("go")});
  const std::string prefix = "service=health address=";
  await_text(daemon, prefix);
  const std::string log = daemon.errors();
  const Ctl ctl(lines_of(log.substr(log.find(prefix) + prefix.size())).at(0));
  const ProcessResult starting = run(ctl.command("health"));
  CHECK(starting.exit_code == 7);
  CHECK(starting.output == "NOT_SERVING\n");
  CHECK(ctl("health --liveness") == "SERVING\n");

  folder.write("go", "");
  await_text(daemon, " ready ");
  CHECK(ctl("health --json") == "{\"status\":\"SERVING\"}\n");
  daemon.signal(SIGSTOP);
  CHECK_THAT(ctl.failure("health --timeout 0.2"), StartsWith("5 ") && Contains("--timeout"));
  daemon.signal(SIGKILL);
  daemon.wait(test_timeout);
  CHECK_THAT(ctl.failure("health"), StartsWith("5 ") && Contains("is orreryd running"));
}

TEST_CASE("orreryctl ui serves a page until Ctrl-C") {
  const Daemon daemon({"--paused"});
  client::Process ui(Ctl(daemon).command("ui --port 0"));
  await_text(ui, "http://127.0.0.1:");
  CHECK_THAT(fetch(lines_of(ui.output()).at(0)).output, Contains("<title>"));
  ui.signal(SIGINT);
  CHECK(ui.wait(test_timeout) == 0);
}

TEST_CASE("orreryctl connects with TLS and a token, and says what is missing when it cannot") {
  const Folder folder;
  const CertificateAuthority authority;
  const CertificateAuthority::Identity server_identity = authority.issue("world");
  const std::string token = "reader-7d1f09c2b6e4a835";
  const CheckedDaemon daemon(
      {"--paused", "--tls-cert", server_identity.cert, "--tls-key", server_identity.key,
       "--tokens-file", folder.write("tokens", "reader " + token)},
      {});
  Ctl ctl(daemon);
  CHECK_THAT(ctl.failure("status"), StartsWith("5 ") && Contains("give --tls-ca"));
  CHECK_THAT(ctl.failure("status --tls"), StartsWith("5 ") && Contains("authority with --tls-ca"));
  CHECK_THAT(ctl.failure("status --tls-ca " + folder.path("none")),
             StartsWith("2 ") && Contains("none"));

  ctl.program = Arguments{"env", "ORRERYCTL_TLS_CA=" + authority.cert()} + ctl.program;
  CHECK(ctl("health --tls-server-name world") == "SERVING\n");
  CHECK_THAT(ctl.failure("health --tls-server-name moon"),
             StartsWith("5 ") && Contains("another name"));
  CHECK_THAT(ctl.failure("status"), StartsWith("6 ") && Contains("--token-file"));
  CHECK_THAT(ctl.failure("status --token-file " + folder.write("wrong", token + "0")),
             StartsWith("6 ") && !Contains(token));

  ctl.program = Arguments{"env", "ORRERYCTL_TOKEN_FILE=" + folder.write("token", token + "\r\n")} +
                ctl.program;
  CHECK(ctl.json<WatchResponse>("watch --count 1").requests_applied() == 1);
  CHECK_THAT(ctl.failure("resume"), StartsWith("6 ") && Contains("admin"));
}

TEST_CASE("orreryctl connects with a client certificate") {
  const CertificateAuthority authority;
  const CertificateAuthority::Identity server_identity = authority.issue("world");
  const CertificateAuthority::Identity client_identity = authority.issue("operator");
  const CheckedDaemon daemon({"--paused", "--tls-cert", server_identity.cert, "--tls-key",
                              server_identity.key, "--tls-client-ca", authority.cert()},
                             {});
  Ctl ctl(daemon);
  ctl.program = ctl.program + Arguments{"--tls-ca", authority.cert()};
  CHECK_THAT(ctl.failure("step"), StartsWith("5 ") && Contains("give --tls-cert"));
  CHECK_THAT(
      ctl.failure("step --tls-cert $0 --tls-key $1", client_identity.cert, server_identity.key),
      Contains("not the key"));
  CHECK(ctl("step --tls-cert $0 --tls-key $1", client_identity.cert, client_identity.key) ==
        "stepped to tick 1\n");
}

TEST_CASE("orreryctl takes its secrets from pipes") {
  const Folder folder;
  const CertificateAuthority authority;
  const CertificateAuthority::Identity server_identity = authority.issue("world");
  const CheckedDaemon daemon(
      {"--paused", "--tls-cert", server_identity.cert, "--tls-key", server_identity.key,
       "--tokens-file", folder.write("tokens", "admin 5e2b90c47fa1d638")},
      {});
  const ProcessResult outcome =
      run(Arguments{"bash", "-c", R"(echo 5e2b90c47fa1d638 | "$@" --tls-ca <(cat "$0"))",
                    authority.cert()} +
          Ctl(daemon).command("step --token-file /dev/stdin"));
  CHECK(outcome.errors + outcome.output == "stepped to tick 1\n");
}

}  // namespace orrery::e2e
