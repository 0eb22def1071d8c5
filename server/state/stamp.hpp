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

/// These two serve the Stamp messages of both the API and the stored files.
void encode_stamp(const Stamp& stamp, auto& out) {
  out.set_timeline(stamp.timeline);
  out.set_revision(stamp.revision);
  out.set_tick(stamp.tick);
  out.set_schema_version(stamp.schema_version);
}

Stamp decode_stamp(const auto& message) {
  return {message.timeline(), message.revision(), message.tick(), message.schema_version()};
}

}  // namespace orrery::server
