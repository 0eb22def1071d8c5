#include "grpc/schema_codec.hpp"

#include <orrery/error.hpp>
#include <orrery/host/quote.hpp>

#include "base/text.hpp"
#include "grpc/edit_codec.hpp"
#include "grpc/omit_largest.hpp"
#include "grpc/value_codec.hpp"
#include "state/value_size.hpp"

namespace orrery::server {
namespace {

using WireFields = google::protobuf::RepeatedPtrField<v1::Field>;

/// Describe leaves out a compound value that is larger than this on the wire.
constexpr std::size_t max_described_bytes = std::size_t{64} * 1024;

/// Decodes the fields of a DefineType. Errors call a field `name`, and `depth` counts from 1.
class FieldDecoder {
 public:
  explicit FieldDecoder(const DecodeContext& context) : context_(context) {}

  [[nodiscard]] std::vector<Field> fields(const WireFields& given, const std::string& owner,
                                          std::size_t depth) const {
    std::vector<Field> result;
    for (const v1::Field& one : given) {
      const auto dots = static_cast<std::size_t>(std::ranges::count(one.name(), '.'));
      result.push_back(field(one, part_name(owner, one.name()), depth + dots));
    }
    return result;
  }

 private:
  [[nodiscard]] Field field(const v1::Field& given, const std::string& name,
                            std::size_t depth) const {
    const Shape own = shape(given, name, depth);
    if (given.default_omitted()) refuse("{} needs the default that Describe omitted", name);
    if (given.has_default_value()) {
      // An enum's default need not have a name, so it is not checked.
      return {given.name(),
              EditReader(context_, nullptr).read_new(given.default_value(), own, name), own};
    }
    if (own.kind() == Shape::Kind::scalar) return Field::of(given.name(), own);
    const ValueEdit blank{own.kind() == Shape::Kind::optional ? Action(ValueEdit::Null{})
                                                              : Action(ValueEdit::Merge{})};
    return {given.name(), ValueEditor{context_.values}.make(blank, own, name), own};
  }

  /// Decodes the shape of a container's elements or keys.
  [[nodiscard]] Shape content(const v1::Field& given, const std::string& name,
                              std::size_t depth) const {
    if (!given.name().empty() || given.has_default_value() || given.default_omitted()) {
      refuse("{} cannot have a name or a default of its own", name);
    }
    return shape(given, name, depth);
  }

  [[nodiscard]] Shape shape(const v1::Field& given, const std::string& name,
                            std::size_t depth) const {
    require_at_most(depth, context_.limits.depth, "the depth of " + name, "limits.depth");
    require_parts_of_type(given, name);
    const auto part = [&](bool has, const v1::Field& inner, std::string_view what) {
      return has ? content(inner, part_name(name, what), depth + 1) : Shape();
    };
    const Shape key = part(given.has_key(), given.key(), "key");
    const Shape element = part(given.has_element(), given.element(), "element");
    require_at_most(given.members_size(), context_.limits.fields,
                    "the number of members of " + name, "limits.fields");
    require_at_most(given.enumeration().members_size(), context_.limits.fields,
                    "the number of names of " + name, "limits.fields");
    if (element) context_.values.require_size(given.length() * element.default_bytes(), name);
    std::vector<Field> members = fields(given.members(), name, depth + 1);
    try {
      Shape made = make_shape(given, key, element, std::move(members));
      if (made.kind() == Shape::Kind::structure)
        context_.values.require_size(made.default_bytes(), name);
      return made;
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("{}: {}", name, error.what()));
    }
  }

