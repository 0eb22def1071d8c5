#include "grpc/struct_codec.hpp"

#include <algorithm>

#include "grpc/scalar_codec.hpp"

namespace orrery::server {
namespace {

/// Flattens a nested Struct into the fields of a type.
class StructReader {
 public:
  StructReader(const Type& type, const Limits& limits) : type_(type), limits_(limits) {}

  std::map<std::size_t, Scalar> read(const google::protobuf::Struct& object) && {
    for (const auto& [key, value] : object.fields()) read_value(key, value);
    return std::move(fields_);
  }

 private:
  void read_value(const std::string& path, const google::protobuf::Value& value) {
    if (const auto index = type_.find_field_index(path)) return read_field(*index, value);

    const auto within = [&](const Field& field) { return is_field_within(field.name, path); };
    // If the path is no prefix of a field either, `field_index` throws, with a suggestion.
    if (std::ranges::none_of(type_.fields(), within))
      return read_field(type_.field_index(path), value);

    if (!value.has_struct_value() && !value.has_list_value()) {
      refuse("{}.{} has fields of its own, so it takes an object or a list", type_.name(), path);
    }
    for (const auto& [key, inner] : value.struct_value().fields()) {
      read_value(fmt::format("{}.{}", path, key), inner);
    }
    for (int i = 0; i < value.list_value().values_size(); ++i) {
      read_value(fmt::format("{}.{}", path, i), value.list_value().values(i));
    }
  }

  void read_field(std::size_t index, const google::protobuf::Value& value) {
    const FieldRef field{&type_, index};
    Scalar scalar = decode_scalar(value, field.field().type(), name_of(field), limits_);
    if (!fields_.emplace(index, std::move(scalar)).second) {
      refuse("{} is given twice", name_of(field).text());
    }
  }

  const Type& type_;
  const Limits& limits_;
  std::map<std::size_t, Scalar> fields_;
};

/// Turns each object whose keys are exactly 0, 1, 2 and so on into a list.
void restore_lists(google::protobuf::Value& value) {
  if (!value.has_struct_value()) return;
  auto& members = *value.mutable_struct_value()->mutable_fields();
  for (auto& [key, member] : members) restore_lists(member);
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!members.contains(std::to_string(i))) return;
  }
  google::protobuf::ListValue list;
  for (std::size_t i = 0; i < members.size(); ++i) {
    *list.add_values() = std::move(members[std::to_string(i)]);
  }
  *value.mutable_list_value() = std::move(list);
}

}  // namespace

std::map<std::size_t, Scalar> decode_struct(const google::protobuf::Struct& object,
                                            const Type& type, const Limits& limits) {
  return StructReader(type, limits).read(object);
}

void encode_struct(const Value& value, google::protobuf::Struct& out) {
  const std::span<const Field> fields = value.type().fields();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    google::protobuf::Struct* object = &out;
    std::string_view rest = fields[i].name;
    for (std::size_t dot = rest.find('.'); dot != std::string_view::npos; dot = rest.find('.')) {
      object = (*object->mutable_fields())[std::string(rest.substr(0, dot))].mutable_struct_value();
      rest.remove_prefix(dot + 1);
    }
    encode_scalar(value.get(i), (*object->mutable_fields())[std::string(rest)]);
  }
  for (auto& [key, member] : *out.mutable_fields()) restore_lists(member);
}

}  // namespace orrery::server
