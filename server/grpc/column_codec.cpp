#include "grpc/column_codec.hpp"

#include <algorithm>

#include "base/call.hpp"
#include "base/text.hpp"
#include "grpc/edit_codec.hpp"
#include "grpc/value_codec.hpp"
#include "state/value_size.hpp"

namespace orrery::server {
namespace {

/// At least what protobuf adds to a column, or to a table.
constexpr std::size_t framing_bytes = 32;

/// The list of a Column that holds values of type V: its name, and how to read and to write it.
template <class V>
constexpr auto list_for() {
  using C = v1::Column;
  if constexpr (std::is_same_v<V, bool>) {
    return std::tuple("bools", [](const C& c) { return &c.bools(); }, &C::mutable_bools);
  } else if constexpr (std::is_same_v<V, float>) {
    return std::tuple("floats", [](const C& c) { return &c.floats(); }, &C::mutable_floats);
  } else if constexpr (std::is_same_v<V, double>) {
    return std::tuple("doubles", [](const C& c) { return &c.doubles(); }, &C::mutable_doubles);
  } else if constexpr (std::is_signed_v<V>) {
    return std::tuple("ints", [](const C& c) { return &c.ints(); }, &C::mutable_ints);
  } else if constexpr (std::is_unsigned_v<V>) {
    return std::tuple("uints", [](const C& c) { return &c.uints(); }, &C::mutable_uints);
  } else if constexpr (std::is_same_v<V, Entity>) {
    return std::tuple("entities", [](const C& c) { return &c.entities(); }, &C::mutable_entities);
  } else if constexpr (std::is_same_v<V, std::string>) {
    return std::tuple(
        "strings", [](const C& c) { return &c.strings(); },
        [](C& c) { return c.mutable_strings(); });
  } else if constexpr (std::is_same_v<V, Packed>) {
    return std::tuple(
        "values", [](const C& c) { return &c.values(); }, [](C& c) { return c.mutable_values(); });
  } else {
    return std::tuple(
        "blobs", [](const C& c) { return &c.blobs(); }, [](C& c) { return c.mutable_blobs(); });
  }
}

template <class V, class Wire>
V decode_cell(const Wire& cell, std::string_view name, const Limits& limits) {
  if constexpr (is_text<V>) {
    return checked_text<V>(cell, name, limits);
  } else if constexpr (std::is_floating_point_v<V>) {
    return checked_float<V>(cell, name);
  } else if constexpr (std::is_integral_v<V> && !std::is_same_v<V, bool>) {
    return checked_integer<V>(cell, name);
  } else {
    return V(cell);
  }
}

bool fills_enum_names(const v1::Column& column, const Shape& shape) {
  return shape.enumeration() != nullptr && column.strings_size() == values_in(column);
}

Scalar decode_enum_name(const std::string& text, const Shape& shape, std::string_view name,
                        const DecodeContext& context) {
  google::protobuf::Value cell;
  cell.set_string_value(text);
  return decode_scalar(cell, shape, name, context);
}

/// Returns the list that holds values of type V. Throws if the column fills any other.
template <class V>
const auto& checked_list(const v1::Column& column, const FieldRef& field, std::string_view name) {
  const auto& list = *std::get<1>(list_for<V>())(column);
  if (list.size() == values_in(column)) return list;
  const Shape& shape = field.shape().without_optional();
  refuse("{} is of type {}, so its column fills `{}`{}{} alone", name, to_string(field.shape()),
         std::get<0>(list_for<V>()), shape.enumeration() != nullptr ? " or `strings`" : "",
         field.shape().type() != shape.type() ? " or `values`" : "");
}

/// Decodes any list but `values`.
Column decode_cells(const v1::Column& column, const FieldRef& field, std::string_view name,
                    const DecodeContext& context) {
  const Shape& shape = field.shape().without_optional();
  if (fills_enum_names(column, shape)) {
    Column result(shape.type(), column.strings_size());
    for (int row = 0; row < column.strings_size(); ++row) {
      result.set(row, decode_enum_name(column.strings(row), shape, name, context));
    }
    return result;
  }
  return with_value_type(shape.type(), [&]<class V>() {
    const auto& list = checked_list<V>(column, field, name);
    Column result(shape.type(), list.size());
    if constexpr (!std::is_same_v<V, Packed>) {
      std::ranges::transform(list, result.as<V>().begin(), [&](const auto& cell) {
        return decode_cell<V>(cell, name, context.limits);
      });
    }
    return result;
  });
}

template <class V>
void encode_cells(std::span<const V> cells, const Shape& shape, v1::Column& out) {
  auto& list = *std::invoke(std::get<2>(list_for<V>()), out);
  if constexpr (std::is_same_v<V, std::string>) {
    for (const V& cell : cells) list.Add(valid_utf8(cell));
  } else if constexpr (std::is_same_v<V, Bytes>) {
    for (const V& cell : cells) list.Add(as_string(cell));
  } else if constexpr (std::is_same_v<V, Entity>) {
    encode_entities(cells, list);
  } else if constexpr (std::is_same_v<V, Packed>) {
    for (const V& cell : cells) encode_value({shape, cell}, *list.Add());
  } else {
    list.Add(cells.begin(), cells.end());
  }
}

/// The size on the wire of a string, bytes or compound value, and 0 for any other type.
std::size_t encoded_cell_bytes(const Rows& rows, std::size_t index, std::size_t row) {
  const Column& column = rows.columns[index];
  if (column.type() == FieldType::compound) {
    return wire_bytes({rows.fields[index].shape(), column.as<Packed>()[row]});
  }
  if (column.type() == FieldType::bytes) return column.as<Bytes>()[row].size();
  if (column.type() != FieldType::string) return 0;
  const std::string& text = column.as<std::string>()[row];
  return is_utf8(text) ? text.size() : valid_utf8(text).size();
}

std::size_t column_heading_bytes(const FieldRef& field) {
  return field.type->name().size() + field.field().name.size() + field.path.text().size() +
         framing_bytes;
}

/// Returns, in order, the columns to leave out so that the row fits a message of its own.
ColumnIndices columns_that_do_not_fit(const Rows& rows, std::size_t row,
                                      std::size_t heading_bytes) {
  std::size_t bytes = stamp_bytes + heading_bytes + 2 * framing_bytes;
  for (const FieldRef& field : rows.fields) {
    bytes += column_heading_bytes(field);
  }
  ColumnIndices left_out;
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    const std::size_t text = encoded_cell_bytes(rows, i, row);
    if (text == 0 || bytes + text <= max_response_bytes) {
      bytes += text;
    } else {
      left_out.push_back(i);
    }
  }
  return left_out;
}

}  // namespace

