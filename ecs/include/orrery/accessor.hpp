#pragma once

#include <span>
#include <type_traits>

#include "orrery/detail/param.hpp"
#include "orrery/world.hpp"

namespace orrery {
namespace detail {

/// Inside a system, overwrites a component that the entity has. Elsewhere, acts as World::set.
void assign_component(World& world, Entity entity, ComponentRef ref);

/// Declares access to each of a bundle's components, once.
void use_bundle(Signature& signature, std::span<const TypeKey* const> keys, bool writes);

template <class T, class... C>
constexpr bool is_among(Types<C...> /*components*/) {
  return (std::is_same_v<C, T> || ...);
}
template <class B, class T>
constexpr bool in_bundle() {
  return is_among<T>(ComponentsOf<B>{});
}

}  // namespace detail

/// An entity viewed as a bundle. It reads a component on demand, and writes immediately. A const B
/// only reads. Derive from it to add methods; the result is a parameter too, and an argument of
/// World::query_as.
///
///   struct Wounded : Accessor<Character> {
///     void heal() const { modify<Health>([](Health& health) { health.current = health.max; }); }
///   };
template <class B>
class Accessor {
  static_assert(detail::HasRole<std::remove_const_t<B>, detail::Role::bundle>,
                "describe this type with ORRERY_BUNDLE");

 public:
  using Components = B;

  Accessor(World& world, Entity entity) : world_(&world), entity_(entity) {}

  [[nodiscard]] Entity entity() const { return entity_; }

  template <class T>
  [[nodiscard]] T get() const {
    static_assert(detail::in_bundle<std::remove_const_t<B>, T>(),
                  "the bundle has no such component");
    return world_->get<T>(entity_);
  }

  template <class T>
  void set(const T& value) const {
    static_assert(!std::is_const_v<B>, "an accessor of a const bundle cannot write");
    static_assert(detail::in_bundle<std::remove_const_t<B>, T>(),
                  "the bundle has no such component");
    detail::assign_component(*world_, entity_, detail::ref_to(value));
  }

  template <class T, class Function>
  void modify(Function change) const {
    detail::require_immediate_writes(*world_);
    T value = get<T>();
    detail::call_modifier(change, value);
    set(value);
  }

 private:
  World* world_;
  Entity entity_;
};

namespace detail {

template <class A>
concept AnAccessor = std::is_base_of_v<Accessor<typename A::Components>, A>;

template <AnAccessor A>
struct Param<A> : ParamBase {
  using B = typename A::Components;
  static constexpr unsigned call_sites = unless_writing(!std::is_const_v<B>, in_row);
  static constexpr bool calls_library = true;

  explicit Param(Signature& signature) : world(signature.world) {
    use_bundle(signature, component_keys<std::remove_const_t<B>>, !std::is_const_v<B>);
  }

  struct Fetch : ReadOnlyFetch {
    Fetch(const Param& param, const IterContext& iter) : world(*param.world), chunk(*iter.chunk) {}

    A load(void* const* /*columns*/, std::size_t row) const {
      return A{Accessor<B>(world, chunk.entities()[row])};
    }

    World& world;
    const ChunkHeader& chunk;
  };

  World* world;
};

}  // namespace detail
}  // namespace orrery
