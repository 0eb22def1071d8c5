#pragma once

#include <memory>
#include <string>

namespace orrery::server {

/// A snapshot or a plugin build, under the name that it has in a data directory.
struct StoredFile {
  std::string name;
  std::shared_ptr<const std::string> bytes;
};

}  // namespace orrery::server
