#include "grpc/value_codec.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <charconv>
#include <orrery/host/quote.hpp>

#include "base/text.hpp"
#include "state/rows.hpp"
#include "state/value_size.hpp"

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

template <class Wide>
std::optional<Wide> parse_decimal(const WireValue& value) {
  const std::string& text = value.string_value();
  Wide number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return number;
}

template <class V>
V decode_integer(const WireValue& value, std::string_view name, bool format_1) {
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
           name, number);
  }
  return checked_integer<V>(static_cast<std::int64_t>(number), name);
}

Bytes decode_base64(const WireValue& value, std::string_view name, const Limits& limits) {
  std::string bytes;
  if (!value.has_string_value() || (!absl::Base64Unescape(value.string_value(), &bytes) &&
                                    !absl::WebSafeBase64Unescape(value.string_value(), &bytes))) {
    refuse_value(value, name, "bytes in base64");
  }
  return checked_text<Bytes>(bytes, name, limits);
}

bool is_enum_name(const WireValue& value) {
  const std::string& text = value.string_value();
  return value.has_string_value() && text.find_first_of("-0123456789") != 0;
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
      out.set_string_value(std::string(non_finite_name(value)));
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

WireValue& member_of(WireValue& object, const std::string& name) {
  return (*object.mutable_struct_value()->mutable_fields())[name];
}

/// Finds the place of a dotted name, and makes an object for each step that is missing.
WireValue& place_of(std::string_view name, google::protobuf::Struct& out) {
  WireValue* place = &(*out.mutable_fields())[take_path_step(name)];
  while (!name.empty()) {
    name.remove_prefix(1);
    const std::string step = take_path_step(name);
    place = place->has_list_value() ? place->mutable_list_value()->mutable_values(std::stoi(step))
                                    : &member_of(*place, step);
  }
  return *place;
}

/// Finds the place of a field, or of a part of one, within the field's own place.
WireValue& place_of_part(const FieldRef& part, WireValue& whole) {
  if (part.path.empty()) return whole;
  WireValue* place = &whole;
  const Shape* shape = &part.field().shape;
  for (const Path::Step& step : part.path.steps()) {
    const Shape& parent = shape->without_optional();
    if (parent.kind() == Shape::Kind::structure) {
      const Field& member = parent.members()[step.index];
      place = &member_of(*place, member.name);
      shape = &member.shape;
    } else {
      place = &member_of(
          *place, parent.key() ? key_text({parent.key(), step.key}) : std::to_string(step.index));
      shape = &parent.element();
    }
  }
  return *place;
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

void refuse_value(const WireValue& value, std::string_view name, std::string_view expected) {
  refuse("{} takes {}, not {}", name, expected, describe_value(value));
}

Scalar decode_scalar(const WireValue& value, const Shape& shape, std::string_view name,
                     const DecodeContext& context) {
  return with_value_type(shape.type(), [&]<class V>() -> Scalar {
    if constexpr (std::is_same_v<V, bool>) {
      if (!value.has_bool_value()) refuse_value(value, name, "true or false");
      return value.bool_value();
    } else if constexpr (std::is_integral_v<V>) {
      if (shape.enumeration() != nullptr && is_enum_name(value)) {
        return static_cast<V>(parse_enum(*shape.enumeration(), value.string_value(), name));
      }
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
    } else {
      return decode_base64(value, name, context.limits);
    }
  });
}

void encode_value(PackedView value, WireValue& out) {
  const Shape& shape = value.shape();
  if (shape.kind() == Shape::Kind::scalar) return encode_scalar(value.value(), out);
  if (shape.kind() == Shape::Kind::optional) {
    if (value.size() == 0) return out.set_null_value(google::protobuf::NULL_VALUE);
    return encode_value(value[0], out);
  }
  if (shape.element() && !shape.key()) {
    auto& elements = *out.mutable_list_value()->mutable_values();
    elements.Clear();
    elements.Reserve(static_cast<int>(value.size()));
    for (const PackedView element : value) encode_value(element, *elements.Add());
    return;
  }
  out.mutable_struct_value()->Clear();
  for (auto part = value.begin(); part != PackedView::end(); ++part) {
    encode_value(*part, member_of(out, shape.key() ? key_text(part.key())
                                                   : shape.members()[part.index()].name));
  }
}

void encode_value(const Scalar& value, const Shape& shape, WireValue& out) {
  const auto* packed = std::get_if<Packed>(&value);
  packed != nullptr ? encode_value({shape, *packed}, out) : encode_scalar(value, out);
}

void encode_struct(const Value& value, google::protobuf::Struct& out) {
  std::vector<FieldRef> fields;
  std::vector<Scalar> values;
  for (std::size_t i = 0; i < value.type().fields().size(); ++i) {
    fields.push_back({&value.type(), i});
    values.push_back(value.get(i));
  }
  encode_struct(fields, values, out);
}

void encode_struct(std::span<const FieldRef> fields, std::span<const Scalar> values,
                   google::protobuf::Struct& out) {
  std::vector<std::size_t> compound;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    WireValue& place = place_of(fields[i].field().name, out);
    if (fields[i].field().type() == FieldType::compound) {
      compound.push_back(i);
    } else {
      encode_scalar(values[i], place);
    }
  }
  // Compound values come after this, which would take a map with the keys 0 and 1 for a list.
  for (auto& [key, member] : *out.mutable_fields()) restore_lists(member);
  // Where one part holds another, the outer one comes later and replaces it.
  std::ranges::sort(compound, std::greater(), [&](std::size_t i) {
    return fields[i].path.empty() ? 0 : fields[i].path.steps().size();
  });
  for (const std::size_t i : compound) {
    WireValue& place = place_of_part(fields[i], place_of(fields[i].field().name, out));
    encode_value(values[i], fields[i].shape(), place);
  }
}

}  // namespace orrery::server
