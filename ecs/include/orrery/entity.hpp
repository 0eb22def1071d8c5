#pragma once

#include <compare>
#include <cstdint>
#include <functional>

namespace orrery {

/// A handle to an entity: a slot index, and the generation that tells the slot's owners apart. It
/// goes stale for good when the entity is despawned, or accepted by another world. The default
/// handle is null, and names no entity.
class Entity {
 public:
  constexpr Entity() = default;
  constexpr explicit Entity(std::uint64_t id) : id_(id) {}
  constexpr Entity(std::uint32_t index, std::uint32_t generation)
      : id_(std::uint64_t{generation} << 32 | index) {}

  /// The handle as one number, which is the form that clients see.
  [[nodiscard]] constexpr std::uint64_t id() const { return id_; }
  [[nodiscard]] constexpr std::uint32_t index() const { return static_cast<std::uint32_t>(id_); }
  [[nodiscard]] constexpr std::uint32_t generation() const {
    return static_cast<std::uint32_t>(id_ >> 32);
  }

  /// Whether the handle is not null. The entity may still be dead.
  constexpr explicit operator bool() const { return id_ != 0; }
  friend constexpr auto operator<=>(Entity, Entity) = default;

 private:
  std::uint64_t id_ = 0;
};

}  // namespace orrery

template <>
struct std::hash<orrery::Entity> {
  std::size_t operator()(orrery::Entity entity) const noexcept { return entity.id(); }
};
