#include "orrery/column.hpp"

#include <utility>

#include "schema/cell.hpp"
#include "schema/errors.hpp"

namespace orrery {

Column::Column(FieldType type, std::size_t rows) : type_(type) {
  if (type == FieldType::string) values_.emplace<std::vector<std::string>>();
  if (type == FieldType::bytes) values_.emplace<std::vector<Bytes>>();
  if (type == FieldType::compound) values_.emplace<std::vector<Packed>>();
  resize(rows);
}

Column::Column(const Scalar& scalar) : Column(type_of(scalar), 1) {
  detail::assign_cell(type_, detail::bytes_of(type_), data(type_), detail::cell_of(scalar));
}

void Column::resize(std::size_t rows) {
  const std::size_t elements = detail::owns_memory(type_) ? rows : rows * detail::bytes_of(type_);
  std::visit([&](auto& values) { values.resize(elements); }, values_);
  rows_ = rows;
}

void Column::require_row(std::size_t row) const {
  if (row >= rows_) {
    throw detail::invalid_argument("a column of " + std::to_string(rows_) + " rows has no row " +
                                   std::to_string(row));
  }
}

void Column::set(std::size_t row, Scalar scalar) {
  require_row(row);
  std::visit([&]<class V>(V& value) { as<V>()[row] = std::move(value); }, scalar);
}

Scalar Column::at(std::size_t row) const {
  require_row(row);
  const auto* const first = static_cast<const std::byte*>(data(type_));
  return detail::read_cell(type_, first + row * detail::bytes_of(type_));
}

void* Column::data(FieldType expected) {
  return const_cast<void*>(std::as_const(*this).data(expected));
}

const void* Column::data(FieldType expected) const {
  if (expected != type_) {
    throw detail::invalid_argument("this column holds " + std::string(to_string(type_)) + ", not " +
                                   std::string(to_string(expected)));
  }
  return std::visit([](const auto& values) -> const void* { return values.data(); }, values_);
}

}  // namespace orrery
