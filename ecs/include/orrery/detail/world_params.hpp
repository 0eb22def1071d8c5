// The parameters that have no class of their own: Entity, Tick, Random, resources, assets and
// World.
#pragma once

#include <type_traits>

#include "orrery/detail/typed_param.hpp"
#include "orrery/random.hpp"
#include "orrery/world.hpp"

namespace orrery::detail {

template <>
struct Param<Entity> : ParamBase {
  static constexpr unsigned call_sites = in_row;

  explicit Param(Signature& /*signature*/) {}

  struct Fetch : ReadOnlyFetch {
    Fetch(const Param& /*param*/, const IterContext& iter) : entities(iter.chunk->entities()) {}

    Entity load(void* const* /*columns*/, std::size_t row) const { return entities[row]; }

    const Entity* entities;
  };
};

template <>
struct Param<Tick> : ParamBase {
  static constexpr unsigned call_sites = in_any;

  explicit Param(Signature& signature) : tick(&signature.world->tick()) {}
  /// Returns a copy, which the compiler can keep in registers.
  [[nodiscard]] Tick argument(const IterContext& /*iter*/) const { return *tick; }

  const Tick* tick;
};

/// Each row starts a sequence of its own, keyed by the seed, the tick, the system and the entity.
/// In a handler, each input or timer does.
template <>
struct Param<Random> : ParamBase {
  static constexpr unsigned call_sites = in_system | in_handler;

  explicit Param(Signature& /*signature*/) {}

  struct Fetch : ReadOnlyFetch {
    Fetch(const Param& /*param*/, const IterContext& iter)
        : seed(iter.seed),
          job(iter.job_index),
          entities(iter.chunk == nullptr ? nullptr : iter.chunk->entities()) {}

    Random load(void* const* /*columns*/, std::size_t row) const {
      return Random(seed, entities == nullptr ? job : entities[row].id());
    }

    std::uint64_t seed;
    std::uint32_t job;
    const Entity* entities;
  };
};

template <class R>
  requires HasRole<std::remove_const_t<R>, Role::resource>
struct Param<Required<R>> : TypedParam<R, TypeUse::As::anywhere> {
  static constexpr unsigned call_sites = unless_writing(!std::is_const_v<R>, in_any);

  [[nodiscard]] static R& argument(const BoundType& param, const IterContext& /*iter*/) {
    return *static_cast<R*>(param.resource);
  }
};

/// An asset does not change during a tick, so reading one orders no systems.
template <class T>
struct Param<Asset<T>> : ParamBase {
  static constexpr unsigned call_sites = in_any;

  explicit Param(Signature& signature) : world(signature.world) {
    require_asset(*world, asset_key<T>);
  }
  [[nodiscard]] const T& argument(const IterContext& /*iter*/) const { return world->asset<T>(); }

  const World* world;
};

template <>
struct Param<World> : ParamBase {
  static constexpr unsigned call_sites = in_run;

  explicit Param(Signature& signature) : world(signature.world) { signature.exclusive = true; }
  [[nodiscard]] World& argument(const IterContext& /*iter*/) const { return *world; }

  World* world;
};

}  // namespace orrery::detail