std::vector<Entity> decode_entities(const WireIds& ids) { return {ids.begin(), ids.end()}; }

void encode_entities(std::span<const Entity> entities, WireIds& out) {
  const auto count = static_cast<int>(entities.size());
  out.Resize(out.size() + count, 0);
  std::ranges::transform(entities, out.end() - count, [](Entity entity) { return entity.id(); });
}

int values_in(const v1::Column& c) {
  return c.floats_size() + c.doubles_size() + c.ints_size() + c.uints_size() + c.bools_size() +
         c.entities_size() + c.strings_size() + c.blobs_size() + c.values_size();
}

bool fills_values(const v1::Column& column, const FieldRef& field) {
  return field.shape().type() == FieldType::compound && column.values_size() == values_in(column);
}

CellDecoder cell_decoder(const v1::Column& column, const FieldRef& field,
                         const DecodeContext& context) {
  const Shape& shape = field.shape().without_optional();
  if (fills_enum_names(column, shape)) {
    return [&column, &context, shape](int row) {
      return decode_enum_name(column.strings(row), shape, column.field(), context);
    };
  }
  return with_value_type(shape.type(), [&]<class V>() -> CellDecoder {
    const auto& list = checked_list<V>(column, field, column.field());
    if constexpr (std::is_same_v<V, Packed>) {
      return nullptr;
    } else {
      return [&column, &context, &list](int row) -> Scalar {
        return decode_cell<V>(list[row], column.field(), context.limits);
      };
    }
  });
}

