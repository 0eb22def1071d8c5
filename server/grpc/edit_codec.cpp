#include "grpc/edit_codec.hpp"

#include "grpc/value_codec.hpp"
#include "state/value_size.hpp"

namespace orrery::server {
namespace {

/// Whether the edit is of the whole value, so that no other may name a part of it.
bool is_whole(const ValueEdit& edit) {
  return !edit.is<std::monostate>() && !edit.is<ValueEdit::Merge>();
}

void merge_into(const EditReader::Part& part) {
  if (is_whole(part.edit)) refuse("{} is given twice", part.name);
  part.edit.action = ValueEdit::Merge{};
}

std::uint32_t member_index(const Shape& shape, std::string_view name) {
  return static_cast<std::uint32_t>(std::ranges::find(shape.members(), name, &Field::name) -
                                    shape.members().begin());
}

/// Null removes what a path leads to, unless that is an optional, which it makes and empties.
bool null_removes(const Shape& whole, const Path& path) {
  const Shape* at = &whole;
  for (const Path::Step& step : path.steps()) {
    const Shape& parent = at->without_optional();
    at = parent.element() ? &parent.element() : &parent.members()[step.index].shape;
  }
  return at->kind() != Shape::Kind::optional;
}

/// Sorts a nested Struct into the fields of a type.
class StructReader {
 public:
  StructReader(const Type& type, const DecodeContext& context, std::string_view complete)
      : type_(type), context_(context), complete_(complete) {}

  std::map<std::size_t, ValueEdit> read(const google::protobuf::Struct& object) && {
    for (const auto* entry : sorted_entries(object.fields())) {
      read_value(entry->first, entry->second);
    }
    return std::move(fields_);
  }

 private:
  void read_value(const std::string& path, const google::protobuf::Value& value) {
    if (const auto index = type_.find_field_index(path)) return read_field({&type_, *index}, value);

    const auto within = [&](const Field& field) { return is_field_within(field.name, path); };
    // If the path leads into no field either, `Type::field` throws, with a suggestion.
    if (std::ranges::none_of(type_.fields(), within)) return read_field(type_.field(path), value);

    if (!value.has_struct_value() && !value.has_list_value()) {
      refuse("{}.{} has fields of its own, so it takes an object or a list", type_.name(), path);
    }
    for (const auto* entry : sorted_entries(value.struct_value().fields())) {
      read_value(fmt::format("{}.{}", path, entry->first), entry->second);
    }
    for (int i = 0; i < value.list_value().values_size(); ++i) {
      read_value(fmt::format("{}.{}", path, i), value.list_value().values(i));
    }
  }

  void read_field(const FieldRef& field, const google::protobuf::Value& value) {
    const EditReader reader(context_, &field.field(), complete_);
    reader.read(value, reader.find(field, fields_[field.index], value.has_null_value()));
  }

