#pragma once

#include <memory>
#include <variant>

#include "simulation/rules.hpp"
#include "simulation/write.hpp"

namespace orrery::server {

/// What made one revision, which is enough to make it again.
struct Entry {
  struct Ticked {
    /// How the world was cut for the check.
    std::uint32_t slices;
  };
  using Wrote = std::shared_ptr<const Request>;
  /// The world was migrated to them.
  using Changed = std::shared_ptr<const Rules>;

  Stamp stamp;
  std::variant<Ticked, Wrote, Changed> cause;
  /// A digest of what came of it.
  std::uint64_t check = 0;
  /// Whether a stream waits to be told of it.
  bool observed = false;
};

}  // namespace orrery::server
