// Converts scalars to and from protobuf's Value, and encodes compound and whole values.
#pragma once

#include <google/protobuf/struct.pb.h>

#include <cmath>
#include <limits>
#include <orrery/scalar.hpp>
#include <orrery/value.hpp>
#include <span>
#include <utility>

#include "grpc/decode_context.hpp"

namespace orrery::server {

/// Converts a value to a scalar shape, or throws an error that calls the field `name`. An enum may
/// be given by name, and its number is not checked.
Scalar decode_scalar(const google::protobuf::Value& value, const Shape& shape,
                     std::string_view name, const DecodeContext& context);
[[noreturn]] void refuse_value(const google::protobuf::Value& value, std::string_view name,
                               std::string_view expected);

// The checks that both forms of value, Struct and Column, go through.

template <class V, class Wide>
V checked_integer(Wide value, std::string_view name) {
  if (!std::in_range<V>(value)) {
    refuse("{} takes {} to {}, not {}", name, +std::numeric_limits<V>::min(),
           +std::numeric_limits<V>::max(), value);
  }
  return static_cast<V>(value);
}

template <class V>
V checked_float(double value, std::string_view name) {
  // A number a little over the largest float, as the largest is when printed, rounds down to it.
  const auto narrowed = static_cast<V>(value);
  if (!std::isfinite(narrowed)) {
    refuse("{} takes a finite f{}, not {}", name, 8 * sizeof(V), value);
  }
  return narrowed;
}

template <class V>
V checked_text(std::string_view text, std::string_view name, const Limits& limits) {
  if (text.size() > limits.string_bytes) {
    require_at_most(text.size(), limits.string_bytes, fmt::format("the size in bytes of {}", name),
                    "limits.string_bytes");
  }
  const auto* first = reinterpret_cast<const typename V::value_type*>(text.data());
  return V(first, first + text.size());
}

inline std::string as_string(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void encode_value(PackedView value, google::protobuf::Value& out);
void encode_value(const Scalar& value, const Shape& shape, google::protobuf::Value& out);

void encode_struct(const Value& value, google::protobuf::Struct& out);
/// Encodes the values of only these fields or parts of fields. A part lies in an object for each
/// step of its path.
void encode_struct(std::span<const FieldRef> fields, std::span<const Scalar> values,
                   google::protobuf::Struct& out);

}  // namespace orrery::server
