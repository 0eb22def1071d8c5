#include <chrono>
#include <fstream>

#include "../catch.hpp"
#include "client/local_daemon.hpp"

namespace tutorial {
namespace {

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

TEST_CASE("the tutorial shows the example plugin and its test, line for line") {
  std::vector<std::string> code = lines_of("examples/plugin/rockets.cpp");
  const std::vector<std::string> test = lines_of("examples/plugin/rockets_test.cpp");
  code.insert(code.end(), test.begin(), test.end());
  CHECK(code_blocks("cpp") == code);
  CHECK(code_blocks("cmake") == lines_of("examples/plugin/CMakeLists.txt"));
}

TEST_CASE("the tutorial's calls get the answers that it promises from the daemon") {
  // With no gravity, the rocket is still up however long the calls take.
  const orrery::client::LocalDaemon daemon(
      {ORRERYD_FILE}, {"--plugin", ROCKETS_FILE, "--set", "rockets.gravity=0"});
  const std::string answers = answers_from(daemon.address());
  CHECK_THAT(answers, Contains("accepted") && Contains("rocket="));
  CHECK_THAT(answers, Contains("cancelled") && Contains("aim between"));
  CHECK_THAT(answers, Contains("rockets=1") && Contains("Flight.position"));
}

}  // namespace
}  // namespace tutorial
