#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/shape.hpp"

namespace orrery {

/// What a type is used as, which decides how it is stored. The values equal those in the wire
/// protocol.
enum class Kind : std::uint8_t {
  component = 1,     ///< Plain data in archetype chunks: the fastest to iterate.
  sparse_component,  ///< Kept outside the archetype: the fastest to add and remove.
  relation,          ///< Links a source to any number of targets, with a value for each.
  resource,          ///< One value for the whole world.
  event,             ///< A message between systems.
  input,             ///< An event that clients may emit.
};

/// Returns the kind's name: "component", "sparse component" and so on.
[[nodiscard]] std::string_view to_string(Kind kind);

/// The one description of a type, from which storage, the wire and hashing all work.
struct Schema {
  /// An identifier of at most 128 bytes, unique across all kinds.
  std::string name;
  Kind kind = Kind::component;
  std::vector<Field> fields{};
  /// Relations only: despawning a target despawns its sources.
  bool cascade = false;
  /// The fields of the reply, for events and inputs only.
  std::vector<Field> reply_fields{};
};

}  // namespace orrery
