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

/// Why a component or relation was removed. The values equal those in the wire protocol.
enum class Cause : std::uint8_t { none, removed, despawned, target_despawned };

/// Names an observer, for World::unsubscribe.
enum class Subscription : std::uint64_t {};

/// The argument of a typed on_add or on_remove observer.
template <class T>
struct Change {
  Entity entity;
  /// The relation's target, or a null handle for a component.
  Entity target;
  Cause cause;
  /// The value just after the addition, or just before the removal.
  const T& value;
};

/// Selects the notifications that an untyped observer receives.
struct Trigger {
  /// The values equal those in the wire protocol. An event is notified when its verdict is final,
  /// unless it was cancelled or failed.
  enum class On : std::uint8_t { spawned = 1, added, removed, despawned, event };

  On on;
  /// Null for spawned and despawned.
  const Type* type = nullptr;
  /// Restricts a relation's notifications to one target.
  std::optional<Entity> target{};
};

/// Reports that the same thing happened to a batch of rows. It is valid only during the observer's
/// call.
struct Notification {
  Trigger::On on;
  const Type* type = nullptr;
  Cause cause = Cause::none;
  /// The entity of each row. It is empty for events.
  std::span<const Entity> entities;
  /// The target of each row, for relations only.
  std::span<const Entity> targets;
  /// The value of each row, for relations and events only.
  std::span<const void* const> records;
  const detail::Storage* storage = nullptr;

  [[nodiscard]] std::size_t rows() const {
    return entities.empty() ? records.size() : entities.size();
  }
  /// A field's value in each row.
  [[nodiscard]] Column column(std::size_t field) const;
};

}  // namespace orrery
