#include "state/plugin_loader.hpp"

#include <sstream>

#include "../catch.hpp"
#include "scratch_folder.hpp"

namespace orrery::server {
namespace {

std::string million_image() {
  std::ostringstream image;
  image << std::ifstream(MILLION_PLUGIN, std::ios::binary).rdbuf();
  return image.str();
}

TEST_CASE("a half-copied plugin is refused wherever it was cut") {
  const ScratchFolder folder;
  const std::string image = million_image();
  for (std::size_t missing = 1; missing < image.size(); missing += missing / 2 + 1) {
    for (const std::size_t size : {missing + 3, image.size() - missing}) {
      CAPTURE(size);
      CHECK_THROWS_WITH(load_plugin(folder.write("cut.so", image.substr(0, size)), {}),
                        Contains("cut.so: the file is cut short"));
    }
  }
}

TEST_CASE("loading a path again gives the code that is there now") {
  const ScratchFolder folder;
  const LoadedPlugin first = load_plugin(folder.write("game.so", million_image()), {});
  const LoadedPlugin second = load_plugin(folder.write("game.so", million_image() + '\0'), {});
  CHECK(first.entry.build != second.entry.build);
  CHECK(first.digest != second.digest);
  CHECK(first.entry.name == std::string("million"));
}

TEST_CASE("a plugin's name is looked up in the folder, with a near match") {
  const std::filesystem::path folder = std::filesystem::path(MILLION_PLUGIN).parent_path();
  CHECK(load_plugin("million", folder).entry.name == std::string("million"));
  CHECK_THROWS_WITH(load_plugin("milion", folder), Contains(R"(did you mean "million"?)"));
}

}  // namespace
}  // namespace orrery::server
