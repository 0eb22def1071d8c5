#pragma once

#include <cstdint>
#include <span>

#include "orrery/detail/param.hpp"
#include "orrery/timer.hpp"
#include "orrery/value.hpp"

namespace orrery {

/// Queues changes that apply at the end of the phase, in schedule order, then chunk and row order.
/// A command that names a dead entity is skipped and counted.
class Commands {
 public:
  explicit Commands(detail::CommandBuffer& buffer) : buffer_(&buffer) {}

  /// Spawns an entity from components and bundles. Returns a placeholder, which becomes the real
  /// handle at the end of the phase, in every value, command, event and reply that holds it.
  template <class... T>
  Entity spawn(const T&... components) const {
    return spawn_refs(detail::ComponentRefs(components...).span());
  }
  void despawn(Entity entity) const;

  /// Adds or overwrites components and bundles.
  template <class... T>
  void set(Entity entity, const T&... components) const {
    set_refs(entity, detail::ComponentRefs(components...).span());
  }
  void set(Entity entity, const Value& component) const;

  /// Removes T, which is a component, a bundle, or a relation to any target.
  template <class T>
  void remove(Entity entity) const {
    remove_each(entity, detail::ComponentsOf<T>{});
  }
  void remove(Entity entity, const Type& type) const { remove_ref(entity, {.type = &type}); }

  template <class R>
  void relate(Entity source, Entity target, const R& value = {}) const {
    static_assert(detail::Relation<R>, "describe this type with ORRERY_RELATION");
    relate_ref(source, target, detail::ref_to(value));
  }
  template <class R>
  void unrelate(Entity source, Entity target) const {
    static_assert(detail::Relation<R>, "describe this type with ORRERY_RELATION");
    unrelate_ref(source, target, {.key = &detail::key_of<R>});
  }

  /// These two set a timer as World's do, but cannot give its id. Give it an owner to end it with.
  template <detail::Message E>
  void after(TimerDelay delay, const E& event, Entity owner = {}) const {
    timer_ref(detail::ref_to(event), delay, false, owner);
  }
  template <detail::Message E>
  void every(TimerDelay period, const E& event, Entity owner = {}) const {
    timer_ref(detail::ref_to(event), period, true, owner);
  }

 private:
  template <class... C>
  void remove_each([[maybe_unused]] Entity entity, detail::Types<C...> /*components*/) const {
    static_assert(((detail::Component<C> || detail::Relation<C>) && ...),
                  "no entity can have this type");
    (remove_ref(entity, {.key = &detail::key_of<C>}), ...);
  }

  [[nodiscard]] Entity spawn_refs(std::span<const detail::ComponentRef> refs) const;
  void set_refs(Entity entity, std::span<const detail::ComponentRef> refs) const;
  void timer_ref(const detail::ComponentRef& event, TimerDelay delay, bool repeats,
                 Entity owner) const;
  void remove_ref(Entity entity, const detail::ComponentRef& ref) const;
  void relate_ref(Entity source, Entity target, const detail::ComponentRef& ref) const;
  void unrelate_ref(Entity source, Entity target, const detail::ComponentRef& ref) const;

  detail::CommandBuffer* buffer_;
};

/// The current row of a system. Its despawn is a command too, applied after the other commands of
/// the same job, but unlike Commands::despawn it leaves the loop vectorised.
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
  static constexpr unsigned call_sites = in_system;
  static constexpr bool calls_library = true;

  explicit Param(Signature& signature) { signature.has_commands = true; }
  [[nodiscard]] static Commands argument(const IterContext& iter) {
    return Commands(*iter.commands);
  }
};

template <>
struct Param<Row> : ParamBase {
  static constexpr unsigned call_sites = in_each;
  static constexpr std::size_t columns = 1;

  explicit Param(Signature& signature) { signature.despawns_rows = true; }
  static void locate(const ParamBase& /*param*/, const IterContext& iter, void** out) {
    out[0] = iter.mask;
  }

  struct Fetch {
    Fetch(const Param& /*param*/, const IterContext& iter) : entities(iter.chunk->entities()) {}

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
