#include "grpc/value_codec.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <charconv>
#include <orrery/host/quote.hpp>

#include "base/text.hpp"
#include "state/rows.hpp"

namespace orrery::server {
namespace {

using WireValue = google::protobuf::Value;

std::string describe_value(const WireValue& value) {
  switch (value.kind_case()) {
    case WireValue::kNullValue:
      return "null";
    case WireValue::kNumberValue:
      return fmt::format("the number {}", value.number_value());
    case WireValue::kStringValue:
      return "the string " + host::quote(value.string_value());
    case WireValue::kBoolValue:
      return value.bool_value() ? "true" : "false";
    case WireValue::kStructValue:
      return "an object";
    case WireValue::kListValue:
      return "a list";
    case WireValue::KIND_NOT_SET:
      break;
  }
  return "a Value of no kind";
}

[[noreturn]] void refuse_value(const WireValue& value, const FieldName& name,
                               std::string_view expected) {
  refuse("{} takes {}, not {}", name.text(), expected, describe_value(value));
}

template <class Wide>
std::optional<Wide> parse_decimal(const WireValue& value) {
  const std::string& text = value.string_value();
  Wide number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return number;
}

template <class V>
V decode_integer(const WireValue& value, const FieldName& name, bool format_1) {
  if (const auto whole = parse_decimal<std::int64_t>(value))
    return checked_integer<V>(*whole, name);
  if (const auto whole = parse_decimal<std::uint64_t>(value))
    return checked_integer<V>(*whole, name);

  const double number = value.number_value();
  if (!value.has_number_value() || number != std::floor(number)) {
    refuse_value(value, name, fmt::format("a whole number that fits {}", to_string(type_of(V{}))));
  }
  // 2^53 itself is inexact too, because 2^53 + 1 rounds to it before it arrives.
  if (format_1 ? std::abs(number) > 0x1p53 : std::abs(number) >= 0x1p53) {
    refuse("{} was given the number {}, which may be inexact; from 2^53 on, send a decimal string",
           name.text(), number);
  }
  return checked_integer<V>(static_cast<std::int64_t>(number), name);
}

Bytes decode_base64(const WireValue& value, const FieldName& name, const Limits& limits) {
  std::string bytes;
  if (!value.has_string_value() || (!absl::Base64Unescape(value.string_value(), &bytes) &&
                                    !absl::WebSafeBase64Unescape(value.string_value(), &bytes))) {
    refuse_value(value, name, "bytes in base64");
  }
  return checked_text<Bytes>(bytes, name, limits);
}

/// Flattens a nested Struct into the fields of a type.
class StructReader {
 public:
  StructReader(const Type& type, const DecodeContext& context) : type_(type), context_(context) {}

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
    Scalar scalar = decode_scalar(value, field.field().type(), name_of(field), context_);
    if (!fields_.emplace(index, std::move(scalar)).second) {
      refuse("{} is given twice", name_of(field).text());
    }
  }

  const Type& type_;
  const DecodeContext& context_;
  std::map<std::size_t, Scalar> fields_;
};

/// Encodes a field within an object for each step of its dotted name.
void encode_member(const Value& value, std::size_t field, google::protobuf::Struct& out) {
  google::protobuf::Struct* object = &out;
  std::string_view rest = value.type().fields()[field].name;
  for (std::size_t dot = rest.find('.'); dot != std::string_view::npos; dot = rest.find('.')) {
    object = (*object->mutable_fields())[std::string(rest.substr(0, dot))].mutable_struct_value();
    rest.remove_prefix(dot + 1);
  }
  encode_scalar(value.get(field), (*object->mutable_fields())[std::string(rest)]);
}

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

Scalar decode_scalar(const WireValue& value, FieldType type, const FieldName& name,
                     const DecodeContext& context) {
  return with_value_type(type, [&]<class V>() -> Scalar {
    if constexpr (std::is_same_v<V, bool>) {
      if (!value.has_bool_value()) refuse_value(value, name, "true or false");
      return value.bool_value();
    } else if constexpr (std::is_integral_v<V>) {
      return decode_integer<V>(value, name, context.format_1);
    } else if constexpr (std::is_floating_point_v<V>) {
      if (!value.has_number_value()) refuse_value(value, name, "a finite number");
      return checked_float<V>(value.number_value(), name);
    } else if constexpr (std::is_same_v<V, Entity>) {
      const auto id = parse_decimal<std::uint64_t>(value);
      if (!id) refuse_value(value, name, "an entity id as a decimal string");
      return Entity(*id);
    } else if constexpr (std::is_same_v<V, std::string>) {
      if (!value.has_string_value()) refuse_value(value, name, "a string");
      return checked_text<std::string>(value.string_value(), name, context.limits);
    } else if constexpr (std::is_same_v<V, Packed>) {
      refuse("{} is compound", name.text());
    } else {
      return decode_base64(value, name, context.limits);
    }
  });
}

void encode_scalar(const Scalar& scalar, WireValue& out) {
  const auto encode = [&]<class V>(const V& value) {
    if constexpr (std::is_same_v<V, bool>) {
      out.set_bool_value(value);
    } else if constexpr (std::is_integral_v<V> && sizeof(V) == 8) {
      out.set_string_value(std::to_string(value));
    } else if constexpr (std::is_integral_v<V>) {
      out.set_number_value(value);
    } else if constexpr (std::is_floating_point_v<V>) {
      if (std::isfinite(value)) return out.set_number_value(value);
      out.set_string_value(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    } else if constexpr (std::is_same_v<V, Entity>) {
      out.set_string_value(std::to_string(value.id()));
    } else if constexpr (std::is_same_v<V, std::string>) {
      out.set_string_value(valid_utf8(value));
    } else if constexpr (std::is_same_v<V, Bytes>) {
      out.set_string_value(absl::Base64Escape(as_string(value)));
    }
  };
  std::visit(encode, scalar);
}

std::map<std::size_t, Scalar> decode_struct(const google::protobuf::Struct& object,
                                            const Type& type, const DecodeContext& context) {
  return StructReader(type, context).read(object);
}

void encode_struct(const Value& value, google::protobuf::Struct& out) {
  for (std::size_t i = 0; i < value.type().fields().size(); ++i) encode_member(value, i, out);
  for (auto& [key, member] : *out.mutable_fields()) restore_lists(member);
}

void encode_struct(const Value& value, std::span<const std::size_t> fields,
                   google::protobuf::Struct& out) {
  for (const std::size_t field : fields) encode_member(value, field, out);
  for (auto& [key, member] : *out.mutable_fields()) restore_lists(member);
}

}  // namespace orrery::server
