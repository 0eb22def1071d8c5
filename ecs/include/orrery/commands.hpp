#pragma once

#include <cstdint>
#include <span>

#include "orrery/detail/param.hpp"
#include "orrery/value.hpp"

namespace orrery {

/// Changes that apply at the end of the phase, in schedule order, then chunk and row order. One
/// that names a dead entity is skipped and counted.
class Commands {
 public:
  explicit Commands(detail::CommandBuffer& buffer) : buffer_(&buffer) {}

  /// Takes components and bundles. Returns a placeholder, which becomes the real handle in this
  /// system's later commands, in what it writes, and in its events and replies.
  template <class... T>
  Entity spawn(const T&... components) const {
    return spawn_parts(detail::parts_of(components...));
  }
  void despawn(Entity entity) const;

  /// Adds or overwrites components and bundles.
  template <class... T>
  void set(Entity entity, const T&... components) const {
    set_parts(entity, detail::parts_of(components...));
  }
  void set(Entity entity, const Value& component) const;

  /// T is a component, a bundle, or a relation to any target.
  template <class T>
  void remove(Entity entity) const {
    detail::visit_components<T>([&]<class C>(detail::Tag<C>) {
      static_assert(detail::Component<C> || detail::Relation<C>, "no entity can have this type");
      this->remove_part(entity, {.key = &detail::key_of<C>});
    });
  }
  void remove(Entity entity, const Type& type) const { remove_part(entity, {.type = &type}); }

  template <class R>
  void relate(Entity source, Entity target, const R& value = {}) const {
    static_assert(detail::Relation<R>, "describe this type with ORRERY_RELATION");
    relate_part(source, target, detail::part_of(value));
  }
  template <class R>
  void unrelate(Entity source, Entity target) const {
    static_assert(detail::Relation<R>, "describe this type with ORRERY_RELATION");
    unrelate_part(source, target, {.key = &detail::key_of<R>});
  }

 private:
  [[nodiscard]] Entity spawn_parts(std::span<const detail::Part> parts) const;
  void set_parts(Entity entity, std::span<const detail::Part> parts) const;
  void remove_part(Entity entity, const detail::Part& part) const;
  void relate_part(Entity source, Entity target, const detail::Part& part) const;
  void unrelate_part(Entity source, Entity target, const detail::Part& part) const;

  detail::CommandBuffer* buffer_;
};

/// The row in hand. Its despawn is a command too, applied after the other commands of its chunk,
/// but unlike Commands::despawn it leaves the loop vectorised.
class Row {
 public:
  Row(Entity entity, std::uint8_t& despawned) : entity_(entity), despawned_(&despawned) {}

  [[nodiscard]] Entity entity() const { return entity_; }
  operator Entity() const { return entity_; }
  void despawn() const { *despawned_ = 1; }

 private:
  Entity entity_;
  std::uint8_t* despawned_;
};

namespace detail {

template <>
struct Param<Commands> : ParamBase {
  static constexpr unsigned scopes = in_system;

  explicit Param(Signature& signature) { signature.has_commands = true; }
  [[nodiscard]] static Commands open(const Job& job) { return Commands(*job.commands); }
};

template <>
struct Param<Row> : ParamBase {
  static constexpr unsigned scopes = in_each;
  static constexpr std::size_t columns = 1;

  explicit Param(Signature& signature) { signature.despawns_rows = true; }
  static void locate(const Job& job, void** out) { out[0] = job.mask; }

  template <Mode>
  struct Cursor {
    Cursor(const Param& /*param*/, const Job& job) : entities(job.block->entities()) {}

    Row load(void* const* /*columns*/, std::size_t row) {
      despawned = 0;
      return {entities[row], despawned};
    }
    void store(void* const* to, std::size_t row) const {
      static_cast<std::uint8_t*>(to[0])[row] = despawned;
    }

    const Entity* entities;
    std::uint8_t despawned = 0;
  };
};

}  // namespace detail
}  // namespace orrery
