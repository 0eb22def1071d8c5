#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "orrery/scalar.hpp"

namespace orrery {

/// Holds one field's value for each of many rows. Bulk data enters and leaves a world in this form.
class Column {
 public:
  /// Makes a column of `rows` zeros.
  explicit Column(FieldType type, std::size_t rows = 0);
  /// Makes a column of one row.
  explicit Column(const Scalar& scalar);

  [[nodiscard]] FieldType type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return rows_; }
  void resize(std::size_t rows);

  [[nodiscard]] Scalar at(std::size_t row) const;
  /// Throws unless the scalar has exactly the column's type.
  void set(std::size_t row, Scalar scalar);

  /// Throws unless V is the alternative of Scalar that the column holds.
  template <class V>
  [[nodiscard]] std::span<V> as() {
    return {static_cast<V*>(data(detail::field_type_of<V>())), rows_};
  }
  template <class V>
  [[nodiscard]] std::span<const V> as() const {
    return {static_cast<const V*>(data(detail::field_type_of<V>())), rows_};
  }

  [[nodiscard]] void* data(FieldType expected);
  [[nodiscard]] const void* data(FieldType expected) const;

 private:
  void require_row(std::size_t row) const;

  FieldType type_;
  std::size_t rows_ = 0;
  std::variant<Bytes, std::vector<std::string>, std::vector<Bytes>, std::vector<Packed>> values_;
};

}  // namespace orrery
