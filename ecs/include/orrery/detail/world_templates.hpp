// The longer templates of World. Only world.hpp includes this file.
#pragma once

namespace orrery {

template <class... T>
void World::define() {
  [[maybe_unused]] const auto define_one = [this]<class U>(detail::Tag<U>) {
    if constexpr (detail::HasRole<U, detail::Role::bundle>) {
      const U defaults{};
      define_bundle(detail::name_of_struct<U>(), detail::ComponentRefs(defaults).span());
    } else {
      static_cast<void>(type<U>());
    }
  };
  (define_one(detail::Tag<T>{}), ...);
}

template <class T>
bool World::try_fast_set(Entity entity, const T& component) {
  if constexpr (detail::StoredByField<T>) {
    // The argument may lie within a whole component of the row that is about to move.
    const T copy = component;
    const detail::ComponentLocation location =
        detail::try_set_table_component(*core_, entity, detail::key_of<T>);
    if (location.columns != nullptr) detail::store(location, copy);
    return location.columns != nullptr;
  } else if constexpr (detail::is_trivial_sparse<T>) {
    void* const record = detail::try_add_sparse_component(*core_, entity, detail::key_of<T>);
    return record != nullptr && new (record) T(component) != nullptr;
  } else {
    return false;
  }
}

template <class C>
void World::remove_one(Entity entity) {
  if constexpr (detail::HasRole<C, detail::Role::component>) {
    detail::remove_table_component(*core_, entity, detail::key_of<C>);
  } else if constexpr (detail::is_trivial_sparse<C>) {
    detail::remove_sparse_component(*core_, entity, detail::key_of<C>);
  } else {
    remove_many({&entity, 1}, type<C>());
  }
}

template <std::invocable<std::size_t> Make>
std::vector<Entity> World::spawn_many(std::size_t count, Make make) {
  require_capacity(count);
  // All values are made before any spawn, so that a `make` that throws leaves the world unchanged.
  std::vector<std::decay_t<std::invoke_result_t<Make&, std::size_t>>> values;
  values.reserve(count);
  for (std::size_t k = 0; k < count; ++k) values.push_back(make(k));
  std::vector<Entity> entities(count);
  if (count == 0) return entities;
  detail::ComponentRefs refs(values[0]);
  for (detail::ComponentRef& ref : refs.span()) ref.stride = sizeof(values[0]);
  spawn_refs(entities, refs.span());
  return entities;
}

template <class T, class Observer>
Subscription World::on_change(std::string name, const Trigger& trigger, Observer observer) {
  static_assert(std::is_invocable_v<const Observer&, World&, const Change<T>&>,
                "this observer must take (World&, const Change<T>&)");
  return observe_rows(std::move(name), trigger,
                      [this, observer = std::move(observer)](const Notification& row) {
                        const Entity entity = row.entities[0];
                        if constexpr (detail::Relation<T>) {
                          const T& value = *static_cast<const T*>(row.records[0]);
                          observer(*this, Change<T>{entity, row.targets[0], row.cause, value});
                        } else if constexpr (detail::Addressable<T>) {
                          observer(*this, Change<T>{entity, {}, row.cause, *peek<T>(entity)});
                        } else {
                          observer(*this, Change<T>{entity, {}, row.cause, get<T>(entity)});
                        }
                      });
}

}  // namespace orrery
