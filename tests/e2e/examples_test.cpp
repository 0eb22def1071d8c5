// These tests need the example gateway to be prepared by scripts/examples, which scripts/test runs.

#include <algorithm>

#include "daemon.hpp"

namespace orrery::e2e {
namespace {

/// The battle is small enough that the client's squad survives until the test ends.
Arguments small_battle() { return {"--plugin", "skirmish", "--set", "skirmish.units=40"}; }

}  // namespace

TEST_CASE("the gateway's copy follows nested values, relations and resources") {
  const Daemon daemon({"--plugin", test_plugin("smallholding")});
  const ProcessResult result =
      run({"node", SOURCE_DIR "/tests/e2e/clients/check_copy.mjs", daemon.address()});
  INFO(result.errors);
  CHECK(result.exit_code == 0);
}

TEST_CASE("the TypeScript gateway keeps a correct copy, gives orders and survives a restart") {
  std::optional<Daemon> daemon(small_battle());
  const std::string address = daemon->address();
  client::Process gateway({"node", SOURCE_DIR "/examples/gateway/dist/main.js", address});
  std::size_t read_up_to = 0;
  const auto await = [&](const std::string& text) {
    const auto printed = [&] {
      return gateway.output().find(text, read_up_to) != std::string::npos;
    };
    wait_until([&] { return printed() || gateway.exit_code(); }, test_timeout);
    INFO(gateway.output() << gateway.errors());
    REQUIRE(printed());
    read_up_to = gateway.output().find(text, read_up_to);
  };

  for (int start = 0; start < 2; ++start) {
    await("joined as commander");
    await("ordered the squad to");
    const Ids commanders = daemon->select("{allOf: ['Commander']}");
    REQUIRE(commanders.size() == 1);
    CHECK(daemon->component(commanders[0], "Commander").fields().at("name").string_value() ==
          "Grace");

    // The battlefield is so small that all of it is within the view.
    const std::uint64_t tick = daemon->call<PauseRequest>().stamp().tick();
    const Ids blues = daemon->select("{allOf: ['Blue']}");
    await(substitute("tick $0: $1 enemies", tick, blues.size()));
    daemon->call<DespawnRequest>("{entities: [$0]}", blues.at(0));
    await(substitute("tick $0: $1 enemies", tick, blues.size() - 1));

    daemon.reset();
    if (start == 0) daemon.emplace(small_battle() + Arguments{"--listen", address});
  }
}

}  // namespace orrery::e2e
