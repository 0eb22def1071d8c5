// How typed code names a type to the untyped core.
#pragma once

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
constexpr StructDescriptor make_descriptor() {
  static_assert(Described<T>, "describe this type with ORRERY_COMPONENT or one of its kin");
  StructDescriptor descriptor{name_of_struct<T>(),
                              description_of<T>.role,
                              orrery_signature_with<T>(),
                              description_of<T>.file,
                              nullptr,
                              StoredWhole<T>};
  if constexpr (accept(FlawOf<T>{})) descriptor.native = &native_type<T>;
  if constexpr (requires { orrery_same_as(Tag<T>{}); }) {
    descriptor.same_as = orrery_same_as(Tag<T>{});
  }
  if constexpr (Message<T> && requires { typename T::Reply; }) {
    using Reply = typename T::Reply;
    static_assert(Described<Reply>, "describe the reply with ORRERY_STRUCT");
    if constexpr (accept(FlawOf<Reply>{})) descriptor.reply = &native_type<Reply>;
  }
  return descriptor;
}

template <class T>
inline constexpr StructDescriptor descriptor_of = make_descriptor<T>();

/// Adds one type to its shared library's list during static initialisation.
template <class T>
struct [[gnu::visibility("hidden")]] TypeRegistrar {
  static inline const TypeRegistration node{descriptor_of<T>, last_type_registration};
};

/// Identifies a C++ struct to the untyped core. Each shared library has its own key for a struct,
/// so a world matches keys to types by name, and caches the match under `key_index`.
struct TypeKey {
  const StructDescriptor* descriptor;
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
  static_cast<void>(&TypeRegistrar<T>::node);
  if constexpr (std::is_trivially_copyable_v<T> || !Storable<T>) {
    return {&descriptor_of<T>, sizeof(T), alignof(T), nullptr, nullptr};
  } else {
    return {&descriptor_of<T>, sizeof(T), alignof(T),
            [](void* to, const void* from) { new (to) T(*static_cast<const T*>(from)); },
            [](void* record) { static_cast<T*>(record)->~T(); }};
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

/// A list of types, which `+` joins.
template <class... T>
struct Types {
  static constexpr std::size_t count = sizeof...(T);

  template <class... U>
  Types<T..., U...> operator+(Types<U...> more) const;
};

template <class T>
constexpr auto flatten();

/// The components of bundles, at any depth, and any other types as they are.
template <class... T>
using ComponentsOf = decltype((Types<>{} + ... + flatten<T>()));

template <class... M, auto... Pointer>
ComponentsOf<std::remove_cv_t<M>...> flatten_members(Members<Member<M, Pointer>...> members);

template <class T>
constexpr auto flatten() {
  if constexpr (HasRole<T, Role::bundle>) {
    return decltype(flatten_members(MembersOf<T>{})){};
  } else {
    return Types<T>{};
  }
}

template <class List>
struct KeysOf;
template <class... C>
struct KeysOf<Types<C...>> {
  /// The array ends with a null. Its address identifies the list in the fast path's cache.
  static constexpr const TypeKey* array[] = {&key_of<C>..., nullptr};
  static constexpr std::span<const TypeKey* const> keys{array, sizeof...(C)};
};

template <class... T>
inline constexpr std::span<const TypeKey* const> component_keys = KeysOf<ComponentsOf<T...>>::keys;

template <class T>
void append_refs(ComponentRef*& out, const T& value);

template <class T, class... M, auto... Pointer>
void append_member_refs([[maybe_unused]] ComponentRef*& out, [[maybe_unused]] const T& bundle,
                        Members<Member<M, Pointer>...> /*members*/) {
  (append_refs(out, bundle.*Pointer), ...);
}

template <class T>
void append_refs(ComponentRef*& out, const T& value) {
  if constexpr (HasRole<T, Role::bundle>) {
    append_member_refs(out, value, MembersOf<T>{});
  } else {
    static_assert(Component<T>, "an entity takes components and bundles; use relate for relations");
    *out++ = {.key = &key_of<T>, .record = &value};
  }
}

/// A reference to each of some components, with bundles flattened.
template <std::size_t Count>
struct ComponentRefs {
  template <class... T>
  explicit ComponentRefs(const T&... values) {
    [[maybe_unused]] ComponentRef* out = refs;
    (append_refs(out, values), ...);
  }

  [[nodiscard]] std::span<ComponentRef> span() { return {refs, Count}; }

  ComponentRef refs[Count == 0 ? 1 : Count];
};

template <class... T>
ComponentRefs(const T&...) -> ComponentRefs<ComponentsOf<T...>::count>;

}  // namespace orrery::detail
