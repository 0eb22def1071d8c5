#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "orrery/column.hpp"
#include "orrery/value.hpp"

namespace orrery {

/// New values for some fields of one type, for a run of entities. Fields left out keep their value,
/// or get their default where the component is new.
class Patch {
 public:
  struct Entry {
    std::size_t field;
    Column values;
    /// Whether its one value is for every entity.
    bool shared;
  };

  explicit Patch(const Type& type) : type_(&type) {}
  /// Gives every entity the whole value.
  explicit Patch(const Value& value);

  /// The same value for every entity. Both forms replace what the field was given before, and
  /// throw unless the values have exactly its type.
  Patch& set(std::size_t field, const Scalar& value);
  /// A value for each entity.
  Patch& set(std::size_t field, Column values);

  [[nodiscard]] const Type& type() const { return *type_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  Patch& put(Entry entry);

  const Type* type_;
  std::vector<Entry> entries_;
};

}  // namespace orrery
