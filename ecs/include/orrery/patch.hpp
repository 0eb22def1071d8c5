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
  };

  explicit Patch(const Type& type) : type_(&type) {}
  /// Gives every entity the whole value.
  explicit Patch(const Value& value);

  /// Gives every entity the same value of a field. Both overloads replace any earlier values of the
  /// field, and throw unless the new ones have exactly the field's type.
  Patch& set(std::size_t field, const Scalar& value);
  /// Gives each entity its own value of a field.
  Patch& set(std::size_t field, Column values);

  [[nodiscard]] const Type& type() const { return *type_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  Patch& put(Entry entry);

  const Type* type_;
  std::vector<Entry> entries_;
};

}  // namespace orrery
