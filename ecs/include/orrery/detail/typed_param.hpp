// The parameters that name one type and need nothing else. They all have one State, which the
// library makes from constant data, so that a game compiles no constructor for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "orrery/detail/param.hpp"

namespace orrery::detail {

struct EventReader;

/// How a parameter uses its type.
struct TypeUse {
  enum class As : std::uint8_t {
    row,           ///< A component that the current row must have.
    optional_row,  ///< A component that the current row may lack.
    anywhere,      ///< A resource, a relation, or other entities' components.
    emitter,
    reader,
  };

  const TypeKey* key = nullptr;
  As as = As::anywhere;
  bool writes = false;
};

/// A type that a parameter has declared in its signature.
struct BoundType : ParamBase {
  BoundType(Signature& signature, const TypeUse& use);

  /// Locates each column of a table component, and then its change ticks if it is written. Where
  /// the chunk lacks the component, all are null.
  static void locate_columns(const ParamBase& param, const IterContext& iter, void** columns);

  Storage* storage;
  const EntityLocator* locator;
  /// The change clock.
  const std::uint32_t* clock;
  const Type* type;
  bool writes;
  /// Each is null unless the type is a resource, or an event that is read.
  void* resource = nullptr;
  EventReader* reader = nullptr;
};

/// The base of a Param for the type T, which is const if it is only read.
template <class T, TypeUse::As As>
struct TypedParam : ParamBase {
  using State = BoundType;
  static constexpr TypeUse use{&key_of<std::remove_const_t<T>>, As, !std::is_const_v<T>};
};

template <class T, bool IsOptional>
using RowParam = TypedParam<T, IsOptional ? TypeUse::As::optional_row : TypeUse::As::row>;

}  // namespace orrery::detail
