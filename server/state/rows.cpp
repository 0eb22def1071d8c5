#include "state/rows.hpp"

#include <algorithm>

#include "state/value_size.hpp"

namespace orrery::server {

void Rows::append(const Rows& more) {
  entities.insert(entities.end(), more.entities.begin(), more.entities.end());
  targets.insert(targets.end(), more.targets.begin(), more.targets.end());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].resize(count + more.count);
    with_value_type(columns[i].type(), [&]<class V>() {
      std::ranges::copy(more.columns[i].as<V>(), columns[i].as<V>().subspan(count).begin());
    });
  }
  count += more.count;
}

std::size_t Rows::memory_bytes() const {
  std::size_t bytes = sizeof(Rows) + (entities.size() + targets.size()) * sizeof(Entity);
  for (const Column& column : columns) {
    bytes += sizeof(FieldRef) + sizeof(Column) + count * fixed_bytes(column.type());
    bytes += text_bytes(column);
  }
  return bytes;
}

std::size_t fixed_bytes(FieldType type) {
  return with_value_type(type, []<class V>() { return sizeof(V); });
}

std::size_t text_bytes(const Scalar& scalar) {
  if (const auto* text = std::get_if<std::string>(&scalar)) return text->size();
  if (const auto* bytes = std::get_if<Bytes>(&scalar)) return bytes->size();
  if (const auto* packed = std::get_if<Packed>(&scalar)) return packed->bytes.size();
  return 0;
}

std::size_t text_bytes(const Column& column) {
  return with_value_type(column.type(), [&]<class V>() {
    std::size_t bytes = 0;
    if constexpr (is_text<V>) {
      for (const V& text : column.as<V>()) bytes += text.size();
    } else if constexpr (std::is_same_v<V, Packed>) {
      for (const V& packed : column.as<V>()) bytes += packed.bytes.size();
    }
    return bytes;
  });
}

std::size_t memory_bytes(const Scalar& scalar, const Shape& shape) {
  if (const auto* packed = std::get_if<Packed>(&scalar)) return memory_bytes({shape, *packed});
  return fixed_bytes(type_of(scalar)) + text_bytes(scalar);
}

std::size_t memory_bytes(const Value& value) {
  std::size_t bytes = sizeof(Value);
  for (std::size_t i = 0; i < value.type().fields().size(); ++i) {
    bytes += memory_bytes(value.get(i), value.type().fields()[i].shape);
  }
  return bytes;
}

}  // namespace orrery::server
