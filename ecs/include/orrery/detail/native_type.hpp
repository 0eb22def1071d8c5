// Describes C++ types to the library as constant data. A plugin adds code only for the few things
// that need a container's own member functions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include "orrery/detail/description.hpp"
#include "orrery/enum.hpp"
#include "orrery/shape.hpp"

namespace orrery::detail {

struct NativeType;

struct NativeMember {
  const char* name;
  const NativeType* type;
};

/// Takes the contents of a container, or supplies them. Each call passes a map's key, or a run of
/// elements that are adjacent in memory.
class ContentVisitor {
 public:
  virtual void key(void* key) = 0;
  virtual void elements(void* first, std::size_t count) = 0;

 protected:
  ~ContentVisitor() = default;
};

/// The operations on a std::vector, std::map or std::optional.
struct NativeContainer {
  void (*construct)(void* memory);
  void (*move)(void* memory, void* from);
  void (*destroy)(void* container);
  std::size_t (*size)(const void* container);
  /// The visitor must write nothing.
  void (*read)(void* container, ContentVisitor& visitor);
  /// Gives the container `count` elements, which the visitor overwrites.
  void (*fill)(void* container, std::size_t count, ContentVisitor& visitor);
  /// Only for a map. The visitor writes a key, and is then given that key's element, if any.
  void (*find)(void* map, ContentVisitor& visitor) = nullptr;
};

/// A C++ type that a field can have.
struct NativeType {
  Shape::Kind kind = Shape::Kind::scalar;
  FieldType type = FieldType::compound;
  bool trivially_copyable = true;
  std::size_t size = 0;
  std::size_t alignment = 0;
  /// An array's length, or a struct's number of members.
  std::size_t length = 0;
  const NativeType* key = nullptr;
  const NativeType* element = nullptr;
  const NativeContainer* container = nullptr;
  const NativeMember* members = nullptr;
  /// Constructs a struct with its defaults, and gives the address of each member.
  void (*construct)(void* memory, const void** member_addresses) = nullptr;
  /// Null unless the type is an enum. The result has no members if no name is known.
  Enum (*enumeration)() = nullptr;
};

template <class E>
void read_content(std::vector<E>& list, ContentVisitor& visitor) {
  if constexpr (std::is_same_v<E, bool>) {
    for (bool element : list) visitor.elements(&element, 1);
  } else {
    visitor.elements(list.data(), list.size());
  }
}
template <class E>
void fill_content(std::vector<E>& list, std::size_t count, ContentVisitor& visitor) {
  list.resize(count);
  if constexpr (std::is_same_v<E, bool>) {
    for (auto bit : list) {
      bool element = false;
      visitor.elements(&element, 1);
      bit = element;
    }
  } else {
    visitor.elements(list.data(), count);
  }
}

template <class K, class E, class Less>
void read_content(std::map<K, E, Less>& map, ContentVisitor& visitor) {
  for (auto& [key, element] : map) {
    visitor.key(const_cast<K*>(&key));
    visitor.elements(&element, 1);
  }
}
template <class K, class E, class Less>
void fill_content(std::map<K, E, Less>& map, std::size_t count, ContentVisitor& visitor) {
  map.clear();
  for (std::size_t i = 0; i < count; ++i) {
    K key{};
    visitor.key(&key);
    visitor.elements(&map.try_emplace(map.end(), std::move(key))->second, 1);
  }
}

template <class E>
void read_content(std::optional<E>& optional, ContentVisitor& visitor) {
  if (optional) visitor.elements(&*optional, 1);
}
template <class E>
void fill_content(std::optional<E>& optional, std::size_t count, ContentVisitor& visitor) {
  count == 0 ? optional.reset() : visitor.elements(&optional.emplace(), 1);
}

template <class C>
void find_content([[maybe_unused]] void* container, [[maybe_unused]] ContentVisitor& visitor) {
  if constexpr (Container<C>::kind == Shape::Kind::map) {
    auto& map = *static_cast<C*>(container);
    typename C::key_type key{};
    visitor.key(&key);
    if (const auto found = map.find(key); found != map.end()) visitor.elements(&found->second, 1);
  }
}

template <class C>
inline constexpr NativeContainer native_container{
    [](void* memory) { new (memory) C; },
    [](void* memory, void* from) { new (memory) C(std::move(*static_cast<C*>(from))); },
    [](void* container) { static_cast<C*>(container)->~C(); },
    [](const void* container) -> std::size_t {
      if constexpr (Container<C>::kind == Shape::Kind::optional) {
        return static_cast<const C*>(container)->has_value() ? 1 : 0;
      } else {
        return static_cast<const C*>(container)->size();
      }
    },
    [](void* container, ContentVisitor& visitor) {
      read_content(*static_cast<C*>(container), visitor);
    },
    [](void* container, std::size_t count, ContentVisitor& visitor) {
      fill_content(*static_cast<C*>(container), count, visitor);
    },
    find_content<C>};

template <class T>
constexpr NativeType make_native_type();

template <class T>
inline constexpr NativeType native_type = make_native_type<T>();

template <class T, class = MembersOf<T>, class = std::make_index_sequence<MembersOf<T>::count>>
struct NativeStruct;

template <class T, class... M, auto... Pointer, std::size_t... I>
struct NativeStruct<T, Members<Member<M, Pointer>...>, std::index_sequence<I...>> {
  static constexpr NativeMember members[] = {
      {description_of<T>.member_names[I], &native_type<std::remove_cv_t<M>>}..., {}};

  static void construct(void* memory, [[maybe_unused]] const void** member_addresses) {
    [[maybe_unused]] T& value = *new (memory) T{};
    ((member_addresses[I] = &(value.*Pointer)), ...);
  }
};

template <class T>
constexpr NativeType make_native_type() {
  NativeType native{.trivially_copyable = std::is_trivially_copyable_v<T>,
                    .size = sizeof(T),
                    .alignment = alignof(T)};
  if constexpr (Leaf<T>) {
    native.type = field_type_of<ScalarOf<T>>();
    if constexpr (NamedEnum<T>) native.enumeration = &enumeration_of<T>;
  } else if constexpr (Described<T>) {
    native.kind = Shape::Kind::structure;
    native.length = MembersOf<T>::count;
    native.members = NativeStruct<T>::members;
    native.construct = &NativeStruct<T>::construct;
  } else if constexpr (IsContainer<T>) {
    native.kind = Container<T>::kind;
    native.element = &native_type<typename Container<T>::Element>;
    native.container = &native_container<T>;
    if constexpr (Container<T>::kind == Shape::Kind::map) {
      native.key = &native_type<typename T::key_type>;
    }
  } else {
    native.kind = Shape::Kind::array;
    native.length = array_size<T>;
    native.element = &native_type<ElementOf<T>>;
  }
  return native;
}

}  // namespace orrery::detail
