#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "orrery/column.hpp"
#include "orrery/type.hpp"

namespace orrery {
namespace detail {
class Storage;
}

/// Why a component or relation was removed. Numbered as on the wire.
enum class Cause : std::uint8_t { none, removed, despawned, target_despawned };

/// Names an observer, for World::unsubscribe.
enum class Subscription : std::uint64_t {};

/// What a typed on_add or on_remove observer is told.
template <class T>
struct Change {
  Entity entity;
  /// Relations only.
  Entity target;
  Cause cause;
  /// As it is just after the add, or just before the removal.
  const T& value;
};

/// What an untyped observer asks to be told of.
struct Trigger {
  /// Numbered as on the wire. An event is told when its verdict is final, unless it was cancelled
  /// or failed.
  enum class On : std::uint8_t { spawned = 1, added, removed, despawned, event };

  On on;
  /// Null for spawned and despawned.
  const Type* type = nullptr;
  /// Narrows a relation to one target.
  std::optional<Entity> target{};
};

/// The same thing happening to a run of rows. It is valid only during the observer's call.
struct Notification {
  Trigger::On on;
  const Type* type = nullptr;
  Cause cause = Cause::none;
  /// Empty for events.
  std::span<const Entity> entities;
  /// Relations only.
  std::span<const Entity> targets;
  /// Relations and events only.
  std::span<const void* const> records;
  const detail::Storage* storage = nullptr;

  [[nodiscard]] std::size_t rows() const {
    return entities.empty() ? records.size() : entities.size();
  }
  /// A field's value in each row.
  [[nodiscard]] Column column(std::size_t field) const;
};

}  // namespace orrery
