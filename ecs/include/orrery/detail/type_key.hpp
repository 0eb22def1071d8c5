// How typed code names a type to the untyped core.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>

#include "orrery/detail/native_type.hpp"
#include "orrery/detail/table_layout.hpp"
#include "orrery/detail/type_registration.hpp"
#include "orrery/reflect.hpp"
#include "orrery/type.hpp"

namespace orrery {
class Patch;
}

/// Returns text that spells out T. The function is global, since g++ may leave out of that text the
/// namespaces that T shares with it.
template <class T>
constexpr const char* orrery_signature_with() {
  return __PRETTY_FUNCTION__;
}

namespace orrery::detail {

/// All that the macros say about a struct that is a type.
struct StructDescriptor {
  const char* name;
  Role role;
  /// The text of orrery_signature_with, and the name of the file that describes the struct.
  const char* signature;
  const char* file;
  const NativeType* native;
  bool whole;
  const char* same_as = nullptr;
  const NativeType* reply = nullptr;
};

[[nodiscard]] TypeDefinition define_struct(const StructDescriptor& descriptor);

template <class T>
TypeDefinition define() {
  static_assert(Described<T>, "describe this type with ORRERY_COMPONENT or one of its kin");
  StructDescriptor descriptor{
      name_of_struct<T>(),    description_of<T>.role, orrery_signature_with<T>(),
      description_of<T>.file, &native_type<T>,        StoredWhole<T>};
  if constexpr (requires { orrery_same_as(Tag<T>{}); }) {
    descriptor.same_as = orrery_same_as(Tag<T>{});
  }
  if constexpr (Message<T> && requires { typename T::Reply; }) {
    static_assert(Described<typename T::Reply>, "describe the reply with ORRERY_STRUCT");
    descriptor.reply = &native_type<typename T::Reply>;
  }
  return define_struct(descriptor);
}

/// Identifies a C++ struct to the untyped core. Each shared library has its own key for a struct,
/// so a world matches keys to types by name, and caches the match under `key_index`.
struct TypeKey {
  TypeDefinition (*define)();
  std::size_t size;
  std::size_t alignment;
  /// Commands use these to hold a value before its type is resolved. Both are null for a trivially
  /// copyable type.
  void (*copy)(void* to, const void* from);
  void (*destroy)(void* record);
  mutable std::atomic<std::uint32_t> key_index{0};
};

template <class T>
constexpr TypeKey make_key() {
  static_assert(Described<T>, "describe this type with ORRERY_COMPONENT or one of its kin");
  static_assert(!HasRole<T, Role::plain, Role::bundle>,
                "a bundle or an ORRERY_STRUCT cannot stand here; name one component");
  static_cast<void>(&TypeRegistrar<&define<T>>::instance);
  if constexpr (std::is_trivially_copyable_v<T>) {
    return {&define<T>, sizeof(T), alignof(T), nullptr, nullptr};
  } else {
    return {&define<T>, sizeof(T), alignof(T),
            [](void* to, const void* from) { new (to) T(*static_cast<const T*>(from)); },
            [](void* record) { std::destroy_at(static_cast<T*>(record)); }};
  }
}

template <class T>
inline constinit TypeKey key_of = make_key<T>();

/// A non-owning reference to a component, relation or event value that is being written to the
/// world. Either `key` or `type` identifies the type. Row n of a batch is at `record + n * stride`,
/// unless `patch` gives the values.
struct ComponentRef {
  const TypeKey* key = nullptr;
  const Type* type = nullptr;
  const void* record = nullptr;
  std::size_t stride = 0;
  const Patch* patch = nullptr;
};

template <class T>
ComponentRef ref_to(const T& value) {
  return {.key = &key_of<T>, .record = &value};
}

/// Calls `visitor(Tag<C>)` for T, or for each component of the bundle T.
template <class T, class Visitor>
constexpr void visit_components(Visitor&& visitor) {
  if constexpr (HasRole<T, Role::bundle>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (visit_components<Child<I, T>>(visitor), ...);
    }(Children<T>{});
  } else {
    visitor(Tag<T>{});
  }
}

template <class... T>
constexpr std::size_t count_components() {
  std::size_t count = 0;
  (visit_components<T>([&](auto) { ++count; }), ...);
  return count;
}

template <class T>
void append_refs(ComponentRef*& out, const T& value) {
  if constexpr (HasRole<T, Role::bundle>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (append_refs(out, child<I>(value)), ...);
    }(Children<T>{});
  } else {
    static_assert(Component<T>, "an entity takes components and bundles; use relate for relations");
    *out++ = ref_to(value);
  }
}

/// Returns a reference to each component, with bundles flattened.
template <class... T>
std::array<ComponentRef, count_components<T...>()> refs_to(const T&... values) {
  std::array<ComponentRef, count_components<T...>()> refs;
  [[maybe_unused]] ComponentRef* out = refs.data();
  (append_refs(out, values), ...);
  return refs;
}

}  // namespace orrery::detail
