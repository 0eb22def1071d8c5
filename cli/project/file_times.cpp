#include "cli/project/file_times.hpp"

#include <algorithm>
#include <array>

namespace orrery::cli {
namespace {

/// Editors keep their own copies in hidden files, and a build writes sources of its own.
bool is_skipped(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::string name = path.filename();
  return name.starts_with('.') || name == "node_modules" || name == "build" ||
         std::filesystem::exists(path / "CMakeCache.txt", ignored);
}

bool is_source(const std::string& path, const std::set<std::string>& assets) {
  static constexpr std::array endings{".c",  ".cc",  ".cpp", ".cxx",   ".h",
                                      ".hh", ".hpp", ".inl", ".cmake", "/CMakeLists.txt"};
  return std::ranges::any_of(endings, [&](const char* ending) { return path.ends_with(ending); }) ||
         std::ranges::any_of(assets, [&](const auto& name) { return path.ends_with('/' + name); });
}

}  // namespace

// A file may vanish at any moment of the walk, which the next walk then sees as a change.
FileTimes times_of_sources(const std::set<std::string>& assets) {
  using Walk = std::filesystem::recursive_directory_iterator;
  FileTimes times;
  std::error_code error;
  for (Walk walk(".", std::filesystem::directory_options::skip_permission_denied, error);
       walk != Walk(); walk.increment(error)) {
    if (is_skipped(walk->path())) {
      walk.disable_recursion_pending();
    } else if (is_source(walk->path(), assets)) {
      times[walk->path()] = walk->last_write_time(error);
    }
  }
  return times;
}

}  // namespace orrery::cli
