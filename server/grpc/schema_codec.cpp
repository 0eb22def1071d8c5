#include "grpc/schema_codec.hpp"

#include <orrery/host/quote.hpp>
#include "base/text.hpp"
#include "grpc/omit_largest.hpp"
#include "grpc/value_codec.hpp"

namespace orrery::server {
namespace {

Field decode_field(const v1::Field& field, std::string_view type_name,
                   const DecodeContext& context) {
  // Neither name has been validated yet, so both are shortened and escaped for messages.
  constexpr std::size_t shown_bytes = 128;
  const std::string shown_type = one_line(type_name.substr(0, shown_bytes));
  const std::string shown_field = one_line(field.name().substr(0, shown_bytes));
  const FieldName name{shown_type, shown_field};
  if (field.type() == v1::FIELD_TYPE_UNSPECIFIED) refuse("{} needs a field type", name.text());
  if (!v1::FieldType_IsValid(field.type())) {
    refuse("{} has the unknown field type {}", name.text(), static_cast<int>(field.type()));
  }
  const auto type = static_cast<FieldType>(field.type());
  if (field.default_omitted()) refuse("{} needs the default that Describe omitted", name.text());
  if (!field.has_default_value()) return {field.name(), zero_of(type)};
  return {field.name(), decode_scalar(field.default_value(), type, name, context)};
}

void encode_fields(std::span<const Field> fields,
                   google::protobuf::RepeatedPtrField<v1::Field>& out) {
  for (const Field& field : fields) {
    v1::Field& encoded = *out.Add();
    encoded.set_name(field.name);
    encoded.set_type(static_cast<v1::FieldType>(field.type()));
    encode_scalar(field.default_value, *encoded.mutable_default_value());
  }
}

void omit_largest_defaults(v1::DescribeResponse& response) {
  std::vector<v1::Field*> fields;
  for (v1::Schema& schema : *response.mutable_types()) {
    for (v1::Field& field : *schema.mutable_fields()) fields.push_back(&field);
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
  require_at_most(schema.fields_size(), context.limits.fields, "the number of fields of " + name,
                  "limits.fields");

  Schema result{.name = schema.name(), .kind = kind, .cascade = schema.cascade()};
  for (const v1::Field& field : schema.fields()) {
    result.fields.push_back(decode_field(field, schema.name(), context));
  }
  return result;
}

v1::DescribeResponse encode_catalog(const Catalog& catalog) {
  v1::DescribeResponse response;
  for (const Type* type : catalog.types()) {
    v1::Schema& schema = *response.add_types();
    schema.set_name(type->name());
    schema.set_kind(static_cast<v1::Kind>(type->kind()));
    schema.set_cascade(type->schema().cascade);
    schema.set_plugin(type->plugin());
    encode_fields(type->fields(), *schema.mutable_fields());
    if (type->kind() == Kind::input) {
      encode_fields(type->schema().reply_fields, *schema.mutable_reply_fields());
    }
  }
  for (const Bundle& bundle : catalog.bundles()) {
    v1::Bundle& encoded = *response.add_bundles();
    encoded.set_name(bundle.name);
    for (const Value& component : bundle.components) {
      encode_struct(component, (*encoded.mutable_components())[component.type().name()]);
    }
  }
  omit_largest_defaults(response);
  return response;
}

}  // namespace orrery::server
