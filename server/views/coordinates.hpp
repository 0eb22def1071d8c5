#pragma once

#include <optional>
#include <orrery/host/chunk_view.hpp>
#include <orrery/world.hpp>

#include "state/rows.hpp"

namespace orrery::server {

/// Maps a value to a coordinate. Numbers and ids keep their order, and text only its equality.
template <class V>
double to_coordinate(const V& value) {
  if constexpr (std::is_same_v<V, Packed>) {
    return to_coordinate(value.bytes);
  } else if constexpr (is_text<V>) {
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
  Coordinates(const World& world, std::span<const Entity> entities, const FieldRef& axis)
      : type_(axis.shape().type()) {
    gather(world, entities, axis);
  }
  Coordinates(const World& world, const host::ChunkView& window, const FieldRef& axis)
      : type_(axis.shape().type()) {
    if (axis.type->kind() == Kind::component && axis.field().type() != FieldType::compound) {
      cells_ = window.column(axis);
    } else {
      gather(world, window.entities(), axis);
    }
  }
  Coordinates(const Coordinates&) = delete;
  Coordinates(Coordinates&&) = default;

  /// Prefetches a row, counted from the window's start.
  void prefetch(std::size_t row) const { __builtin_prefetch(cells_[row]); }

  /// Calls `use(at)`, where `at(row)` is a row's coordinate.
  template <class Use>
  void with(Use use) const {
    with_value_type(type_, [&]<class V>() {
      // A stride that is known at compile time lets the caller's loop vectorise.
      if (cells_.stride == sizeof(V)) {
        use([first = reinterpret_cast<const V*>(cells_.first)](std::size_t row) {
          return to_coordinate(first[row]);
        });
      } else {
        use([cells = cells_](std::size_t row) { return to_coordinate(cells.at<V>(row)); });
      }
    });
  }

 private:
  void gather(const World& world, std::span<const Entity> entities, const FieldRef& axis) {
    copy_ = world.gather(entities, axis);
    cells_ = {static_cast<std::byte*>(copy_->data(type_)), fixed_bytes(type_)};
  }

  FieldType type_;
  std::optional<Column> copy_;
  host::ColumnView cells_;
};

}  // namespace orrery::server