  const Type& type_;
  const DecodeContext& context_;
  std::string_view complete_;
  std::map<std::size_t, ValueEdit> fields_;
};

}  // namespace

EditReader::Part EditReader::find(const FieldRef& field, ValueEdit& edit, bool is_null) const {
  Part whole{edit, field.field().shape, FieldRef{field.type, field.index}.full_name()};
  if (field.path.empty()) return whole;
  return follow(whole, field.path.text(), is_null && null_removes(whole.shape, field.path));
}

/// The path must be known to fit the shape.
EditReader::Part EditReader::follow(const Part& from, std::string_view path, bool removes) const {
  const Shape& shape = from.shape.without_optional();
  std::string_view rest = path;
  const std::string text = take_path_step(rest);
  Scalar step = shape.key()       ? read_key(shape, text, from.name, removes)
                : shape.element() ? Scalar(static_cast<std::uint32_t>(std::stoul(text)))
                                  : Scalar(member_index(shape, text));
  Part part = child(from, std::move(step), path.substr(0, path.size() - rest.size()));
  if (rest.empty()) return part;
  return follow(part, rest.substr(1), removes);
}

EditReader::Part EditReader::child(const Part& parent, Scalar step, std::string_view text) const {
  constexpr std::size_t edit_bytes = 128;
  const Shape& shape = parent.shape.without_optional();
  std::string name = part_name(parent.name, text);
  if (is_whole(parent.edit)) refuse("{} is given twice, once as part of {}", name, parent.name);
  context_.values.take(edit_bytes, name);
  const Shape& own =
      shape.element() ? shape.element() : shape.members()[std::get<std::uint32_t>(step)].shape;
  return {parent.edit.parts[std::move(step)], own, std::move(name),
          shape.key() || shape.kind() == Shape::Kind::list};
}

Scalar EditReader::read_key(const Shape& map, std::string_view text, const std::string& owner,
                            bool removes) const {
  const std::string name = "a key of " + owner;
  if (map.key().type() == FieldType::string) {
    return checked_text<std::string>(text, name, context_.limits);
  }
  Scalar key = PackedView(map.key(), parse_key(map.key(), text, owner)).value();
  // Game code may have stored a key that has no name, and a client can remove it.
  if (!removes) check_enum(map.key(), key, name);
  return key;
}

void EditReader::set(const Part& part, decltype(ValueEdit::action) action) {
  if (!part.edit.is<std::monostate>() || !part.edit.parts.empty()) {
    refuse("{} is given twice", part.name);
  }
  part.edit.action = std::move(action);
}

void EditReader::read(const google::protobuf::Value& value, const Part& part) const {
  const Shape& shape = part.shape.without_optional();
  if (value.has_null_value()) {
    if (part.shape.kind() == Shape::Kind::optional) return set(part, ValueEdit::Null{});
    if (part.removable) return set(part, ValueEdit::Remove{});
  }
  if (shape.kind() == Shape::Kind::scalar) return set(part, read_new(value, shape, part.name));
  if (value.has_struct_value()) return read_object(value.struct_value(), part);
  const bool takes_list = shape.element() && !shape.key();
  if (!takes_list || !value.has_list_value()) {
    refuse_value(value, part.name, takes_list ? "a list" : "an object");
  }
  read_list(value.list_value(), part);
}

void EditReader::read_object(const google::protobuf::Struct& object, const Part& part) const {
  const Shape& shape = part.shape.without_optional();
  if (shape.key()) return set(part, Scalar(whole_map(object, shape, part.name)));
  merge_into(part);
  for (const auto* entry : sorted_entries(object.fields())) {
    const auto& [key, value] = *entry;
    if (const std::uint32_t member = member_index(shape, key); member < shape.members().size()) {
      read(value, child(part, member, key));
    } else {
      const Path checked(shape, key, part.name);
      const bool removes = value.has_null_value() && null_removes(shape, checked);
      read(value, follow(part, checked.text(), removes));
    }
  }
}

void EditReader::read_list(const google::protobuf::ListValue& list, const Part& part) const {
  const Shape& shape = part.shape.without_optional();
  const auto length = static_cast<std::size_t>(list.values_size());
  // A full array of scalars is packed at once, which spares an edit for each element.
  if (shape.kind() == Shape::Kind::list ||
      (length == shape.length() && shape.element().kind() == Shape::Kind::scalar)) {
    return set(part, Scalar(whole_list(list, shape, part.name)));
  }
  if (length > shape.length()) {
    refuse("{} has {} elements, so it has no element {}", part.name, shape.length(),
           shape.length());
  }
  merge_into(part);
  std::uint32_t index = 0;
  for (const google::protobuf::Value& value : list.values()) {
    read(value, child(part, index, std::to_string(index)));
    ++index;
  }
}

Packed EditReader::whole_list(const google::protobuf::ListValue& list, const Shape& shape,
                              const std::string& name) const {
  const auto length = static_cast<std::size_t>(list.values_size());
  const bool is_list = shape.kind() == Shape::Kind::list;
  PackedWriter out;
  if (is_list) {
    context_.values.require_length(length, name);
    context_.values.require_size(shape.min_bytes() + length * shape.element().min_bytes(), name);
    if (shape.element().kind() == Shape::Kind::scalar) {
      context_.values.take(length * inline_bytes(shape.element()), name);
    }
    out.count(length);
  }
  for (int i = 0; i < list.values_size(); ++i) {
    out.value(read_new(list.values(i), shape.element(), part_name(name, std::to_string(i))));
    if (out.size() > shape.min_bytes()) context_.values.require_size(out.size(), name);
  }
  return out.finish();
}

Packed EditReader::whole_map(const google::protobuf::Struct& object, const Shape& shape,
                             const std::string& name) const {
  context_.values.require_length(object.fields().size(), name);
  std::map<Scalar, const google::protobuf::Map<std::string, google::protobuf::Value>::value_type*>
      entries;
  for (const auto* entry : sorted_entries(object.fields())) {
    if (!entries.emplace(read_key(shape, entry->first, name, false), entry).second) {
      refuse("{} is given twice", part_name(name, entry->first));
    }
  }
  PackedWriter out;
  out.count(entries.size());
  for (const auto& [key, entry] : entries) {
    out.value(key).value(read_new(entry->second, shape.element(), part_name(name, entry->first)));
    context_.values.require_size(out.size(), name);
  }
  return out.finish();
}

Scalar EditReader::read_new(const google::protobuf::Value& value, const Shape& shape,
                            const std::string& name) const {
  if (shape.kind() == Shape::Kind::scalar) {
    Scalar scalar = decode_scalar(value, shape, name, context_);
    check_enum(shape, scalar, name);
    return scalar;
  }
  ValueEdit edit;
  read(value, {edit, shape, name});
  return ValueEditor{context_.values, complete_}.make(edit, shape, name);
}

void EditReader::check_enum(const Shape& shape, const Scalar& value, std::string_view name) const {
  if (written_ != nullptr && !context_.format_1)
    context_.enums.check(*written_, shape, value, name);
}

std::map<std::size_t, ValueEdit> decode_struct(const google::protobuf::Struct& object,
                                               const Type& type, const DecodeContext& context,
                                               std::string_view complete) {
  return StructReader(type, context, complete).read(object);
}

}  // namespace orrery::server
