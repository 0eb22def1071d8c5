#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

#include "orrery/accessor.hpp"
#include "orrery/detail/filters.hpp"
#include "orrery/detail/range_visitor.hpp"

namespace orrery {
namespace detail {

/// A query's filters, the archetypes that it has matched, and its change cursor.
class QueryState;

[[nodiscard]] std::shared_ptr<QueryState> make_query(World& world);
[[nodiscard]] Signature& edit_query(QueryState& query);
/// Returns a copy of the query's filters, to which a loop adds its parameters.
[[nodiscard]] Signature loop_signature(const QueryState& query);
void run_loop(QueryState& query, const Signature& signature, RangeVisitor visitor);
[[nodiscard]] std::size_t count_matches(QueryState& query);
[[nodiscard]] std::vector<Entity> list_matches(QueryState& query);

}  // namespace detail

/// A query on a World, for use outside the schedule or in a system that takes World&. It caches the
/// archetypes that match, so a query that is kept examines only new archetypes. It is a handle:
/// copies share the filters and the record of which changes were seen. It must not be used once its
/// world is gone.
///
///   world.query().without<Frozen>().each([](Transform& transform, const Velocity& velocity) {});
///   for (Entity entity : world.query().with<Health>()) world.despawn(entity);
template <class Item = Entity>
class Query : public detail::Filters<Query<Item>> {
 public:
  explicit Query(World& world) : world_(&world), state_(detail::make_query(world)) {}

  /// Calls `function` for each match. It takes components, Entity, accessors, resources and Tick,
  /// as a system does, and may use the world.
  template <class F>
  void each(F function) {
    using Params = detail::ParamsOf<F>;
    static_assert((Params::call_sites & detail::in_world_loop) != 0,
                  "this parameter is for systems; in a loop on World, use the world itself");
    detail::Signature signature = detail::loop_signature(*state_);
    const detail::BoundParams params(Params::infos, signature);
    detail::run_loop(*state_, signature, [&](const detail::IterContext& iter) {
      Params::each_aliased(function, params, iter);
    });
  }

  /// Counts the matches. Unlike `each` and iteration, it does not mark changes as seen.
  [[nodiscard]] std::size_t count() const { return detail::count_matches(*state_); }
  [[nodiscard]] std::vector<Entity> entities() { return detail::list_matches(*state_); }

  struct End {};

  /// Iterates over the entities that matched when it began, skipping any that have died since.
  /// Changes to the world apply immediately during this iteration.
  class Iterator {
   public:
    Iterator(World& world, std::vector<Entity> entities)
        : world_(&world), entities_(std::move(entities)) {}

    Item operator*() const {
      if constexpr (std::is_same_v<Item, Entity>) {
        return entities_[next_];
      } else {
        return Item{Accessor<typename Item::Components>(*world_, entities_[next_])};
      }
    }
    Iterator& operator++() {
      ++next_;
      while (next_ < entities_.size() && !world_->alive(entities_[next_])) ++next_;
      return *this;
    }
    bool operator==(End /*end*/) const { return next_ == entities_.size(); }

   private:
    World* world_;
    std::vector<Entity> entities_;
    std::size_t next_ = 0;
  };

  [[nodiscard]] Iterator begin() { return {*world_, entities()}; }
  [[nodiscard]] End end() const { return {}; }

 private:
  friend class detail::Filters<Query>;

  detail::Signature& edit() { return detail::edit_query(*state_); }

  World* world_;
  std::shared_ptr<detail::QueryState> state_;
};

template <class Item>
Query<Item> World::query() {
  static_assert(std::is_same_v<Item, Entity>,
                "name components in filters, or as parameters of each");
  return Query<Item>(*this);
}

template <class A>
auto World::query_as() {
  if constexpr (detail::Described<std::remove_const_t<A>>) {
    return query_as<Accessor<A>>();
  } else {
    return Query<A>(*this).template with<std::remove_const_t<typename A::Components>>();
  }
}

}  // namespace orrery
