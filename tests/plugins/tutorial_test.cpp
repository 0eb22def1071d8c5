#include <chrono>
#include <fstream>

#include "client/local_daemon.hpp"
#include "game.hpp"

namespace tutorial {
namespace {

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

/// Returns the lines of all the tutorial's code blocks in one language.
std::vector<std::string> code_blocks(const std::string& language) {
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

/// Runs the tutorial's orreryctl commands against the daemon at `address`, and returns what they
/// print.
std::string answers_from(const std::string& address) {
  std::string answers;
  for (const std::string& line : code_blocks("sh")) {
    const std::string program = "orreryctl ";
    if (!line.starts_with(program)) continue;
    orrery::client::Process call({"sh", "-c",
                                  R"("$0" --target "$1" )" + line.substr(program.size()),
                                  ORRERYCTL_FILE, address});
    call.wait(std::chrono::minutes(1));
    answers += call.output() + call.errors();
  }
  return answers;
}

TEST_CASE("the tutorial shows the example plugin, line for line") {
  CHECK(code_blocks("cpp") == lines_of("examples/plugin/rockets.cpp"));
  CHECK(code_blocks("cmake") == lines_of("examples/plugin/CMakeLists.txt"));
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
  CHECK(game.verdict_of(launch) == "aim upwards, between 45 and 135 degrees");
  game.run(185);
  CHECK(in_the_sky() == 1);
  CHECK_FALSE(world.has(rocket, world.type("Fuel")));
  game.run(700);
  CHECK_FALSE(world.alive(rocket));
  CHECK(in_the_sky() == 0);
}

TEST_CASE("the tutorial's calls get the answers that it promises from the daemon") {
  // With no gravity, the rocket is still up however long the calls take.
  const orrery::client::LocalDaemon daemon(
      {ORRERYD_FILE}, {"--plugin", ROCKETS_FILE, "--set", "rockets.gravity=0"});
  const std::string answers = answers_from(daemon.address());
  CHECK_THAT(answers, Contains("accepted") && Contains("rocket="));
  CHECK_THAT(answers, Contains("cancelled") && Contains("aim upwards"));
  CHECK_THAT(answers, Contains("rockets=1") && Contains("Flight.position"));
}

}  // namespace
}  // namespace tutorial
