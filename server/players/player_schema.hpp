#pragma once

#include <orrery/host/player_rules.hpp>
#include <set>
#include <string>
#include <vector>

namespace orrery::server {

/// How far from a player something lies, or may lie and still be shown.
enum class Reach : std::uint8_t { own, nearby, everywhere };

/// What one build of a game shows to players and accepts from them. It never changes and holds no
/// game code, so any thread may use it.
struct PlayerSchema {
  /// A component, a relation or a resource.
  struct Replicated {
    const Type* type;
    std::vector<host::ShownType::Field> fields;
    float priority;
    Reach reach;
    /// How many of its fields travel as numbers, and how many as bytes. A relation is one field of
    /// bytes.
    std::size_t numbers = 0;
    std::size_t blobs = 0;
  };

  explicit PlayerSchema(const host::PlayerRules& rules);

  /// The type's place in `types`, or -1.
  [[nodiscard]] int index_of(const Type& type) const {
    return type.id() < index_by_id_.size() ? index_by_id_[type.id()] : -1;
  }

  std::vector<Replicated> types;
  std::vector<const Type*> inputs;
  /// The `digest_of_layout` of each input's reply.
  std::set<std::uint64_t> reply_layouts;
  std::vector<FieldRef> axes;
  double radius;
  /// As the client gets it.
  std::string json;

 private:
  std::vector<int> index_by_id_;
};

inline bool travels_as_bytes(FieldType type) { return type >= FieldType::string; }

}  // namespace orrery::server
