#pragma once

#include <string>
#include <vector>

namespace orrery::detail {

/// What plugins have said about data that older versions stored.
struct MigrationHints {
  struct Rename {
    std::string from;
    std::string to;
  };

  std::vector<Rename> renames;
  std::vector<std::string> discards;
};

}  // namespace orrery::detail
