#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "orrery/value.hpp"
#include "orrery/world_options.hpp"

namespace orrery::detail {

/// Holds a world's types and bundles, by name. Nothing is ever removed.
class TypeRegistry {
 public:
  explicit TypeRegistry(const WorldOptions& options) : options_(options) {}

  [[nodiscard]] std::span<const Type* const> types() const { return types_; }
  [[nodiscard]] const Type* find(std::string_view name) const;
  /// `type`, `field` and `bundle` throw for an unknown name, and suggest a near match.
  [[nodiscard]] const Type& type(std::string_view name) const;
  [[nodiscard]] FieldRef field(std::string_view path) const;
  [[nodiscard]] const Bundle& bundle(std::string_view name) const;
  [[nodiscard]] std::span<const Bundle> bundles() const { return bundles_; }

  /// Returns the type if it belongs to this registry. Throws for null, and for a type of another
  /// world.
  const Type& require_own(const Type* type) const;

  /// Returns the registered type with the definition's name, or null. Throws if that type has a
  /// different schema, or a different struct where the definition gives one.
  [[nodiscard]] const Type* find_matching(const TypeDefinition& definition) const;
  /// Records the struct that stands for a type, unless the type has one.
  void claim(const Type& type, const std::string& struct_name);
  [[nodiscard]] bool has_struct(const Type& type) const { return !struct_name(type).empty(); }
  [[nodiscard]] const std::string& struct_name(const Type& type) const {
    return struct_names_[type.id()];
  }
  /// Registers a type, whose schema is validated and whose name is not taken.
  const Type& add(TypeDefinition definition);
  /// Registers a bundle. Repeating the same definition does nothing.
  void add(Bundle bundle);

  /// Returns the type that `cache` stored for the key, or null.
  [[nodiscard]] const Type* find_cached(const TypeKey& key) const {
    const std::uint32_t key_index = key.key_index.load(std::memory_order_relaxed);
    return key_index < by_key_index_.size() ? by_key_index_[key_index] : nullptr;
  }
  [[nodiscard]] const std::vector<const Type*>& by_key_index() const { return by_key_index_; }
  void cache(const TypeKey& key, const Type& type);

  /// The plugin that is being built, which new types record as their owner.
  std::string plugin;
  /// What new types with containers hold, to keep their code loaded.
  std::shared_ptr<const void> code;
  /// If set, a plain component that has no struct yet takes the layout of its namesake there, so
  /// that the same struct can read both.
  const TypeRegistry* layouts_from = nullptr;

 private:
  const WorldOptions& options_;
  std::map<std::string_view, std::shared_ptr<const Type>> by_name_;
  std::vector<const Type*> types_;
  /// Indexed by type id, and empty for a type that no struct has named.
  std::vector<std::string> struct_names_;
  std::vector<const Type*> by_key_index_;
  std::vector<Bundle> bundles_;
  std::map<std::string, std::size_t, std::less<>> bundle_indices_;
};

}  // namespace orrery::detail
