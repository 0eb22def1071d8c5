#include "../catch.hpp"
#include "base/command_line.hpp"
#include "base/world_settings.hpp"
#include "scratch_folder.hpp"

namespace orrery::server {
namespace {

using Words = std::vector<std::string>;

Settings settings_from(const Words& arguments, const Words& environment = {}) {
  return read_invocation(arguments, environment).settings;
}

Settings settings_from_file(const std::string& toml, Words arguments = {},
                            const Words& environment = {}) {
  const ScratchFolder folder;
  arguments.insert(arguments.end(), {"--config", folder.write("world.toml", toml)});
  return settings_from(arguments, environment);
}

TEST_CASE("with no settings the world is empty, running and on loopback") {
  const Settings settings = settings_from({});
  CHECK(settings.listen.text() == "127.0.0.1:7460");
  CHECK(settings.metrics_listen->text() == "127.0.0.1:7461");
  CHECK_FALSE(settings.health_listen);
  CHECK(settings.plugins.empty());
  CHECK(settings.tick_rate == 60);
  CHECK_FALSE(settings.paused);
}

TEST_CASE("flags override variables, which override the file") {
  const Settings settings =
      settings_from_file("workers = 1\ntick_rate = 10\npaused = true\nlog_level = 'warn'",
                         {"--workers", "9", "--workers=3", "--paused=false"},
                         {"ORRERY_WORKERS=2", "ORRERY_TICK_RATE=20", "ORRERY_LOG_LEVEL="});
  CHECK(settings.workers == 3);
  CHECK(settings.tick_rate == 20);
  CHECK(settings.log_level == log::Level::warn);
  CHECK_FALSE(settings.paused);
}

TEST_CASE("a config file reads the same with CRLF, a byte-order mark or either kind of number") {
  const Settings settings = settings_from_file(
      GENERATE("tick_rate = 30.0\nworkers = 2\n[settings.game]\nunits = 5\n",
               "tick_rate = 30\r\nworkers = 2.0\r\n[settings.game]\r\nunits = 5.0\r\n",
               "\xEF\xBB\xBFtick_rate = '30'\nworkers = 2\nsettings.game.units = '5'"));
  CHECK(settings.tick_rate == 30);
  CHECK(settings.workers == 2);
  CHECK(settings.plugin_settings.at("game").values.at("units") == "5");
}

TEST_CASE("a mistake in the config file is reported with its line and the way out") {
  const auto [toml, message] = GENERATE(table<std::string, std::string>({
      {"\n\ntick_rat = 3", R"(world.toml:3: unknown key "tick_rat"; did you mean "tick_rate"?)"},
      {"[limits]\nentitys = 3", R"(:2: unknown key "limits.entitys"; did you mean)"},
      {"[limits]\nworkers = 3", "put workers above the first [table]"},
      {"entities = 3", "put it under [limits]"},
      {"[million]\nentities = 3", "[settings.NAME]"},
      {"\nworkers = -1", R"(:2: workers: "-1" is not a whole number from 0 to 256)"},
      {"workers = 1.5", "not a whole number"},
      {"tick_rate = 0", "not a rate"},
      {"tick_rate = nan", "not a rate"},
      {"listen = 7460", "not HOST:PORT"},
      {"paused = [true]", "must be a string, a number, true or false"},
      {"plugins = 'million'", "a list of names or paths"},
      {"[[order]]\nfirst = 'a'", "needs first and then"},
      {"[[order]]\nfirst = 'a'\nthan = 'b'", R"(:3: unknown key "than")"},
      {"\nworkers = = 2", "world.toml:2: "},
      {std::string("\xFF\xFEw\0", 4), "saved as UTF-8"},
      {std::string(2'000'000, '#'), "at most 1048576 bytes"},
  }));
  CHECK_THROWS_WITH(settings_from_file(toml), Contains(message));
}

TEST_CASE("a config file that nests deeply is refused, not a crash") {
  std::string key = "a";
  for (int dots = 0; dots < 4096; ++dots) key += ".a";
  CHECK_THROWS_WITH(settings_from_file(key + " = 1"), Contains("unknown key"));
  CHECK_THROWS_WITH(settings_from_file(key + ".a = 1"), Contains("at most 4096 dots"));
  CHECK_THROWS_AS(settings_from_file("a = " + std::string(60'000, '[')), std::runtime_error);
}

TEST_CASE("a config file that cannot be read is named") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(settings_from({"--config", folder.path() / "absent.toml"}),
                    Contains("absent.toml: No such file"));
  CHECK_THROWS_WITH(settings_from({}, {"ORRERY_CONFIG=" + folder.path().string()}),
                    Contains("Is a directory"));
}

TEST_CASE("limits take sizes with units, from the file or a variable") {
  const Settings settings = settings_from_file("[limits]\nrequest_bytes = '1.5 MiB'", {},
                                               {"ORRERY_LIMITS_INBOX_BYTES=2GiB"});
  CHECK(settings.limits.request_bytes == 1'572'864);
  CHECK(settings.limits.inbox_bytes == 2'147'483'648);
  CHECK_THROWS_WITH(settings_from({}, {"ORRERY_LIMITS_INBOX_BYTES=2GB"}),
                    Contains("ORRERY_LIMITS_INBOX_BYTES: \"2GB\" is not a size"));
}

TEST_CASE(
    "an unknown variable only warns, unless it would lose the world, and a flag is an error") {
  const Invocation invocation =
      read_invocation({}, Words{"ORRERY_PORT=tcp://10.0.0.1:7460", "ORRERY_WORKER=2", "HOME=/"});
  REQUIRE(invocation.warnings.size() == 2);
  CHECK_THAT(invocation.warnings[1], Contains(R"(did you mean "ORRERY_WORKERS"?)"));
  CHECK_THROWS_WITH(read_invocation({}, Words{"ORRERY_DATADIR=/world"}),
                    Contains(R"(did you mean "ORRERY_DATA_DIR"?)"));
  CHECK_THROWS_WITH(settings_from({"--worker=2"}), Contains(R"(did you mean "--workers"?)"));
  CHECK_THROWS_AS(settings_from({"--workers"}), UsageError);
  CHECK_THROWS_AS(settings_from({"--plugin", "a", "b"}), UsageError);
}

TEST_CASE("listening beyond loopback needs TLS and access control, or --insecure") {
  const std::string flag = GENERATE("--listen", "--metrics-listen", "--health-listen");
  CHECK_THROWS_WITH(settings_from({flag, "0.0.0.0:1"}), Contains(flag) && Contains("--insecure"));
  CHECK_THROWS(settings_from({flag, "[::]:1"}));
  CHECK_NOTHROW(settings_from({flag, "0.0.0.0:1", "--insecure"}));
  CHECK_NOTHROW(settings_from({flag, "[0:0::1]:1"}));

  const Words tls{"ORRERY_TLS_CERT=a", "ORRERY_TLS_KEY=b"};
  CHECK_THROWS_WITH(settings_from({flag, "0.0.0.0:1"}, tls), Contains("--tokens-file or"));
  CHECK_THROWS_WITH(settings_from({flag, "0.0.0.0:1", "--tokens-file", "c"}),
                    Contains("--tls-cert"));
  CHECK_THROWS_WITH(settings_from({flag, "0.0.0.0:1", "--tls-client-ca", "c"}),
                    Contains("--tls-cert"));
  CHECK_NOTHROW(settings_from({flag, "0.0.0.0:1", "--tokens-file", "c"}, tls));
  CHECK_NOTHROW(settings_from({flag, "0.0.0.0:1", "--tls-client-ca", "c"}, tls));
}

TEST_CASE("two listeners cannot have one address") {
  CHECK_THROWS_WITH(settings_from({"--health-listen", "localhost:7461"}),
                    Contains("--metrics-listen and --health-listen"));
}

TEST_CASE("an address is an IP address or localhost, and a port") {
  CHECK(Address::parse("localhost:0").text() == "127.0.0.1:0");
  CHECK(Address::parse("[::]:80").as_target().text() == "[::1]:80");
  for (const char* text : {"", "7460", ":7460", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:1,2",
                           "127.example.test:1", "::1:80"}) {
    CHECK_THROWS_WITH(Address::parse(text), Contains("is not HOST:PORT"));
  }
}

Settings member_from(const std::string& url, Words arguments = {}) {
  arguments.insert(arguments.end(), {"--data-dir=world", "--cluster", url});
  return settings_from(arguments);
}

TEST_CASE("a cluster's URL names etcd's endpoints or a namespace, and then the cluster") {
  const ClusterUrl etcd = member_from("etcd://A.test, [0::1],10.0.0.1:99/Bank_1/", {"--insecure"})
                              .cluster.url.value_or(ClusterUrl{});
  CHECK(etcd.endpoints == Words{"a.test:2379", "[::1]:2379", "10.0.0.1:99"});
  CHECK(etcd.name == "Bank_1");
  const ClusterUrl lease =
      member_from("kubernetes://games/bank").cluster.url.value_or(ClusterUrl{});
  CHECK(lease.scheme == ClusterUrl::Scheme::kubernetes);
  CHECK(lease.kubernetes_namespace == "games");
  CHECK(lease.name == "bank");
  CHECK_FALSE(settings_from({"--cluster=off"}, {"ORRERY_CLUSTER=etcd://localhost/a"}).cluster.url);
}

TEST_CASE("a mistake in a member's settings is refused, with the way out") {
  const auto [flag, message] = GENERATE(table<std::string, std::string>({
      {"--cluster=http://localhost:2379/a", "is not etcd://HOST:PORT/NAME"},
      {"--cluster=etcd://localhost:2379/", "ends in the cluster's name"},
      {"--cluster=etcd://https://localhost/a", "one scheme"},
      {"--cluster=etcd://::1/a", "[::1]:7460"},
      {"--cluster=etcd://localhost,/a", "is not HOST:PORT"},
      {"--cluster=etcd://localhost:65536/a", "from 1 to 65535"},
      {"--cluster=etcd://localhost/a/b", "a cluster's name"},
      {"--cluster=kubernetes://games/Bank", "the name of a Lease"},
      {"--cluster=etcd://localhost,etcd.test/a", "etcd.test:2379 is beyond loopback"},
      {"--data-dir=off", "--cluster needs a --data-dir"},
      {"--accept-divergence", "does not go with --cluster"},
      {"--listen=*:7460", "needs --advertise"},
      {"--advertise=0.0.0.0:7460", "the address of one host"},
      {"--advertise=a.test", "is not HOST:PORT"},
      {"--players-advertise=https://a.test", "a ws:// or wss:// URL"},
      {"--players-advertise=wss://a.test/" + std::string(111, 'x'), "at most 123 bytes"},
      {"--cluster-timeout-seconds=0.5", "from 1 to 600"},
      {"--cluster-etcd-key=key", "go together"},
      {"--cluster-kubernetes-service=leader", "needs --cluster kubernetes://"},
  }));
  CHECK_THROWS_WITH(settings_from({"--data-dir=world", "--cluster=etcd://localhost/a", flag}),
                    Contains(message));
}

TEST_CASE("a member beyond loopback needs TLS, tokens and an authority, even with --insecure") {
  const std::string beyond = GENERATE("--listen=10.0.0.1:7460", "--advertise=a.test:7460",
                                      "--advertise=127.0.0.1.test:7460");
  Words flags{beyond, "--insecure", "--tls-cert=c", "--tls-key=k", "--tokens-file=t"};
  CHECK_THROWS_WITH(member_from("etcd://localhost/a", {beyond, "--insecure"}),
                    Contains("needs --tls-cert, --tls-key, --tokens-file, --cluster-ca"));
  CHECK_THROWS_WITH(member_from("etcd://localhost/a", flags),
                    Contains("needs --cluster-ca, --cluster-token-file, even with --insecure"));
  flags.insert(flags.end(), {"--cluster-ca=a", "--cluster-token-file=s"});
  CHECK_NOTHROW(member_from("etcd://localhost/a", flags));
  CHECK_NOTHROW(member_from("etcd://localhost/a", {"--advertise=localhost:7460"}));
}

TEST_CASE("a member's config file also serves a replay, and a daemon that runs alone") {
  const std::string toml =
      "data_dir = '/w'\ncluster = 'etcd://etcd.test/a'\nadvertise = 'a.test:1'\ncluster_ca = 'ca'";
  CHECK_FALSE(settings_from_file(toml, {"--replay-to=5"}).cluster.url);
  CHECK(settings_from_file(toml, {"--cluster=off"}).cluster.ca.ends_with("/ca"));
}

TEST_CASE("the other worlds read alike from a flag, a variable, a list or a table") {
  const std::string list =
      "east=A.test:1, east=[0::1]:2,\n m-*={name}.M.test:3,north=n.test:4,south = {name}.test:5,";
  const Words flags{"--world-name=north", "--insecure"};
  const std::vector<Settings> sources{
      settings_from({"--world-name=north", "--insecure", "--worlds", list}),
      settings_from_file("[worlds]\nreplaced = 'r:1'", flags, {"ORRERY_WORLDS=" + list}),
      settings_from_file("worlds = ['east=A.test:1', 'east=[0::1]:2', 'm-*={name}.M.test:3', "
                         "'south=south.test:5']",
                         flags),
      settings_from_file(
          "[worlds]\r\neast = ['A.test:1', '[0::1]:2']\r\n"
          "'m-*' = '{name}.M.test:3'\r\nnorth = 'n.test:4'\r\nsouth = 'south.test:5'",
          flags)};
  for (const Settings& settings : sources) {
    CHECK(describe_worlds(settings.worlds) ==
          "world_name north\nworld east=a.test:1\nworld east=[::1]:2\n"
          "world m-*={name}.m.test:3\nworld south=south.test:5\n");
  }
  CHECK(settings_from({"--worlds=off"}, {"ORRERY_WORLDS=a=a:1"}).worlds.others.empty());
}

TEST_CASE("a mistake in the settings of worlds is refused, with the way out") {
  const auto [flag, message] = GENERATE(table<std::string, std::string>({
      {"--world-name=North", "small letters, digits and inner hyphens"},
      {"--world-name=far north", "is not a world's name"},
      {"--world-name=off", "--worlds needs --world-name"},
      {"--worlds=South=localhost:1", R"("South" is not a world's name)"},
      {"--worlds=M-*=localhost:1", "no world's name starts so"},
      {"--worlds=south=localhost:1,localhost:2", "repeat the name"},
      {"--worlds=south=localhost", R"(in "south=localhost", "localhost" is not HOST:PORT)"},
      {"--worlds=m-*={name}.test", "is not HOST:PORT"},
      {"--worlds=south=0.0.0.0:1", "the address of one host"},
      {"--worlds=*-m={name}:1", "a * may only end the name"},
      {"--worlds=m-*={world}.test:1", "the only placeholder is {name}"},
      {"--worlds=m-*=localhost:{name}", "goes in the host"},
      {"--worlds=south=10.0.0.7:1", "needs --worlds-ca"},
      {"--worlds=m-*={name}.localhost:1", "needs --worlds-ca"},
  }));
  CHECK_THROWS_WITH(settings_from({"--world-name=north", "--worlds=south=localhost:1", flag}),
                    Contains(message));
}

TEST_CASE("a config file names the worlds' files from its folder, and the line of a mistake") {
  const Settings settings = settings_from_file(
      "world_name = 'a'\nworlds_ca = 'ca'\nworlds_token_file = 't'\n[worlds]\nb = 'b.test:1'\n"
      "[limits]\noutbox_bytes = '1MiB'");
  CHECK(settings.worlds.ca.ends_with("/ca"));
  CHECK(settings.worlds.token_file.ends_with("/t"));
  CHECK(settings.limits.outbox_bytes == mebibyte);
  CHECK_THROWS_WITH(settings_from_file("[worlds]\na = 'a:1'\nb = 7460"), Contains(":3: worlds: "));
  CHECK_THROWS_WITH(settings_from_file("[worlds]\nlisten = '127.0.0.1:1'"),
                    Contains("put listen above the first [table]"));
  CHECK_THROWS_WITH(settings_from_file("world_name = 'a'\nlimits.request_bytes = '1MiB'"),
                    Contains("at least 16MiB"));
}

TEST_CASE("players are sent to the advertised URL, or else only to a port on loopback") {
  const Address local{"::1", 7470};
  CHECK(players_url({.listen = local}) == "ws://[::1]:7470");
  CHECK(players_url({.listen = local, .tls_cert = "cert"}) == "wss://[::1]:7470");
  CHECK(players_url({.listen = local, .advertise = "wss://a.test"}) == "wss://a.test");
  CHECK(players_url({.listen = local, .behind_proxy = true}).empty());
  CHECK(players_url({.listen = Address{"0.0.0.0", 7470}}).empty());
}

TEST_CASE("plugins given later replace the file's, whose settings then bind nobody") {
  const std::string toml = "plugins = ['a']\n[settings.a]\nx = 1\ny = true";
  const Settings kept = settings_from_file(toml, {"--set", "a.x=k=v"});
  CHECK(kept.plugin_settings.at("a").values ==
        std::map<std::string, std::string>{{"x", "k=v"}, {"y", "true"}});
  CHECK(kept.plugin_settings.at("a").plugin_required);

  const Settings replaced = settings_from_file(toml, {"--plugin", "b", "--plugin", "c"});
  CHECK(replaced.plugins == Words{"b", "c"});
  CHECK_FALSE(replaced.plugin_settings.at("a").plugin_required);

  CHECK(settings_from({}, {"ORRERY_PLUGINS=b, c"}).plugins == Words{"b", "c"});
  CHECK_THROWS_WITH(settings_from({"--set", "x=1.5"}), Contains("PLUGIN.KEY=VALUE"));
}

TEST_CASE("a plugin's path in a config file is relative to that file") {
  const ScratchFolder folder;
  const std::string file = folder.write("world.toml", "plugins = ['a', 'b.so', '/c/d.so']");
  CHECK(settings_from({"--config", file}).plugins == Words{"a", folder.path() / "b.so", "/c/d.so"});
}

}  // namespace
}  // namespace orrery::server
