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

/// A world's types and bundles, by name. It only grows.
class TypeRegistry {
 public:
  explicit TypeRegistry(const WorldOptions& options) : options_(options) {}

  [[nodiscard]] std::span<const Type* const> types() const { return types_; }
  [[nodiscard]] const Type* find(std::string_view name) const;
  /// These three throw, with a near match.
  [[nodiscard]] const Type& type(std::string_view name) const;
  [[nodiscard]] FieldRef field(std::string_view path) const;
  [[nodiscard]] const Bundle& bundle(std::string_view name) const;
  [[nodiscard]] std::span<const Bundle> bundles() const { return bundles_; }

  /// Throws for null, and for a type of another world.
  const Type& require_own(const Type* type) const;

  /// The type of that name, or null. Throws if it has another schema or, where the definition has
  /// a placement, another of those.
  [[nodiscard]] const Type* find_matching(const TypeDefinition& definition) const;
  /// Its name must be free.
  const Type& add(TypeDefinition definition);
  /// Repeating one does nothing.
  void add(Bundle bundle);

  /// What `remember` was told, or null.
  [[nodiscard]] const Type* find_cached(const TypeKey& key) const {
    const std::uint32_t key_index = key.key_index.load(std::memory_order_relaxed);
    return key_index < by_key_index_.size() ? by_key_index_[key_index] : nullptr;
  }
  [[nodiscard]] const std::vector<const Type*>& by_key_index() const { return by_key_index_; }
  void cache(const TypeKey& key, const Type& type);

  /// Gets the credit for new types.
  std::string plugin;

 private:
  const WorldOptions& options_;
  std::map<std::string_view, std::shared_ptr<const Type>> by_name_;
  std::vector<const Type*> types_;
  std::vector<const Type*> by_key_index_;
  std::vector<Bundle> bundles_;
};

}  // namespace orrery::detail
