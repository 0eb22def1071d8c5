#include "daemon.hpp"

namespace orrery::e2e {

TEST_CASE("flags override variables, which override the file, which overrides the defaults") {
  const Folder folder;
  const Arguments file{"--config", folder.write("a.toml", "tick_rate = 10\nworkers = 3\n")};
  CHECK(Daemon({}).status().tick_rate() == 60);
  CHECK(Daemon(file).status().tick_rate() == 10);
  CHECK(Daemon(file, {"ORRERY_TICK_RATE=20"}).status().tick_rate() == 20);

  const GetStatusResponse status =
      Daemon(file + Arguments{"--tick-rate", "30"}, {"ORRERY_TICK_RATE=20"}).status();
  CHECK(status.tick_rate() == 30);
  CHECK(status.workers() == 3);
}

TEST_CASE("a config file saved on Windows, with a byte-order mark and CRLF, is read correctly") {
  const Folder folder;
  const std::string file =
      folder.write("windows.toml",
                   "\xEF\xBB\xBFtick_rate = 25\r\nplugins = [\"million\"]\r\n\r\n"
                   "[settings.million]\r\nentities = 12 # a dozen\r\n");
  const GetStatusResponse status = Daemon({"--config", file}).status();
  CHECK(status.tick_rate() == 25);
  CHECK(status.entities() == 12);
  CHECK(Daemon({"--config", file, "--set", "million.entities=7"}).status().entities() == 7);
}

TEST_CASE("an ordering edge in the config file overrides data flow") {
  const Folder folder;
  const std::string order =
      "plugins = [\"million\"]\nsettings.million.entities = 0\n[[order]]\nfirst = \"$0\"\nthen = "
      "\"apply_gravity\"\n";
  const Daemon daemon({"--config", folder.write("a.toml", substitute(order, "integrate_motion"))});
  CHECK(to_vector(
            find_by_name(daemon.call<GetScheduleRequest>().systems(), "apply_gravity").after()) ==
        Lines{"integrate_motion"});
  CHECK_THAT(startup_error({"--config", folder.write("b.toml", substitute(order, "nobody"))}),
             Contains("nobody"));
}

TEST_CASE("an unknown variable only warns") {
  const Daemon daemon({}, {"ORRERY_PORT=tcp://orrery:7460"});
  CHECK_THAT(daemon.log(), Contains("ORRERY_PORT"));
  CHECK(daemon.client.serving());
}

TEST_CASE("the flag --check validates the shipped config files, and exits") {
  for (const char* name : {"orrery.toml", "skirmish.toml"}) {
    const ProcessResult outcome =
        run({ORRERYD, "--check", "--config", substitute(SOURCE_DIR "/config/$0", name)});
    CAPTURE(name, outcome.errors);
    CHECK(outcome.exit_code == 0);
  }
  CHECK_THAT(startup_error({"--check", "--plugin", "million", "--set", "million.entities=many"}),
             Contains("million.entities"));
}

TEST_CASE("a bad config file stops start-up with one line that says where and why") {
  const Folder folder;
  const auto error_for = [&](const std::string& text) {
    return startup_error({"--config", folder.write("bad.toml", text)});
  };
  CHECK_THAT(error_for("workers = 1\n\ntick_rat = 5\n"),
             Contains("bad.toml:3") && Contains("tick_rat") && Contains("tick_rate"));
  CHECK_THAT(error_for("[limits]\nentites = 5\n"), Contains("bad.toml:2") && Contains("entities"));
  CHECK_THAT(error_for("workers = \"many\"\n"), Contains("bad.toml:1") && Contains("workers"));
  CHECK_THAT(error_for("tick_rate = nan\n"), Contains("tick_rate"));
  CHECK_THAT(error_for("\nworkers = = 2\n"), Contains("bad.toml:2"));
  CHECK_THAT(error_for("workers = 1\nworkers = 2\n"), Contains("bad.toml:2"));
  CHECK_THAT(error_for(std::string("\0\xFF\x01", 3)), Contains("bad.toml"));
  CHECK_THAT(startup_error({"--config", folder.path("absent.toml")}), Contains("absent.toml"));
  CHECK_THAT(startup_error({"--config", folder.path("")}), Contains(folder.path("")));
}

TEST_CASE("a bad flag or variable stops start-up with one line that names it") {
  CHECK_THAT(startup_error({"--wrokers", "2"}), Contains("--wrokers"));
  CHECK_THAT(startup_error({"--workers", "-1"}), Contains("workers"));
  CHECK_THAT(startup_error({"--workers", "2\n3"}), Contains("workers"));
  CHECK_THAT(startup_error({"--tick-rate", "0"}), Contains("--tick-rate"));
  CHECK_THAT(startup_error({"--listen", "127.0.0.1"}), Contains("--listen"));
  CHECK_THAT(startup_error({"--listen", "127.0.0.1:70000"}), Contains("--listen"));
  CHECK_THAT(startup_error({"--log-level", "loud"}, {}), Contains("loud"));
  CHECK_THAT(startup_error({}, {"ORRERY_WORKERS=two"}), Contains("ORRERY_WORKERS"));
}

TEST_CASE("an address beyond loopback needs --insecure") {
  // With --check, nothing listens even if the guard fails.
  for (const char* flag : {"--listen", "--metrics-listen", "--health-listen"}) {
    const Arguments everywhere{"--check", flag, "0.0.0.0:0"};
    CHECK_THAT(startup_error(everywhere), Contains("--insecure"));
    CHECK(run(on_free_ports() + everywhere + Arguments{"--insecure"}).exit_code == 0);
  }
}

TEST_CASE("a bad plugin setting stops start-up with one line that names it") {
  const auto error_for = [](const std::string& setting) {
    return startup_error({"--plugin", "million", "--set", setting});
  };
  CHECK_THAT(error_for("million.entities=many"), Contains("million.entities") && Contains("many"));
  CHECK_THAT(error_for("million.entities=-1"), Contains("million.entities"));
  CHECK_THAT(error_for("million.entities=1.5"), Contains("million.entities"));
  CHECK_THAT(error_for("million.entites=5"), Contains("entites") && Contains("entities"));
  CHECK_THAT(error_for("billion.entities=5"), Contains("billion"));
  CHECK_THAT(error_for("million.entities"), Contains("--set"));
}

TEST_CASE("a file that is not a plugin stops start-up with one line that names it") {
  const Folder folder;
  const std::string whole = read_file(test_plugin("fountain"));
  for (const std::string& file : {folder.path("absent.so"), folder.write("empty.so", ""),
                                  folder.write("text.so", std::string(999, 'x')),
                                  folder.write("half.so", whole.substr(0, whole.size() / 2)),
                                  folder.write("start.so", whole.substr(0, 5000)), folder.path(""),
                                  std::string(ECS_LIBRARY)}) {
    CHECK_THAT(startup_error({"--plugin", file}),
               Contains(std::filesystem::path(file).filename().string()) && Contains("plugin"));
  }
  CHECK_THAT(startup_error({"--plugin", "milion"}), Contains("milion"));
}

TEST_CASE(
    "a plugin that cannot be loaded into the world stops start-up with one line that says why") {
  const auto error_for = [](const std::string& fault) {
    return startup_error({"--plugin", "million", "--set", "million.entities=0", "--plugin",
                          test_plugin("faulty"), "--set", "faulty.fault=" + fault});
  };
  CHECK_THAT(error_for("throw"), Contains("faulty") && Contains("cheese"));
  CHECK_THAT(error_for("none"), Contains("faulty") && Contains("Mass"));
  CHECK_THAT(startup_error({"--plugin", test_plugin("faulty"), "--set", "faulty.fault=conflict"}),
             Contains("first_writer") && Contains("second_writer") && Contains("Fuel"));
  CHECK_THAT(startup_error({"--plugin", test_plugin("future")}),
             Contains("future") && Contains("ABI"));
  CHECK_THAT(startup_error({"--plugin", "million", "--plugin", "million"}), Contains("million"));
}

TEST_CASE("a start-up system that throws stops the daemon, with its name") {
  const ProcessResult outcome = run(on_free_ports() + Arguments{"--plugin", test_plugin("faulty"),
                                                                "--set", "faulty.fault=startup"});
  CHECK(outcome.exit_code == 1);
  CHECK_THAT(lines_of(outcome.errors).back(), Contains("ignite") && Contains("no spark"));
}

TEST_CASE("overwriting a loaded plugin's file does not disturb the daemon") {
  const Folder folder;
  const Daemon daemon(
      {"--paused", "--plugin", folder.write("fountain.so", read_file(test_plugin("fountain")))});
  folder.write("fountain.so", "half a copy");
  daemon.step();
  CHECK(daemon.status().entities() > 0);
}

TEST_CASE("a second daemon on a taken port names the setting, and the first keeps serving") {
  const Daemon first({"--paused", "--health-listen", "127.0.0.1:0"});
  const auto error_for = [&](const std::string& flag, const std::string& service) {
    const std::string error = startup_error({flag, first.address(service)});
    CHECK_THAT(error, Contains(first.address(service)));
    return error;
  };
  CHECK_THAT(error_for("--listen", "grpc"), Catch::Matchers::Matches(".*[ -]listen[^]*"));
  CHECK_THAT(error_for("--metrics-listen", "metrics"),
             Catch::Matchers::Matches(".*metrics.listen[^]*"));
  CHECK_THAT(error_for("--health-listen", "health"),
             Catch::Matchers::Matches(".*health.listen[^]*"));
  CHECK(first.client.serving());
}

}  // namespace orrery::e2e
