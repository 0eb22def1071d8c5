#include "state/value_size.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <orrery/path.hpp>

#include "base/text.hpp"
#include "state/rows.hpp"

namespace orrery::server {
namespace {

/// The memory that a value owns beyond its inline bytes.
std::size_t heap_bytes(PackedView value) {
  constexpr std::size_t map_node_bytes = 32;
  const Shape& shape = value.shape();
  if (shape.has_fixed_size()) return 0;
  if (shape.kind() == Shape::Kind::scalar) return value.bytes().size();
  if (value.size() == 0) return 0;
  std::size_t bytes = 0;
  if (shape.key()) bytes += value.size() * (map_node_bytes + inline_bytes(shape.key()));
  if (shape.key() || shape.kind() == Shape::Kind::list) {
    bytes += value.size() * inline_bytes(shape.element());
    if (!shape.key() && shape.element().has_fixed_size()) return bytes;
  }
  for (auto part = value.begin(); part != PackedView::end(); ++part) {
    bytes += heap_bytes(*part) + (shape.key() ? heap_bytes(part.key()) : 0);
  }
  return bytes;
}

/// The size of a string or a message, with its tag and its length.
std::size_t delimited_bytes(std::size_t content) {
  return 1 + (std::bit_width(content | 1) + 6) / 7 + content;
}

std::size_t utf8_bytes(const std::string& text) {
  return is_utf8(text) ? text.size() : valid_utf8(text).size();
}

constexpr std::size_t wire_flag_bytes = 2;
constexpr std::size_t wire_number_bytes = 9;

std::size_t scalar_wire_bytes(const Scalar& scalar) {
  const auto measure = []<class V>(const V& value) -> std::size_t {
    if constexpr (std::is_same_v<V, bool>) {
      return wire_flag_bytes;
    } else if constexpr (std::is_integral_v<V> && sizeof(V) == 8) {
      return delimited_bytes(std::to_string(value).size());
    } else if constexpr (std::is_floating_point_v<V>) {
      if (std::isfinite(value)) return wire_number_bytes;
      return delimited_bytes(non_finite_name(value).size());
    } else if constexpr (std::is_same_v<V, Entity>) {
      return delimited_bytes(std::to_string(value.id()).size());
    } else if constexpr (std::is_same_v<V, std::string>) {
      return delimited_bytes(utf8_bytes(value));
    } else if constexpr (std::is_same_v<V, Bytes>) {
      return delimited_bytes((value.size() + 2) / 3 * 4);
    } else {
      return wire_number_bytes;
    }
  };
  return std::visit(measure, scalar);
}

bool is_always_a_number(FieldType type) {
  return (type >= FieldType::i8 && type <= FieldType::i32) ||
         (type >= FieldType::u8 && type <= FieldType::u32);
}

}  // namespace

std::size_t inline_bytes(const Shape& shape) {
  // Arrays of optional arrays could overflow the product, and this is past any sensible limit.
  constexpr std::size_t most = std::size_t{1} << 31;
  constexpr std::size_t container_bytes = 48;
  std::size_t bytes = 0;
  switch (shape.kind()) {
    case Shape::Kind::scalar:
      return fixed_bytes(shape.type());
    case Shape::Kind::list:
    case Shape::Kind::map:
      return container_bytes;
    case Shape::Kind::array:
      bytes = shape.length() * inline_bytes(shape.element());
      break;
    case Shape::Kind::optional:
      bytes = 1 + inline_bytes(shape.element());
      break;
    case Shape::Kind::structure:
      for (const Field& member : shape.members()) bytes += inline_bytes(member.shape);
  }
  return std::clamp<std::size_t>(bytes, 1, most);
}

std::size_t memory_bytes(PackedView value) {
  return inline_bytes(value.shape()) + heap_bytes(value);
}

std::size_t wire_bytes(PackedView value) {
  const Shape& shape = value.shape();
  if (shape.kind() == Shape::Kind::scalar) return scalar_wire_bytes(value.value());
  if (shape.kind() == Shape::Kind::optional) {
    return value.size() == 0 ? wire_flag_bytes : wire_bytes(value[0]);
  }
  const bool is_list = shape.element() && !shape.key();
  if (is_list && is_always_a_number(shape.element().type())) {
    return delimited_bytes(value.size() * delimited_bytes(wire_number_bytes));
  }
  std::size_t bytes = 0;
  for (auto part = value.begin(); part != PackedView::end(); ++part) {
    const std::size_t element = delimited_bytes(wire_bytes(*part));
    if (is_list) {
      bytes += element;
      continue;
    }
    const std::size_t key =
        shape.key() ? key_text(part.key()).size() : shape.members()[part.index()].name.size();
    bytes += delimited_bytes(delimited_bytes(key) + element);
  }
  return delimited_bytes(bytes);
}

std::string key_text(PackedView key) {
  if (key.shape().type() != FieldType::string) return path_step(key);
  return valid_utf8(std::get<std::string>(key.value()));
}

std::string_view non_finite_name(double number) {
  return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
}

std::size_t min_wire_bytes(const Value& value) {
  std::size_t bytes = 0;
  const std::span fields = value.type().fields();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Packed packed = PackedWriter().value(value.get(i)).finish();
    bytes += wire_bytes({fields[i].shape, packed});
  }
  return bytes;
}

}  // namespace orrery::server
