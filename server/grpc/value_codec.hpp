// Converts fields and whole values to and from protobuf's Value and Struct.
#pragma once

#include <google/protobuf/struct.pb.h>

#include <cmath>
#include <limits>
#include <map>
#include <orrery/scalar.hpp>
#include <orrery/value.hpp>
#include <span>
#include <utility>

#include "grpc/decode_context.hpp"

namespace orrery::server {

/// Converts a value to a field's type, or throws an error that names the field.
Scalar decode_scalar(const google::protobuf::Value& value, FieldType type, const FieldName& name,
                     const DecodeContext& context);
void encode_scalar(const Scalar& scalar, google::protobuf::Value& out);

// The checks that both forms of value, Struct and Column, go through.

template <class V, class Wide>
V checked_integer(Wide value, const FieldName& name) {
  if (!std::in_range<V>(value)) {
    refuse("{} takes {} to {}, not {}", name.text(), +std::numeric_limits<V>::min(),
           +std::numeric_limits<V>::max(), value);
  }
  return static_cast<V>(value);
}

template <class V>
V checked_float(double value, const FieldName& name) {
  // A number a little over the largest float, as the largest is when printed, rounds down to it.
  const auto narrowed = static_cast<V>(value);
  if (!std::isfinite(narrowed)) {
    refuse("{} takes a finite f{}, not {}", name.text(), 8 * sizeof(V), value);
  }
  return narrowed;
}

template <class V>
V checked_text(std::string_view text, const FieldName& name, const Limits& limits) {
  if (text.size() > limits.string_bytes) {
    require_at_most(text.size(), limits.string_bytes, "the size in bytes of " + name.text(),
                    "limits.string_bytes");
  }
  const auto* first = reinterpret_cast<const typename V::value_type*>(text.data());
  return V(first, first + text.size());
}

inline std::string as_string(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The fields that a Struct gives, by their index in the type. Nesting may be spelled with objects
/// and lists, or with dots in a key.
std::map<std::size_t, Scalar> decode_struct(const google::protobuf::Struct& object,
                                            const Type& type, const DecodeContext& context);

void encode_struct(const Value& value, google::protobuf::Struct& out);
/// Encodes only the fields that have these indices.
void encode_struct(const Value& value, std::span<const std::size_t> fields,
                   google::protobuf::Struct& out);

}  // namespace orrery::server
