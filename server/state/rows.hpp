#pragma once

#include <cstddef>
#include <orrery/column.hpp>
#include <orrery/value.hpp>
#include <vector>

namespace orrery::server {

/// A copy of part of the world, in columns, which another thread encodes later.
struct Rows {
  std::size_t count = 0;
  /// Empty for events.
  std::vector<Entity> entities;
  /// The target of each row. Empty except for relations.
  std::vector<Entity> targets;
  /// What each of `columns` holds.
  std::vector<FieldRef> fields;
  std::vector<Column> columns;

  /// Adds rows that have the same fields.
  void append(const Rows& more);
  [[nodiscard]] std::size_t memory_bytes() const;
};

/// Makes rows that have entities and no columns.
inline Rows rows_of(std::vector<Entity> entities) {
  return {.count = entities.size(), .entities = std::move(entities)};
}

/// Calls `visit.operator()<V>()`, where V is the C++ type of a field's values.
template <class Visit>
decltype(auto) with_value_type(FieldType type, const Visit& visit) {
  return std::visit([&]<class V>(const V&) { return visit.template operator()<V>(); },
                    zero_of(type));
}

template <class V>
constexpr bool is_text = std::is_same_v<V, std::string> || std::is_same_v<V, Bytes>;

/// The size of one value, excluding the contents of a string, bytes or a Packed.
std::size_t fixed_bytes(FieldType type);
/// The size of the contents of strings, bytes and packed values, and 0 for any other type.
std::size_t text_bytes(const Scalar& scalar);
std::size_t text_bytes(const Column& column);
/// These estimate the memory that a value takes in a world.
std::size_t memory_bytes(const Scalar& scalar, const Shape& shape);
std::size_t memory_bytes(const Value& value);

}  // namespace orrery::server
