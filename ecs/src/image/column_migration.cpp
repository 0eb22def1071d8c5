#include "image/column_migration.hpp"

#include <algorithm>

#include "schema/cell.hpp"

namespace orrery::detail {
namespace {

/// Shows the rows of a column as packed values.
class PackedCells {
 public:
  PackedCells(const Shape& shape, const Column& column)
      : shape_(&shape),
        type_(column.type()),
        bytes_(bytes_of(type_)),
        first_(static_cast<const std::byte*>(column.data(type_))) {}

  /// The view lasts until the next call.
  PackedView operator[](std::size_t row) {
    const std::span<const std::byte> content = content_of(type_, bytes_, first_ + row * bytes_);
    if (type_ != FieldType::string && type_ != FieldType::bytes) return {*shape_, content};
    text_.clear();
    append_count(text_, content.size());
    append(text_, content);
    return {*shape_, text_};
  }

 private:
  const Shape* shape_;
  FieldType type_;
  std::size_t bytes_;
  const std::byte* first_;
  Bytes text_;
};

void set_row(Column& column, std::size_t row, PackedView value) {
  if (owns_memory(column.type())) return column.set(row, value.value());
  auto* const first = static_cast<std::byte*>(column.data(column.type()));
  std::ranges::copy(value.bytes(), first + row * value.bytes().size());
}

/// Returns a column for each of the output's fields.
std::vector<Column> convert_rows(const FieldMatcher& fields, const FieldMatcher::Output& output,
                                 std::span<PackedCells> cells, std::size_t rows,
                                 GivenFields given) {
  const bool keeps_parts = given.before != nullptr && !output.source.parts.empty();
  const Bytes before = keeps_parts ? packed(given.before->get(output.targets[0])) : Bytes();
  const PackedView defaults(output.shape, keeps_parts ? before : output.defaults);
  std::vector<Column> columns;
  columns.reserve(output.targets.size());
  for (const std::size_t target : output.targets)
    columns.emplace_back(fields.targets()[target].type(), rows);
  std::vector<std::optional<PackedView>> values(cells.size());
  Bytes converted;
  for (std::size_t row = 0; row < rows; ++row) {
    for (const std::size_t input : output.inputs) {
      if (given.has(input)) values[input] = cells[input][row];
    }
    converted.clear();
    FieldMatcher::write(output.source, values, defaults, converted);
    std::span<const std::byte> rest = converted;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      set_row(columns[i], row, pop_packed(fields.targets()[output.targets[i]].shape, rest));
    }
  }
  return columns;
}

}  // namespace

Patch migrate_columns(FieldMatcher& fields, const Type& target, std::vector<Column> columns,
                      std::size_t rows, GivenFields given) {
  std::vector<PackedCells> cells;
  cells.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    cells.emplace_back(fields.stored()[i].shape, columns[i]);
  for (FieldMatcher::Leftover& leftover : fields.leftovers()) {
    if (!given.has(leftover.field)) continue;
    for (std::size_t row = 0; row < rows && !leftover.loss.has_occurred(); ++row) {
      leftover.check(cells[leftover.field][row]);
    }
  }
  Patch patch(target);
  const auto is_given = [&](std::size_t field) { return given.has(field); };
  for (const FieldMatcher::Output& output : fields.outputs()) {
    if (std::ranges::none_of(output.inputs, is_given)) continue;
    if (output.copies()) {
      patch.set(output.targets[0], std::move(columns[output.source.field]));
      continue;
    }
    std::vector<Column> converted = convert_rows(fields, output, cells, rows, given);
    for (std::size_t i = 0; i < converted.size(); ++i)
      patch.set(output.targets[i], std::move(converted[i]));
  }
  return patch;
}

}  // namespace orrery::detail
