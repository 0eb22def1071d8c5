#pragma once

#include <orrery/host/indexes.hpp>
#include <orrery/value.hpp>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace orrery {
class World;
}

namespace orrery::server {

/// The kinds of type that a field of a request accepts.
struct KindRange {
  /// How an error message names these kinds: "a component".
  std::string_view description;
  Kind first;
  Kind last;
};

constexpr KindRange component_kinds{"a component", Kind::component, Kind::sparse_component};
constexpr KindRange attachable_kinds{"a component or a relation", Kind::component, Kind::relation};
constexpr KindRange stored_kinds{"a component, a relation or a resource", Kind::component,
                                 Kind::resource};
constexpr KindRange relation_kinds{"a relation", Kind::relation, Kind::relation};
constexpr KindRange resource_kinds{"a resource", Kind::resource, Kind::resource};
constexpr KindRange event_kinds{"an event or an input", Kind::event, Kind::input};
constexpr KindRange input_kinds{"an input", Kind::input, Kind::input};

/// A world's types, bundles and indexes at one moment. It never changes, so requests can be decoded
/// against it while the world ticks. Look-ups throw INVALID_ARGUMENT, with a suggestion.
class Catalog {
 public:
  explicit Catalog(const World& world, std::uint64_t generation = 0);

  /// Rises when the world is migrated, which replaces all of its types.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }

  /// Whether the world has registered no type or bundle since this catalog was made.
  [[nodiscard]] bool is_current(const World& world) const;

  [[nodiscard]] std::span<const Type* const> types() const { return types_; }
  [[nodiscard]] std::span<const Bundle> bundles() const { return bundles_; }
  [[nodiscard]] std::span<const host::IndexInfo> indexes() const { return indexes_; }

  [[nodiscard]] const Type& type(std::string_view name, const KindRange& kinds) const;
  [[nodiscard]] const Bundle& bundle(std::string_view name) const;
  /// Resolves the path of a field, or of a part of one: "Bag.slots.3.count".
  [[nodiscard]] FieldRef field(std::string_view path,
                               const KindRange& kinds = component_kinds) const;

 private:
  std::uint64_t generation_;
  std::vector<const Type*> types_;
  std::unordered_map<std::string_view, const Type*> types_by_name_;
  std::vector<Bundle> bundles_;
  std::vector<host::IndexInfo> indexes_;
};

/// Whether `field` is `prefix`, or lies within it, as "position.x" does in "position".
bool is_field_within(std::string_view field, std::string_view prefix);

}  // namespace orrery::server
