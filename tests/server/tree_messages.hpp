// Converts trees to and from the forms that docs/api.md gives values, with none of the server's
// codecs. Reading throws at anything that the manual does not allow in a response.
#pragma once

#include <absl/strings/escaping.h>
#include <orrery/v1/world.pb.h>

#include <bit>

#include "model/nested/naive_trees.hpp"

namespace orrery::test {

using JsonValue = google::protobuf::Value;

inline bool is_wide_integer(const Shape& shape) {
  return shape.type() == FieldType::i64 || shape.type() == FieldType::u64 ||
         shape.type() == FieldType::entity;
}

/// How a value is spelled.
struct Spelling {
  /// Whether enums are given by name, as only a request may.
  bool names = false;
  /// Whether it is made of a type's fields, and so lacks the parts that have no leaves.
  bool flattened = false;
};

inline std::string key_text(const Shape& shape, const Tree& tree, Spelling spelling) {
  if (spelling.names && shape.has_enums()) {
    const auto number = static_cast<std::int64_t>(tree.bits);
    return std::ranges::find(shape.enumeration()->members, number, &Enum::Member::value)->name;
  }
  return shape.type() == FieldType::string ? tree.text : spell(shape, tree);
}

inline void write_leaf(const Shape& shape, const Tree& tree, Spelling spelling, JsonValue& out) {
  const auto write = [&]<class V>(const V& value) {
    if constexpr (std::is_same_v<V, bool>) {
      out.set_bool_value(value);
    } else if constexpr (std::is_same_v<V, Bytes>) {
      out.set_string_value(absl::Base64Escape(tree.text));
    } else if constexpr (std::is_arithmetic_v<V>) {
      out.set_number_value(static_cast<double>(value));
    }
  };
  if (is_wide_integer(shape) || shape.type() == FieldType::string ||
      (spelling.names && shape.has_enums())) {
    return out.set_string_value(key_text(shape, tree, spelling));
  }
  std::visit(write, to_scalar(shape, tree));
}

inline JsonValue to_json(const Shape& shape, const Tree& tree, Spelling spelling = {}) {
  using enum Shape::Kind;
  JsonValue out;
  if (shape.kind() == scalar) write_leaf(shape, tree, spelling, out);
  if (shape.kind() == optional) out.set_null_value(google::protobuf::NULL_VALUE);
  if (shape.kind() == array || shape.kind() == list) out.mutable_list_value();
  if (shape.kind() == map || shape.kind() == structure) out.mutable_struct_value();
  spelling.flattened = spelling.flattened && (shape.kind() == array || shape.kind() == structure);
  for (std::size_t i = 0; i < tree.parts.size(); ++i) {
    if (spelling.flattened && !has_leaves(shape_of_part(shape, i))) continue;
    JsonValue part = to_json(shape_of_part(shape, i), tree.parts[i], spelling);
    if (shape.kind() == optional) return part;
    if (out.has_list_value()) {
      *out.mutable_list_value()->add_values() = std::move(part);
      continue;
    }
    const std::string key =
        shape.key() ? key_text(shape.key(), tree.keys[i], spelling) : shape.members()[i].name;
    (*out.mutable_struct_value()->mutable_fields())[key] = std::move(part);
  }
  return out;
}

inline Tree read_key(const Shape& shape, const std::string& text) {
  if (shape.type() == FieldType::string) return {.text = text};
  Tree key{shape.type() == FieldType::boolean ? text == "true" : std::stoull(text)};
  expect(spell(shape, key) == text, text + " is not a plain " + to_string(shape));
  return key;
}

inline Tree read_leaf(const Shape& shape, const JsonValue& json) {
  if (is_wide_integer(shape) || shape.type() == FieldType::string) {
    expect(json.has_string_value(), json.ShortDebugString() + " is no string");
    return read_key(shape, json.string_value());
  }
  Tree tree;
  if (shape.type() == FieldType::bytes) {
    expect(json.has_string_value() && absl::Base64Unescape(json.string_value(), &tree.text),
           "bytes are not in base64");
    return tree;
  }
  expect(shape.type() == FieldType::boolean ? json.has_bool_value() : json.has_number_value(),
         "a " + to_string(shape) + " is of another kind");
  const double number =
      json.has_bool_value() ? static_cast<double>(json.bool_value()) : json.number_value();
  if (shape.type() == FieldType::f64) return {std::bit_cast<std::uint64_t>(number)};
  if (shape.type() == FieldType::f32) return to_tree(shape, static_cast<float>(number));
  return {static_cast<std::uint64_t>(static_cast<std::int64_t>(number))};
}

inline Tree from_json(const Shape& shape, const JsonValue& json) {
  if (shape.kind() == Shape::Kind::scalar) return read_leaf(shape, json);
  if (shape.kind() == Shape::Kind::optional) {
    return json.has_null_value() ? Tree{} : Tree{.parts = {from_json(shape.element(), json)}};
  }
  expect(shape.element() && !shape.key() ? json.has_list_value() : json.has_struct_value(),
         "a " + to_string(shape) + " is of another kind");
  Tree tree;
  for (const JsonValue& element : json.list_value().values()) {
    tree.parts.push_back(from_json(shape.element(), element));
  }
  const auto& fields = json.struct_value().fields();
  for (const Field& member : shape.members()) {
    const bool absent = !has_leaves(member.shape) && !fields.contains(member.name);
    tree.parts.push_back(absent ? default_tree(member.shape)
                                : from_json(member.shape, fields.at(member.name)));
  }
  if (!shape.key()) return tree;
  for (const auto& [key, element] : fields) {
    put_entry(shape, tree, read_key(shape.key(), key), from_json(shape.element(), element));
  }
  return tree;
}

inline Tree from_struct(const Shape& shape, const google::protobuf::Struct& object) {
  JsonValue json;
  *json.mutable_struct_value() = object;
  return from_json(shape, json);
}

inline void add_cell(const Shape& shape, const Tree& tree, Spelling spelling, v1::Column& out) {
  const auto add = [&]<class V>(const V& value) {
    if constexpr (std::is_same_v<V, Packed>) *out.add_values() = to_json(shape, tree, spelling);
    if constexpr (std::is_same_v<V, Bytes>) out.add_blobs(tree.text);
    if constexpr (std::is_same_v<V, std::string>) out.add_strings(value);
    if constexpr (std::is_same_v<V, Entity>) out.add_entities(value.id());
    if constexpr (std::is_same_v<V, float>) out.add_floats(value);
    if constexpr (std::is_same_v<V, double>) out.add_doubles(value);
    if constexpr (std::is_same_v<V, bool>) {
      out.add_bools(value);
    } else if constexpr (std::is_integral_v<V>) {
      is_signed(shape) ? out.add_ints(static_cast<std::int64_t>(tree.bits))
                       : out.add_uints(tree.bits);
    }
  };
  if (spelling.names && shape.enumeration() != nullptr) {
    return out.add_strings(key_text(shape, tree, spelling));
  }
  std::visit(add, to_scalar(shape, tree));
}

inline Tree read_cell(const Shape& shape, const v1::Column& column, int row) {
  using enum FieldType;
  const FieldType type = shape.type();
  if (type == compound) return from_json(shape, column.values().at(row));
  if (type == bytes) return {.text = column.blobs().at(row)};
  if (type == string) return {.text = column.strings().at(row)};
  if (type == entity) return {column.entities().at(row)};
  if (type == f32) return to_tree(shape, column.floats().at(row));
  if (type == f64) return to_tree(shape, column.doubles().at(row));
  if (type == boolean) return to_tree(shape, column.bools().at(row));
  return {is_signed(shape) ? static_cast<std::uint64_t>(column.ints().at(row))
                           : column.uints().at(row)};
}

/// Lists the paths of a type's columns.
inline void list_columns(const TreePath& path, std::vector<TreePath>& out) {
  const Shape& shape = path.target();
  const bool spelled_out = shape.kind() == Shape::Kind::array && shape.length() <= 1024;
  if (!spelled_out && shape.kind() != Shape::Kind::structure) return out.push_back(path);
  for (std::size_t i = 0; i < shape.length() + shape.members().size(); ++i) {
    TreePath part = path;
    part.extend({i});
    list_columns(part, out);
  }
}

inline std::vector<TreePath> columns_of(const TreeType& type) {
  std::vector<TreePath> paths;
  list_columns(TreePath(type.shape), paths);
  return paths;
}

/// Makes a whole value from a row of all its columns.
inline Tree read_row(const TreeType& type,
                     const google::protobuf::RepeatedPtrField<v1::Column>& columns, int row) {
  Tree tree = default_tree(type.shape);
  const std::vector<TreePath> paths = columns_of(type);
  expect(std::ssize(paths) == columns.size(), type.name + " has other columns");
  auto column = columns.begin();
  for (const TreePath& path : paths) {
    expect(column->field() == type.name + '.' + path.text(), column->field() + " is out of place");
    expect(path.write(tree, read_cell(path.shape(), *column++, row)), "a cell does not fit");
  }
  return tree;
}

inline void describe_shape(const Shape& shape, v1::Field& out);

inline void describe_field(const std::string& name, const Shape& shape, const Tree& initial,
                           v1::Field& out) {
  out.set_name(name);
  *out.mutable_default_value() = to_json(shape, initial);
  describe_shape(shape, out);
}

inline void describe_shape(const Shape& shape, v1::Field& out) {
  const v1::FieldType types[] = {static_cast<v1::FieldType>(shape.type()),
                                 v1::FIELD_TYPE_ARRAY,
                                 v1::FIELD_TYPE_LIST,
                                 v1::FIELD_TYPE_MAP,
                                 v1::FIELD_TYPE_OPTIONAL,
                                 v1::FIELD_TYPE_STRUCT};
  out.set_type(types[static_cast<std::size_t>(shape.kind())]);
  out.set_length(static_cast<std::uint32_t>(shape.length()));
  if (shape.key()) describe_shape(shape.key(), *out.mutable_key());
  if (shape.element()) describe_shape(shape.element(), *out.mutable_element());
  for (const Field& member : shape.members()) {
    describe_field(member.name, member.shape, to_tree(member.shape, member.default_value),
                   *out.add_members());
  }
  if (shape.enumeration() == nullptr) return;
  out.mutable_enumeration()->set_name(shape.enumeration()->name);
  out.mutable_enumeration()->set_kind(v1::Enumeration::KIND_CLOSED);
  for (const auto& [name, value] : shape.enumeration()->members) {
    v1::Enumeration::Member& member = *out.mutable_enumeration()->add_members();
    member.set_name(name);
    member.set_value(value);
  }
}

/// Adds a struct's members as a schema's fields. If `dotted`, it spells out nested structs, as
/// Describe does.
inline void describe_members(const std::string& prefix, const Shape& shape, const Tree& initial,
                             bool dotted, v1::Schema& out) {
  for (std::size_t i = 0; i < shape.members().size(); ++i) {
    const Field& member = shape.members()[i];
    if (dotted && member.shape.kind() == Shape::Kind::structure) {
      describe_members(prefix + member.name + '.', member.shape, initial.parts[i], true, out);
    } else {
      describe_field(prefix + member.name, member.shape, initial.parts[i], *out.add_fields());
    }
  }
}

inline v1::Schema describe_type(const TreeType& type, bool dotted) {
  v1::Schema schema;
  schema.set_name(type.name);
  schema.set_kind(static_cast<v1::Kind>(type.kind));
  schema.set_cascade(type.cascade);
  describe_members("", type.shape, default_tree(type.shape), dotted, schema);
  return schema;
}

}  // namespace orrery::test
