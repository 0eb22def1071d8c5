#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "orrery/column.hpp"
#include "orrery/value.hpp"

namespace orrery {

/// New values for some fields of one type, for a batch of entities. A field that is left out keeps
/// its value, or gets its default where the component is new.
class Patch {
 public:
  /// The values for one field.
  struct Entry {
    std::size_t field;
    Column values;
    /// Whether `values` has a single value that applies to every entity.
    bool shared;
    /// The part of the field that is set.
    Path path{};
  };

  explicit Patch(const Type& type) : type_(&type) {}
  /// Gives every entity the whole value.
  explicit Patch(const Value& value);

  /// Gives every entity the same value of a field. Both overloads replace any earlier values of the
  /// field, and throw unless the new ones have exactly the field's type.
  Patch& set(std::size_t field, const Scalar& value);
  /// Gives each entity its own value of a field.
  Patch& set(std::size_t field, Column values);
  /// Set a field, or a part of one as Path::set does. Parts are set in the order of these calls.
  Patch& set(const FieldRef& field, const Scalar& value);
  Patch& set(const FieldRef& field, Column values);
  /// Sets all that another patch of the same type sets.
  Patch& merge(const Patch& later);

  [[nodiscard]] const Type& type() const { return *type_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] bool has_paths() const;

 private:
  [[nodiscard]] std::size_t index_of(const FieldRef& field) const;
  Patch& put(Entry entry);

  const Type* type_;
  std::vector<Entry> entries_;
};

}  // namespace orrery
