#include <fstream>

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

}  // namespace
}  // namespace tutorial
