#include "grpc/scalar_codec.hpp"

#include <absl/strings/escaping.h>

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
V decode_integer(const WireValue& value, const FieldName& name) {
  if (const auto whole = parse_decimal<std::int64_t>(value))
    return checked_integer<V>(*whole, name);
  if (const auto whole = parse_decimal<std::uint64_t>(value))
    return checked_integer<V>(*whole, name);

  const double number = value.number_value();
  if (!value.has_number_value() || number != std::floor(number)) {
    refuse_value(value, name, fmt::format("a whole number that fits {}", to_string(type_of(V{}))));
  }
  if (std::abs(number) > 0x1p53) {
    refuse_value(value, name, "a number up to 2^53, or else a decimal string");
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

}  // namespace

Scalar decode_scalar(const WireValue& value, FieldType type, const FieldName& name,
                     const Limits& limits) {
  return with_value_type(type, [&]<class V>() -> Scalar {
    if constexpr (std::is_same_v<V, bool>) {
      if (!value.has_bool_value()) refuse_value(value, name, "true or false");
      return value.bool_value();
    } else if constexpr (std::is_integral_v<V>) {
      return decode_integer<V>(value, name);
    } else if constexpr (std::is_floating_point_v<V>) {
      if (!value.has_number_value()) refuse_value(value, name, "a finite number");
      return checked_float<V>(value.number_value(), name);
    } else if constexpr (std::is_same_v<V, Entity>) {
      const auto id = parse_decimal<std::uint64_t>(value);
      if (!id) refuse_value(value, name, "an entity id as a decimal string");
      return Entity(*id);
    } else if constexpr (std::is_same_v<V, std::string>) {
      if (!value.has_string_value()) refuse_value(value, name, "a string");
      return checked_text<std::string>(value.string_value(), name, limits);
    } else {
      return decode_base64(value, name, limits);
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
    } else {
      out.set_string_value(absl::Base64Escape(as_string(value)));
    }
  };
  std::visit(encode, scalar);
}

}  // namespace orrery::server
