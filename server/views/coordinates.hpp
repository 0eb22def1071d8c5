#pragma once

#include <optional>
#include <orrery/host/chunk_view.hpp>
#include <orrery/world.hpp>

#include "state/rows.hpp"

namespace orrery::server {

/// Maps a value to a coordinate. Numbers and ids keep their order, and text only its equality.
template <class V>
double to_coordinate(const V& value) {
  if constexpr (is_text<V>) {
    const std::string_view text(reinterpret_cast<const char*>(value.data()), value.size());
    return static_cast<std::uint32_t>(std::hash<std::string_view>{}(text));
  } else if constexpr (std::is_same_v<V, Entity>) {
    return static_cast<double>(value.id());
  } else {
    return static_cast<double>(value);
  }
}

inline double coordinate_of(const Scalar& value) {
  return std::visit([](const auto& held) { return to_coordinate(held); }, value);
}

/// Reads one field of some rows as coordinates.
class Coordinates {
 public:
  Coordinates(const World& world, std::span<const Entity> entities, FieldRef axis)
      : type_(axis.field().type()), copy_(world.gather(entities, axis)) {}
  Coordinates(const World& world, const host::ChunkView& window, FieldRef axis)
      : type_(axis.field().type()) {
    if (axis.type->kind() == Kind::component) {
      in_place_ = static_cast<const std::byte*>(window.column(axis));
      stride_ = fixed_bytes(type_);
    } else {
      copy_ = world.gather(window.entities(), axis);
    }
  }

  /// Prefetches a row, counted from the window's start. It does nothing for a sparse component.
  void prefetch(std::size_t row) const { __builtin_prefetch(in_place_ + row * stride_); }

  /// Calls `use(at)`, where `at(row)` is a row's coordinate.
  template <class Use>
  void with(Use use) const {
    const void* const cells = copy_ ? copy_->data(type_) : in_place_;
    with_value_type(type_, [&]<class V>() {
      use([cells](std::size_t row) { return to_coordinate(static_cast<const V*>(cells)[row]); });
    });
  }

 private:
  FieldType type_;
  std::optional<Column> copy_;
  const std::byte* in_place_ = nullptr;
  std::size_t stride_ = 0;
};

}  // namespace orrery::server
