#pragma once

#include <string>
#include <vector>

namespace orrery::detail {

/// The renames and discards that plugins have declared for data that older versions stored.
struct MigrationHints {
  struct Rename {
    std::string from;
    std::string to;
  };

  std::vector<Rename> renames;
  std::vector<std::string> discards;
};

}  // namespace orrery::detail