  static void require_parts_of_type(const v1::Field& given, const std::string& name) {
    const v1::FieldType type = given.type();
    if (type == v1::FIELD_TYPE_UNSPECIFIED) refuse("{} needs a field type", name);
    if (!v1::FieldType_IsValid(type)) {
      refuse("{} has the unknown field type {}", name, static_cast<int>(type));
    }
    const auto require = [&](bool has, bool takes, std::string_view what) {
      if (has == takes) return;
      refuse("{} is a {}, which {} `{}`", name, v1::FieldType_Name(type),
             takes ? "needs" : "takes no", what);
    };
    require(given.has_element(), type >= v1::FIELD_TYPE_ARRAY && type != v1::FIELD_TYPE_STRUCT,
            "element");
    require(given.length() != 0, type == v1::FIELD_TYPE_ARRAY, "length");
    require(given.has_key(), type == v1::FIELD_TYPE_MAP, "key");
    if (type != v1::FIELD_TYPE_STRUCT) require(given.members_size() != 0, false, "members");
    if (type >= v1::FIELD_TYPE_ARRAY) require(given.has_enumeration(), false, "enumeration");
    if (!v1::Enumeration::Kind_IsValid(given.enumeration().kind())) {
      refuse("{} has the unknown kind of enum {}", name,
             static_cast<int>(given.enumeration().kind()));
    }
  }

  static Shape make_shape(const v1::Field& given, const Shape& key, const Shape& element,
                          std::vector<Field> members) {
    if (given.type() == v1::FIELD_TYPE_ARRAY) return Shape::array(element, given.length());
    if (given.type() == v1::FIELD_TYPE_LIST) return Shape::list(element);
    if (given.type() == v1::FIELD_TYPE_MAP) return Shape::map(key, element);
    if (given.type() == v1::FIELD_TYPE_OPTIONAL) return Shape::optional(element);
    if (given.type() == v1::FIELD_TYPE_STRUCT) return Shape::structure(std::move(members));
    const auto scalar = static_cast<FieldType>(given.type());
    if (!given.has_enumeration()) return scalar;
    const v1::Enumeration& listed = given.enumeration();
    Enum names{listed.name(), std::max(static_cast<Enum::Kind>(listed.kind()), Enum::Kind::closed)};
    for (const auto& member : listed.members()) {
      names.members.push_back({member.name(), member.value()});
    }
    return Shape::of_enum(scalar, std::move(names));
  }

  using Action = decltype(ValueEdit::action);

  const DecodeContext& context_;
};

bool is_too_large_to_describe(const Scalar& value, const Shape& shape) {
  const auto* packed = std::get_if<Packed>(&value);
  return packed != nullptr && wire_bytes({shape, *packed}) > max_described_bytes;
}

void encode_fields(std::span<const Field> fields, WireFields& out);

void encode_shape(const Shape& shape, v1::Field& out) {
  // Both enums list the compound kinds in the same order.
  const int after_array = static_cast<int>(shape.kind()) - static_cast<int>(Shape::Kind::array);
  out.set_type(static_cast<v1::FieldType>(shape.kind() == Shape::Kind::scalar
                                              ? static_cast<int>(shape.type())
                                              : v1::FIELD_TYPE_ARRAY + after_array));
  out.set_length(static_cast<std::uint32_t>(shape.length()));
  if (shape.key()) encode_shape(shape.key(), *out.mutable_key());
  if (shape.element()) encode_shape(shape.element(), *out.mutable_element());
  encode_fields(shape.members(), *out.mutable_members());
  const Enum* const names = shape.enumeration();
  if (names == nullptr) return;
  v1::Enumeration& listed = *out.mutable_enumeration();
  listed.set_name(valid_utf8(names->name));
  listed.set_kind(static_cast<v1::Enumeration::Kind>(names->kind));
  for (const auto& [name, value] : names->members) {
    v1::Enumeration::Member& member = *listed.add_members();
    member.set_name(name);
    member.set_value(value);
  }
}

void encode_fields(std::span<const Field> fields, WireFields& out) {
  for (const Field& field : fields) {
    v1::Field& encoded = *out.Add();
    encoded.set_name(field.name);
    encode_shape(field.shape, encoded);
    if (is_too_large_to_describe(field.default_value, field.shape)) {
      // An unset default stands for the shape's own.
      encoded.set_default_omitted(field.default_value != field.shape.default_value());
    } else {
      encode_value(field.default_value, field.shape, *encoded.mutable_default_value());
    }
  }
}

void encode_bundled(const Value& component, google::protobuf::Struct& out) {
  std::vector<FieldRef> fields;
  std::vector<Scalar> values;
  for (std::size_t i = 0; i < component.type().fields().size(); ++i) {
    const FieldRef field{&component.type(), i};
    Scalar value = component.get(i);
    if (is_too_large_to_describe(value, field.shape())) continue;
    fields.push_back(field);
    values.push_back(std::move(value));
  }
  encode_struct(fields, values, out);
}

void find_defaults(v1::Field& field, std::vector<v1::Field*>& found) {
  if (field.has_default_value()) found.push_back(&field);
  if (field.has_element()) find_defaults(*field.mutable_element(), found);
  for (v1::Field& member : *field.mutable_members()) find_defaults(member, found);
}

void omit_largest_defaults(v1::DescribeResponse& response) {
  std::vector<v1::Field*> fields;
  for (v1::Schema& schema : *response.mutable_types()) {
    for (v1::Field& field : *schema.mutable_fields()) find_defaults(field, fields);
  }
  omit_largest(response, std::move(fields), [](v1::Field& field) {
    field.clear_default_value();
    field.set_default_omitted(true);
  });
}

}  // namespace

