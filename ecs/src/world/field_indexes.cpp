// The calls of World, of FieldIndex and of orrery/host/indexes.hpp that reach a world's indexes.
#include "orrery/host/indexes.hpp"

#include "query/index_scan.hpp"
#include "schema/component_ref_fields.hpp"
#include "storage/ordered_index.hpp"
#include "storage/uniqueness.hpp"
#include "world/game_code_scope.hpp"
#include "world/world_core.hpp"

namespace orrery {

void World::add_index(const detail::MemberKey& member, bool unique) {
  core_->mutations.require_idle("add an index");
  if (detail::GameCodeScope::current() != nullptr) {
    throw detail::failed_precondition(
        "an index is no part of a stored world, so add it in the build function");
  }
  // It would not hold their values, so they might be unable to come back.
  if (unique && storage_->entities.occupied_count() != storage_->entities.alive_count()) {
    throw detail::failed_precondition(
        "cannot add a unique index while entities are in transit; add it in the build function");
  }
  storage_->indexes.add(core_->resolve(member), unique);
}

const detail::OrderedIndex& detail::index_of(const World& world, const MemberKey& member) {
  WorldCore& core = WorldCore::of(world);
  const FieldRef field = core.resolve(member);
  if (const OrderedIndex* index = core.storage.indexes.find(*field.type, field.index))
    return *index;
  throw invalid_argument(field.full_name() +
                         " has no index; call App::index or App::unique_index before any code "
                         "uses it");
}

const detail::OrderedIndex& detail::use_index(Signature& signature, const MemberKey& member) {
  const OrderedIndex& index = index_of(*signature.world, member);
  signature.use_anywhere(index.type(), false);
  signature.accesses.back().by_index = true;
  return index;
}

std::vector<host::IndexInfo> host::list_indexes(const World& world) {
  std::vector<IndexInfo> infos;
  for (const auto& index : detail::WorldCore::of(world).storage.indexes.all()) {
    infos.push_back({index->field(), index->unique()});
  }
  return infos;
}

bool host::is_narrowed_by_index(const World& world, const Selector& selector, std::size_t most) {
  return detail::has_few_candidates(detail::WorldCore::of(world).storage, selector.where, most);
}

void host::require_unique(const World& world, std::span<const Entity> entities, const Patch& patch,
                          bool removed_first) {
  const detail::ComponentRef ref = detail::ref_to_patch(patch);
  detail::require_unique(detail::WorldCore::of(world).storage,
                         {.entities = entities, .refs = {&ref, 1}, .from_defaults = removed_first});
}

}  // namespace orrery