std::size_t decode_column(const v1::Column& column, const FieldRef& field,
                          const DecodeContext& context, ValueEdit& edit) {
  const int count = values_in(column);
  const bool has_values = fills_values(column, field);
  const bool is_null =
      has_values && std::ranges::all_of(column.values(), &google::protobuf::Value::has_null_value);
  const EditReader reader(context, &field.field());
  const EditReader::Part part = reader.find(field, edit, is_null);
  if (has_values) {
    ValueEdit::PerRow rows(count);
    for (int row = 0; row < count; ++row) {
      reader.read(column.values(row), {rows[row], part.shape, part.name, part.removable});
    }
    EditReader::set(part, std::move(rows));
    return count;
  }
  Column cells = decode_cells(column, field, part.name, context);
  const Shape& shape = part.shape.without_optional();
  for (std::size_t row = 0; shape.has_enums() && row < cells.size(); ++row) {
    reader.check_enum(shape, cells.at(row), part.name);
  }
  EditReader::set(part, std::move(cells));
  return count;
}

ColumnIndices encode_columns(const Rows& rows, RowRange range, WireColumns& out,
                             std::size_t heading_bytes) {
  ColumnIndices left_out;
  if (range.size() == 1) left_out = columns_that_do_not_fit(rows, range.begin, heading_bytes);
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    if (std::ranges::binary_search(left_out, i)) continue;
    v1::Column& column = *out.Add();
    column.set_field(rows.fields[i].full_name());
    with_value_type(rows.columns[i].type(), [&]<class V>() {
      encode_cells(rows.columns[i].as<V>().subspan(range.begin, range.size()),
                   rows.fields[i].shape(), column);
    });
  }
  return left_out;
}

ColumnIndices encode_table(std::span<const Type* const> components, const Rows& rows,
                           RowRange range, v1::Table& out) {
  for (const Type* component : components) out.add_components(component->name());
  encode_entities(range.of(rows.entities), *out.mutable_entities());
  encode_entities(range.of(rows.targets), *out.mutable_targets());
  return encode_columns(rows, range, *out.mutable_columns(), names_bytes(components));
}

void encode_omitted(const Rows& rows, const ColumnIndices& columns,
                    google::protobuf::RepeatedPtrField<std::string>& out) {
  for (const std::size_t column : columns) out.Add(rows.fields[column].full_name());
}

std::size_t names_bytes(std::span<const Type* const> components) {
  std::size_t bytes = 0;
  for (const Type* component : components) bytes += component->name().size() + 3;
  return bytes;
}

RowRange MessageBudget::take(const Rows& rows, RowRange wanted, std::size_t heading_bytes,
                             bool with_columns) {
  std::size_t bytes = used_bytes_ + heading_bytes + framing_bytes;
  std::size_t row_bytes = (rows.entities.empty() ? 1 : 8) + (rows.targets.empty() ? 0 : 8);
  ColumnIndices texts;
  for (std::size_t i = 0; with_columns && i < rows.columns.size(); ++i) {
    bytes += column_heading_bytes(rows.fields[i]);
    // A varint takes at most 2 bytes more than its integer does.
    row_bytes += fixed_bytes(rows.columns[i].type()) + 2;
    if (rows.columns[i].type() >= FieldType::string) texts.push_back(i);
  }

  RowRange taken{wanted.begin, wanted.begin};
  if (texts.empty() && bytes < mebibyte) {
    taken.end += std::min(wanted.size(), (mebibyte - bytes) / row_bytes);
    if (taken.size() != 0) used_bytes_ = bytes += taken.size() * row_bytes;
  }
  for (; taken.end < wanted.end; ++taken.end) {
    bytes += row_bytes;
    for (const std::size_t text : texts) {
      const Column& column = rows.columns[text];
      bytes += column.type() == FieldType::string ? column.as<std::string>()[taken.end].size()
                                                  : encoded_cell_bytes(rows, text, taken.end);
    }
    if (bytes > mebibyte && !empty()) break;
    used_bytes_ = bytes;
  }
  return taken;
}

}  // namespace orrery::server
