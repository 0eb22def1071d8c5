// scripts/examples makes the clients ready, and scripts/test runs it.

#include <algorithm>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// Sparse enough that a squad is not wiped out before the test ends.
Arguments small_battle() { return {"--plugin", "skirmish", "--set", "skirmish.units=40"}; }

Arguments python_client(const Daemon& daemon) {
  return {"/usr/bin/python3", SOURCE_DIR "/examples/python/client.py", daemon.address()};
}

}  // namespace

TEST_CASE("the Python example joins, watches its squad march, and leaves") {
  const Daemon daemon(small_battle());
  const Outcome client = run(python_client(daemon) + Arguments{"--frames", "4"});
  INFO(client.output << client.errors);
  REQUIRE(client.exit_code == 0);
  const Lines lines = lines_of(client.output);
  REQUIRE(lines.size() == 5);
  CHECK_THAT(lines[0], StartsWith("Ada is commander"));
  CHECK_THAT(lines[1], Contains("10 units"));
  const auto mean_x = [](const std::string& line) {
    return std::stod(line.substr(line.find('=') + 1));
  };
  CHECK(mean_x(lines[4]) > mean_x(lines[1]));
  CHECK(daemon.select("{allOf: ['Commander']}").empty());

  const Outcome nameless = run(python_client(daemon) + Arguments{"--name", ""});
  CHECK(nameless.exit_code == 1);
  CHECK_THAT(nameless.errors, Contains("a name has 1 to 64 bytes"));
}

TEST_CASE("the TypeScript gateway keeps a right copy, gives orders and outlives a restart") {
  std::optional<Daemon> daemon(small_battle());
  const std::string address = daemon->address();
  client::Process gateway({"node", SOURCE_DIR "/examples/gateway/dist/main.js", address});
  std::size_t read_up_to = 0;
  const auto await = [&](const std::string& text) {
    const auto printed = [&] {
      return gateway.output().find(text, read_up_to) != std::string::npos;
    };
    wait_until([&] { return printed() || gateway.exit_code(); }, patience);
    INFO(gateway.output() << gateway.errors());
    REQUIRE(printed());
    read_up_to = gateway.output().find(text, read_up_to);
  };

  for (int life = 0; life < 2; ++life) {
    await("joined as commander");
    await("ordered the squad to");
    const Ids commanders = daemon->select("{allOf: ['Commander']}");
    REQUIRE(commanders.size() == 1);
    CHECK(daemon->component(commanders[0], "Commander").fields().at("name").string_value() ==
          "Grace");

    // The whole of so small a field is within the view.
    const std::uint64_t tick = daemon->call<PauseRequest>().stamp().tick();
    const Ids blues = daemon->select("{allOf: ['Blue']}");
    await(spell("tick $0: $1 enemies", tick, blues.size()));
    daemon->call<DespawnRequest>("{entities: [$0]}", blues.at(0));
    await(spell("tick $0: $1 enemies", tick, blues.size() - 1));

    daemon.reset();
    if (life == 0) daemon.emplace(small_battle() + Arguments{"--listen", address});
  }
}

}  // namespace orrery::e2e
