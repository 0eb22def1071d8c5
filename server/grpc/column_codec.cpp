#include "grpc/column_codec.hpp"

#include <algorithm>

#include "base/call.hpp"
#include "base/text.hpp"
#include "grpc/value_codec.hpp"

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
  } else {
    return std::tuple(
        "blobs", [](const C& c) { return &c.blobs(); }, [](C& c) { return c.mutable_blobs(); });
  }
}

int values_in(const v1::Column& c) {
  return c.floats_size() + c.doubles_size() + c.ints_size() + c.uints_size() + c.bools_size() +
         c.entities_size() + c.strings_size() + c.blobs_size();
}

template <class V, class Wire>
V decode_cell(const Wire& cell, const FieldName& name, const Limits& limits) {
  if constexpr (std::is_same_v<V, Packed>) {
    refuse("{} is compound", name.text());
  } else if constexpr (is_text<V>) {
    return checked_text<V>(cell, name, limits);
  } else if constexpr (std::is_floating_point_v<V>) {
    return checked_float<V>(cell, name);
  } else if constexpr (std::is_integral_v<V> && !std::is_same_v<V, bool>) {
    return checked_integer<V>(cell, name);
  } else {
    return V(cell);
  }
}

template <class V>
void encode_cells(std::span<const V> cells, v1::Column& out) {
  auto& list = *std::invoke(std::get<2>(list_for<V>()), out);
  if constexpr (std::is_same_v<V, std::string>) {
    for (const V& cell : cells) list.Add(valid_utf8(cell));
  } else if constexpr (std::is_same_v<V, Bytes>) {
    for (const V& cell : cells) list.Add(as_string(cell));
  } else if constexpr (std::is_same_v<V, Entity>) {
    encode_entities(cells, list);
  } else if constexpr (!std::is_same_v<V, Packed>) {
    list.Add(cells.begin(), cells.end());
  }
}

/// The size on the wire of a string or bytes value, and 0 for any other type.
std::size_t encoded_text_bytes(const Column& column, std::size_t row) {
  if (column.type() == FieldType::bytes) return column.as<Bytes>()[row].size();
  if (column.type() != FieldType::string) return 0;
  const std::string& text = column.as<std::string>()[row];
  return is_utf8(text) ? text.size() : valid_utf8(text).size();
}

/// Returns, in order, the columns to leave out so that the row fits a message of its own.
ColumnIndices columns_that_do_not_fit(const Rows& rows, std::size_t row,
                                      std::size_t heading_bytes) {
  std::size_t bytes = stamp_bytes + heading_bytes + 2 * framing_bytes;
  for (const FieldRef& field : rows.fields) {
    bytes += field.type->name().size() + field.field().name.size() + framing_bytes;
  }
  ColumnIndices left_out;
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    const std::size_t text = encoded_text_bytes(rows.columns[i], row);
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

Column decode_column(const v1::Column& column, FieldRef field, const Limits& limits) {
  const FieldType type = field.field().type();
  const FieldName name = name_of(field);
  return with_value_type(type, [&]<class V>() {
    const auto& list = *std::get<1>(list_for<V>())(column);
    if (list.size() != values_in(column)) {
      refuse("{} is of type {}, so its column fills `{}` alone", name.text(), to_string(type),
             std::get<0>(list_for<V>()));
    }
    Column result(type, list.size());
    std::ranges::transform(list, result.as<V>().begin(),
                           [&](const auto& cell) { return decode_cell<V>(cell, name, limits); });
    return result;
  });
}

ColumnIndices encode_columns(const Rows& rows, RowRange range, WireColumns& out,
                             std::size_t heading_bytes) {
  ColumnIndices left_out;
  if (range.size() == 1) left_out = columns_that_do_not_fit(rows, range.begin, heading_bytes);
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    if (std::ranges::binary_search(left_out, i)) continue;
    v1::Column& column = *out.Add();
    column.set_field(name_of(rows.fields[i]).text());
    with_value_type(rows.columns[i].type(), [&]<class V>() {
      encode_cells(rows.columns[i].as<V>().subspan(range.begin, range.size()), column);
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
  for (const std::size_t column : columns) out.Add(name_of(rows.fields[column]).text());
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
  std::vector<const Column*> texts;
  for (std::size_t i = 0; with_columns && i < rows.columns.size(); ++i) {
    const auto [type, field] = name_of(rows.fields[i]);
    bytes += type.size() + field.size() + framing_bytes;
    // A varint takes at most 2 bytes more than its integer does.
    row_bytes += fixed_bytes(rows.columns[i].type()) + 2;
    if (rows.columns[i].type() >= FieldType::string) texts.push_back(&rows.columns[i]);
  }

  RowRange taken{wanted.begin, wanted.begin};
  if (texts.empty() && bytes < mebibyte) {
    taken.end += std::min(wanted.size(), (mebibyte - bytes) / row_bytes);
    if (taken.size() != 0) used_bytes_ = bytes += taken.size() * row_bytes;
  }
  for (; taken.end < wanted.end; ++taken.end) {
    bytes += row_bytes;
    for (const Column* text : texts) {
      bytes += text->type() == FieldType::string ? text->as<std::string>()[taken.end].size()
                                                 : text->as<Bytes>()[taken.end].size();
    }
    if (bytes > mebibyte && !empty()) break;
    used_bytes_ = bytes;
  }
  return taken;
}

}  // namespace orrery::server
