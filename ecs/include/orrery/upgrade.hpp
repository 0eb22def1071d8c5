#pragma once

#include <functional>
#include <string>
#include <utility>

namespace orrery {

class World;

/// Gives a plugin's upgrade step the previous version and the world as it was stored.
class Upgrade {
 public:
  Upgrade(std::string from_version, std::function<const World&()> old_world)
      : from_version_(std::move(from_version)), old_world_(std::move(old_world)) {}

  /// The version of the plugin that last ran this world.
  [[nodiscard]] const std::string& from_version() const { return from_version_; }
  /// Returns the world as it was before the migration, with the same entities, to be read by the
  /// old names. It is a full second copy, made on the first call.
  [[nodiscard]] const World& old_world() const { return old_world_(); }

 private:
  std::string from_version_;
  std::function<const World&()> old_world_;
};

}  // namespace orrery
