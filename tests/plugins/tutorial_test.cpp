#include <chrono>
#include <fstream>

#include "client/local_daemon.hpp"
#include "game.hpp"

namespace tutorial {
namespace {

using Catch::Contains;
using orrery::Entity;
using orrery::Value;
using orrery::Verdict;

std::vector<std::string> lines_of(const std::string& path) {
  std::ifstream file(SOURCE_FOLDER "/" + path);
  REQUIRE(file);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty()) lines.push_back(line);
  }
  return lines;
}

/// The tutorial's code blocks in one language, joined.
std::vector<std::string> shown_as(const std::string& language) {
  std::vector<std::string> code;
  bool inside = false;
  for (const std::string& line : lines_of("docs/tutorial.md")) {
    if (line.starts_with("```")) {
      inside = line == "```" + language;
    } else if (inside) {
      code.push_back(line);
    }
  }
  return code;
}

/// What a shell script prints, if it succeeds.
std::optional<std::string> output_of(const std::string& script) {
  orrery::client::Process shell({"sh", "-ec", script});
  const int exit_code = shell.wait(std::chrono::minutes(1));
  UNSCOPED_INFO(shell.errors());
  return exit_code == 0 ? std::optional(shell.output()) : std::nullopt;
}

/// The tutorial's commands from its first call on, for a daemon at another address.
std::string calls_to(const std::string& address) {
  const std::string usual = "127.0.0.1:7460";
  std::string script;
  int calls = 0;
  int addressed = 0;
  for (std::string line : shown_as("sh")) {
    if (line.starts_with("grpcurl")) ++calls;
    if (calls == 0) continue;
    if (const auto at = line.find(usual); at != std::string::npos) {
      line.replace(at, usual.size(), address);
      ++addressed;
    }
    script += line + "\n";
  }
  REQUIRE(calls == addressed);
  return script;
}

TEST_CASE("the tutorial shows the example plugin, line for line") {
  CHECK(shown_as("cpp") == lines_of("examples/plugin/rockets.cpp"));
  CHECK(shown_as("cmake") == lines_of("examples/plugin/CMakeLists.txt"));
}

TEST_CASE("the tutorial's rocket is launched, burns out and lands") {
  // The example has no header, so its types are reached by name, as a client reaches them.
  orrery::test::Game game(ROCKETS_FILE, {{"gravity", "10"}});
  const orrery::World& world = game.world;
  const auto in_the_sky = [&] {
    return std::get<std::uint32_t>(world.resource(world.type("Sky")).get(1));
  };

  Value launch(world.type("Launch"));
  const Verdict verdict = game.send(launch);
  const auto rocket = std::get<Entity>(verdict.reply.value().get(0));
  CHECK(world.has(rocket, world.type("Fuel")));

  launch.set(0, 10.0F);
  CHECK(game.answer_to(launch) == "aim upwards, between 45 and 135 degrees");
  game.run(185);
  CHECK(in_the_sky() == 1);
  CHECK_FALSE(world.has(rocket, world.type("Fuel")));
  game.run(700);
  CHECK_FALSE(world.alive(rocket));
  CHECK(in_the_sky() == 0);
}

TEST_CASE("the tutorial's calls get the answers that it promises from the daemon") {
  if (!output_of("command -v grpcurl")) {
    if (output_of("printenv REQUIRE_TEST_TOOLS")) FAIL("grpcurl is not on PATH");
    WARN("SKIPPED: grpcurl is not on PATH");
    return;
  }
  // With no gravity, the rocket is still up however long the calls take.
  const orrery::client::LocalDaemon daemon(
      {ORRERYD_FILE}, {"--plugin", ROCKETS_FILE, "--set", "rockets.gravity=0"});
  const std::optional<std::string> answers = output_of(calls_to(daemon.address()));
  REQUIRE(answers);
  CHECK_THAT(*answers, Contains("OUTCOME_ACCEPTED") && Contains(R"("rocket": ")"));
  CHECK_THAT(*answers, Contains("OUTCOME_CANCELLED") && Contains("aim upwards"));
  CHECK_THAT(*answers, Contains(R"("rockets": 1)"));
}

}  // namespace
}  // namespace tutorial
