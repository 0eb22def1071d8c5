#include "state/apply_write.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <orrery/host/indexes.hpp>
#include <set>

#include "base/status.hpp"
#include "state/expectations.hpp"
#include "state/rows.hpp"

namespace orrery::server {
namespace {

void require_targets(const World& world, std::span<const RelationValue> links) {
  for (const RelationValue& link : links) {
    if (world.alive(link.target)) continue;
    throw StatusError(Code::not_found, fmt::format("entity {}, the target of {}, is not alive",
                                                   link.target.id(), link.value.type().name()));
  }
}

/// Edits are of compound fields, which have no index, so the patches show all that matters.
void require_unique_values(const World& world, const UpdateWrite& update) {
  for (const Patch& patch : update.set) {
    const bool removed_first = std::ranges::count(update.remove, &patch.type()) != 0;
    host::require_unique(world, update.entities, patch, removed_first);
  }
}

/// Returns where the update's edits of a type start from: nowhere if it removes the type first.
StoredValue stored_values(const World& world, const UpdateWrite& update, const Type& type) {
  if (type.kind() == Kind::resource) {
    return [value = world.resource(type)](const FieldRef& field, std::size_t /*row*/) {
      return std::get<Packed>(value.get(field.index));
    };
  }
  if (std::ranges::count(update.remove, &type) != 0) return nullptr;
  return [&world, &update](const FieldRef& field, std::size_t row) {
    const Entity entity = update.entities[row];
    if (!world.has(entity, *field.type)) return std::get<Packed>(field.field().default_value);
    return std::move(world.gather({&entity, 1}, field).as<Packed>()[0]);
  };
}

/// Returns the update's patches that have edits, with the results of those in them.
std::map<const Type*, Patch> resolve_edits(const World& world, const UpdateWrite& update,
                                           ValueBudget& budget) {
  std::map<const Type*, Patch> resolved;
  StoredValue stored;
  for (const FieldEdit& edit : update.edits) {
    const Type& type = *edit.field.type;
    const bool is_resource = type.kind() == Kind::resource;
    if (!resolved.contains(&type)) {
      const auto is_own = [&](const Patch& patch) { return &patch.type() == &type; };
      resolved.emplace(&type,
                       *std::ranges::find_if(is_resource ? update.resources : update.set, is_own));
      stored = stored_values(world, update, type);
    }
    resolve_edit(edit, is_resource ? 1 : update.entities.size(), stored, budget,
                 resolved.at(&type));
  }
  return resolved;
}

/// Returns the entries of a patch whose field passes `keeps`, for some of its rows.
template <class Keeps>
Patch patch_subset(const Patch& patch, std::span<const std::size_t> rows, const Keeps& keeps) {
  Patch subset(patch.type());
  for (const Patch::Entry& entry : patch.entries()) {
    if (!keeps(entry.field)) continue;
    if (entry.shared) {
      subset.set(entry.field, entry.values.at(0));
      continue;
    }
    Column values(entry.values.type(), rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) values.set(i, entry.values.at(rows[i]));
    subset.set(entry.field, std::move(values));
  }
  return subset;
}

/// Writes a patch that has edits. Their results come from the stored values, so they must be
/// written before an observer can change those. The rest of the patch waits for its turn.
class EditedPatch {
 public:
  EditedPatch(World& world, const UpdateWrite& update, Patch resolved)
      : world_(world), update_(update), patch_(std::move(resolved)) {
    const Type& type = patch_.type();
    for (const FieldEdit& edit : update.edits) {
      if (edit.field.type == &type) edited_.insert(edit.field.index);
    }
    if (type.kind() == Kind::resource) {
      stored_ = {0};
      return;
    }
    const bool removed = std::ranges::count(update.remove, &type) != 0;
    for (std::size_t row = 0; row < update.entities.size(); ++row) {
      (!removed && world.has(update.entities[row], type) ? stored_ : added_).push_back(row);
    }
  }

  /// This adds no component, so it runs no observer.
  void write_stored_edits() const {
    write(stored_, [&](std::size_t field) { return edited_.contains(field); });
  }

  void write_rest() const {
    write(stored_, [&](std::size_t field) { return !edited_.contains(field); });
    if (!added_.empty()) write(added_, [](std::size_t /*field*/) { return true; });
  }

