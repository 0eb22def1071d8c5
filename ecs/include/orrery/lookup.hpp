#pragma once

#include <optional>
#include <type_traits>

#include "orrery/detail/param.hpp"

namespace orrery {

/// Accesses any entity's T by its handle. `Lookup<const T>` only reads. `Lookup<T>` also writes,
/// immediately, and makes the system serial. To add or remove a component, use Commands.
template <class T>
class Lookup {
  using Bare = std::remove_const_t<T>;
  static_assert(detail::Component<Bare>, "only a component can be looked up");

 public:
  Lookup(detail::Storage& storage, const Type& type)
      : storage_(&storage), locator_(&detail::locator_of(storage)), type_(&type) {}

  /// Returns false for a dead entity.
  [[nodiscard]] bool has(Entity entity) const {
    return detail::entity_has(*storage_, *type_, entity);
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
    detail::overwrite(*storage_, *type_, entity, &value);
  }
  template <class Function>
  void modify(Entity entity, Function change) const {
    Bare value = get(entity);
    change(value);
    set(entity, value);
  }
  /// Modifies the entity's T if it has one, and returns whether it does.
  template <class Function>
  bool try_modify(Entity entity, Function change) const {
    std::optional<Bare> value = try_get(entity);
    if (!value) return false;
    change(*value);
    set(entity, *value);
    return true;
  }

 private:
  detail::Storage* storage_;
  const detail::EntityLocator* locator_;
  const Type* type_;
};

template <class T>
struct detail::Param<Lookup<T>> : ParamBase {
  static constexpr unsigned call_sites =
      in_system | unless_writing(!std::is_const_v<T>, in_predicate);

  explicit Param(Signature& signature) : lookup(*signature.storage, type_in<T>(signature)) {
    signature.use_anywhere(type_in<T>(signature), !std::is_const_v<T>);
  }
  [[nodiscard]] Lookup<T> argument(const IterContext& /*iter*/) const { return lookup; }

  Lookup<T> lookup;
};

}  // namespace orrery
