#pragma once

#include <filesystem>

namespace orrery::cli {

/// Returns the folder that holds this program, and the daemon beside it.
inline std::filesystem::path program_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace orrery::cli
