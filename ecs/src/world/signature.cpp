// Binds the parameters of systems and queries to a world.
#include <algorithm>

#include "orrery/accessor.hpp"
#include "orrery/detail/typed_param.hpp"
#include "world/world_core.hpp"

namespace orrery::detail {

Signature::Signature(World& owner) : world(&owner), storage(&WorldCore::of(owner).storage) {}
Signature::Signature(const Signature& other) = default;
Signature::~Signature() = default;

const Type& Signature::type(const TypeKey& key) const { return WorldCore::of(*world).resolve(key); }

BoundType::BoundType(Signature& signature, const TypeUse& use)
    : storage(signature.storage),
      locator(&storage->entities.locator()),
      clock(&storage->clock.now()),
      type(&signature.type(*use.key)),
      writes(use.writes) {
  switch (use.as) {
    case TypeUse::As::row:
    case TypeUse::As::optional_row:
      signature.use_row(*type, writes, use.as == TypeUse::As::optional_row);
      break;
    case TypeUse::As::anywhere:
      signature.use_anywhere(*type, writes);
      if (is_resource(*type)) resource = storage->resource(*type);
      break;
    case TypeUse::As::emitter:
      signature.accesses.push_back({type, true, Access::Scope::emit});
      break;
    case TypeUse::As::reader:
      signature.use_anywhere(*type, writes);
      EventQueue& queue = WorldCore::of(*signature.world).events.of(*type);
      reader = signature.event_readers.emplace_back(queue.add_reader(writes)).get();
      break;
  }
}

void BoundType::locate_columns(const ParamBase& param, const IterContext& iter, void** columns) {
  const auto& bound = static_cast<const BoundType&>(param);
  std::byte* const first = iter.chunk->columns(*bound.type);
  // With no columns to find, a capacity of 0 leaves every pointer null.
  const std::size_t capacity = first == nullptr ? 0 : iter.chunk->capacity;
  for (const ByteRange& column : bound.type->layout().columns()) {
    *columns++ = column_at(first, capacity, column.offset);
  }
  if (!bound.writes) return;
  ChangeTicks* const ticks = change_ticks_of(*iter.chunk, *bound.type);
  *columns = ticks == nullptr ? nullptr : ticks->rows.data();
}

void use_bundle(Signature& signature, std::span<const TypeKey* const> keys, bool writes) {
  std::vector<const Type*> seen;
  for (const TypeKey* key : keys) {
    const Type& type = signature.type(*key);
    if (std::ranges::count(seen, &type) == 0) signature.use_row(type, writes);
    seen.push_back(&type);
  }
}

}  // namespace orrery::detail
