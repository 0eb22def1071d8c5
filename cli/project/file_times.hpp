#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace orrery::cli {

/// When each of some files was last written.
using FileTimes = std::map<std::filesystem::path, std::filesystem::file_time_type>;

/// Finds the files under the working directory that a build or a reload reads: C++ and CMake files,
/// and those whose paths end with the name of an asset.
[[nodiscard]] FileTimes times_of_sources(const std::set<std::string>& assets);

}  // namespace orrery::cli
