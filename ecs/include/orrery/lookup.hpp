#pragma once

#include <optional>
#include <type_traits>

#include "orrery/detail/modifier.hpp"
#include "orrery/detail/typed_param.hpp"

namespace orrery {

/// Accesses any entity's T by its handle. `Lookup<const T>` only reads. `Lookup<T>` also writes,
/// immediately, and makes the system serial. To add or remove a component, use Commands.
template <class T>
class Lookup {
  using Bare = std::remove_const_t<T>;
  static_assert(detail::Component<Bare>, "only a component can be looked up");

 public:
  Lookup(detail::Storage& storage, const detail::EntityLocator& locator, const Type& type,
         bool writes_directly = false)
      : storage_(&storage), locator_(&locator), type_(&type), writes_directly_(writes_directly) {}

  /// Returns false for a dead entity.
  [[nodiscard]] bool has(Entity entity) const {
    if constexpr (detail::HasRole<Bare, detail::Role::component>) {
      return locator_->locate(entity, type_->id()).columns != nullptr;
    } else {
      return detail::entity_has(*storage_, *type_, entity);
    }
  }
  /// Returns a copy. Throws if the entity lacks the component, as set and modify do.
  [[nodiscard]] Bare get(Entity entity) const {
    return detail::read<Bare>(*locator_, *type_, entity);
  }
  [[nodiscard]] std::optional<Bare> try_get(Entity entity) const {
    return detail::try_read<Bare>(*locator_, *type_, entity);
  }
  /// Returns the address of a component that is sparse or stored whole, or null if the entity lacks
  /// it. It copies nothing.
  [[nodiscard]] const Bare* peek(Entity entity) const {
    return detail::find_record<Bare>(*locator_, *type_, entity);
  }

  void set(Entity entity, const Bare& value) const {
    static_assert(!std::is_const_v<T>, "take Lookup<T>, without const, to write");
    if constexpr (detail::StoredByField<Bare>) {
      const detail::ComponentLocation found = locator_->locate(entity, type_->id());
      if (writes_directly_ && found.columns != nullptr) return detail::store(found, Bare(value));
    }
    detail::overwrite(*storage_, *type_, entity, &value);
  }
  template <class Function>
  void modify(Entity entity, Function change) const {
    change_and_set(entity, get(entity), change);
  }
  /// Modifies the entity's T if it has one, and returns whether it does.
  template <class Function>
  bool try_modify(Entity entity, Function change) const {
    if constexpr (detail::Addressable<Bare>) {
      const Bare* const record = peek(entity);
      if (record == nullptr) return false;
      change_and_set(entity, detail::copy_of(*record), change);
    } else {
      const detail::ComponentLocation found = locator_->locate(entity, type_->id());
      if (found.columns == nullptr) return false;
      change_and_set(entity, detail::gather<Bare>(found), change);
    }
    return true;
  }

 private:
  template <class Function>
  void change_and_set(Entity entity, Bare&& value, Function& change) const {
    detail::call_modifier(change, value);
    set(entity, value);
  }

  detail::Storage* storage_;
  const detail::EntityLocator* locator_;
  const Type* type_;
  bool writes_directly_;
};

template <class T>
struct detail::Param<Lookup<T>> : TypedParam<T, TypeUse::As::anywhere> {
  static constexpr unsigned call_sites =
      in_system | unless_writing(!std::is_const_v<T>, in_predicate);
  static constexpr bool calls_library = true;

  [[nodiscard]] static Lookup<T> argument(const BoundType& param, const IterContext& /*iter*/) {
    return {*param.storage, *param.locator, *param.type,
            !std::is_const_v<T> && writes_go_unnoticed(*param.storage, *param.type)};
  }
};

}  // namespace orrery