Schema decode_schema(const v1::Schema& schema, const DecodeContext& context) {
  const std::string name = host::quote(schema.name());
  if (!v1::Kind_IsValid(schema.kind())) {
    refuse("{} has the unknown kind {}", name, static_cast<int>(schema.kind()));
  }
  const Kind kind =
      schema.kind() == v1::KIND_UNSPECIFIED ? Kind::component : static_cast<Kind>(schema.kind());
  if (kind >= Kind::event) {
    refuse("{} is an {}, which only a plugin can define", name, to_string(kind));
  }
  if (schema.reply_fields_size() > 0) refuse("{} has reply_fields, which only an input has", name);
  if (schema.indexes_size() > 0) refuse("{} has indexes, which only a plugin can add", name);
  require_at_most(schema.fields_size(), context.limits.fields, "the number of fields of " + name,
                  "limits.fields");

  // The name has not been validated yet, so it is shortened and escaped for messages.
  constexpr std::size_t shown_bytes = 128;
  const std::string shown = one_line(schema.name().substr(0, shown_bytes));
  return {.name = schema.name(),
          .kind = kind,
          .fields = FieldDecoder(context).fields(schema.fields(), shown, 1),
          .cascade = schema.cascade()};
}

v1::DescribeResponse encode_catalog(const Catalog& catalog) {
  v1::DescribeResponse response;
  for (const Type* type : catalog.types()) {
    v1::Schema& schema = *response.add_types();
    schema.set_name(type->name());
    schema.set_kind(static_cast<v1::Kind>(type->kind()));
    schema.set_cascade(type->schema().cascade);
    schema.set_plugin(type->plugin());
    encode_fields(type->schema().fields, *schema.mutable_fields());
    if (type->kind() == Kind::input) {
      encode_fields(type->schema().reply_fields, *schema.mutable_reply_fields());
    }
    for (const auto& [field, unique] : catalog.indexes()) {
      if (field.type != type) continue;
      v1::Index& index = *schema.add_indexes();
      index.set_field(field.field().name);
      index.set_unique(unique);
    }
  }
  for (const Bundle& bundle : catalog.bundles()) {
    v1::Bundle& encoded = *response.add_bundles();
    encoded.set_name(bundle.name);
    for (const Value& component : bundle.components) {
      encode_bundled(component, (*encoded.mutable_components())[component.type().name()]);
    }
  }
  omit_largest_defaults(response);
  return response;
}

}  // namespace orrery::server