 private:
  template <class Keeps>
  void write(std::span<const std::size_t> rows, const Keeps& keeps) const {
    const Patch subset = patch_subset(patch_, rows, keeps);
    if (subset.type().kind() == Kind::resource) return world_.set_resource(subset);
    std::vector<Entity> entities;
    entities.reserve(rows.size());
    for (const std::size_t row : rows) entities.push_back(update_.entities[row]);
    world_.set_many(entities, subset);
  }

  World& world_;
  const UpdateWrite& update_;
  Patch patch_;
  std::set<std::size_t> edited_;
  /// The rows that have the component and keep it, and the rows that get it anew. A resource is
  /// one row of the first kind.
  std::vector<std::size_t> stored_;
  std::vector<std::size_t> added_;
};

/// Returns the new values, for each amendment and within that for each source.
std::vector<Value> resolve_amendments(const World& world, const UpdateWrite& update,
                                      ValueBudget& budget) {
  std::vector<Value> values;
  for (const Amendment& amendment : update.amend) {
    for (const Entity source : update.entities) {
      Value& value = values.emplace_back(amended_relation(world, source, amendment));
      edit_fields(value, amendment.edits, budget);
      budget.take(memory_bytes(value), amendment.type->name());
    }
  }
  return values;
}

void relate_all(World& world, std::span<const Entity> sources,
                std::span<const RelationValue> links) {
  for (const RelationValue& link : links) {
    for (const Entity source : sources) world.relate(source, link.target, link.value);
  }
}

void unrelate_all(World& world, std::span<const Entity> sources, const Term& pattern) {
  if (!pattern.target) return world.remove_many(sources, *pattern.type);
  if (!world.alive(*pattern.target)) return;
  for (const Entity source : sources) world.unrelate(source, *pattern.target, *pattern.type);
}

}  // namespace

void throw_not_alive(Entity entity) {
  throw StatusError(Code::not_found, fmt::format("entity {} is not alive", entity.id()));
}

void require_alive(const World& world, std::span<const Entity> entities) {
  for (const Entity entity : entities) {
    if (!world.alive(entity)) throw_not_alive(entity);
  }
}

std::vector<Entity> apply_spawn(World& world, const SpawnWrite& spawn) {
  require_targets(world, spawn.relations);
  std::vector<Entity> entities = world.spawn_many(spawn.count, spawn.components);
  relate_all(world, entities, spawn.relations);
  return entities;
}

std::uint64_t apply_despawn(World& world, const DespawnWrite& despawn) {
  if (despawn.selector) return world.despawn_many(world.select(*despawn.selector));
  if (!despawn.ignore_missing) require_alive(world, despawn.entities);
  return world.despawn_many(despawn.entities);
}

void apply_cancel(World& world, const CancelTimerWrite& cancel) {
  if (world.cancel(cancel.timer)) return;
  throw StatusError(Code::not_found, fmt::format("timer {} is not waiting",
                                                 static_cast<std::uint64_t>(cancel.timer)));
}

void apply_update(World& world, const UpdateWrite& update) {
  require_alive(world, update.entities);
  require_targets(world, update.relate);
  require_expectations(world, update);
  require_unique_values(world, update);
  ValueBudget budget = update.edit_budget;
  const std::vector<Value> amended = resolve_amendments(world, update, budget);
  std::map<std::string_view, EditedPatch> edited;
  for (auto& [type, patch] : resolve_edits(world, update, budget)) {
    edited.try_emplace(type->name(), world, update, std::move(patch));
  }
  const auto write = [&](const Patch& patch) {
    const auto found = edited.find(patch.type().name());
    if (found != edited.end()) return found->second.write_rest();
    patch.type().kind() == Kind::resource ? world.set_resource(patch)
                                          : world.set_many(update.entities, patch);
  };

  // What was made from stored values goes first. No observer runs until `remove`.
  auto value = amended.begin();
  for (const Amendment& amendment : update.amend) {
    for (const Entity source : update.entities) world.relate(source, amendment.target, *value++);
  }
  for (const auto& [name, patch] : edited) patch.write_stored_edits();
  for (const Type* type : update.remove) world.remove_many(update.entities, *type);
  for (const Term& pattern : update.unrelate) unrelate_all(world, update.entities, pattern);
  for (const Patch& patch : update.set) write(patch);
  relate_all(world, update.entities, update.relate);
  for (const Patch& patch : update.resources) write(patch);
}

}  // namespace orrery::server
