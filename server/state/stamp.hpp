#pragma once

#include <cstdint>

namespace orrery::server {

/// A point in the world's history, as in types.proto.
struct Stamp {
  std::uint64_t timeline = 0;
  std::uint64_t revision = 0;
  std::uint64_t tick = 0;
  std::uint64_t schema_version = 0;
};

}  // namespace orrery::server
