#include "world/world_core.hpp"

#include <bit>

#include "orrery/accessor.hpp"
#include "orrery/chunk.hpp"
#include "orrery/detail/component_params.hpp"
#include "orrery/host/world_names.hpp"
#include "schema/errors.hpp"
#include "schema/validation.hpp"

namespace orrery::detail {
namespace {

WorldOptions checked(WorldOptions options) {
  if (!std::has_single_bit(options.chunk_bytes) || options.chunk_bytes < std::size_t{16} << 10 ||
      options.chunk_bytes > std::size_t{64} << 20) {
    throw invalid_argument("chunk_bytes is " + std::to_string(options.chunk_bytes) +
                           ", but must be a power of two from 16384 (16 KiB) to 67108864 (64 MiB)");
  }
  if (options.max_entities > std::size_t{1} << 31) {
    throw invalid_argument("max_entities is " + std::to_string(options.max_entities) +
                           ", but can be at most 2147483648");
  }
  if (options.reclaimed_per_tick == 0)
    throw invalid_argument("reclaimed_per_tick must be at least 1");
  if (!options.name.empty() && !host::is_world_name(options.name)) {
    throw invalid_argument(quote(options.name) +
                           " cannot name a world: use up to 63 small letters, digits and '-'");
  }
  return options;
}

}  // namespace

WorldCore::WorldCore(const WorldOptions& given) : options(checked(given)) {}

const Type& WorldCore::define(TypeDefinition definition) {
  definition.schema = validated(std::move(definition.schema), options.max_fields);
  if (const Type* known = registry.find_matching(definition)) {
    // The registry is not written while systems run, since other workers may be reading it.
    if (!mutations.locked) registry.claim(*known, definition.struct_name);
    return *known;
  }
  if (mutations.locked) {
    throw failed_precondition(definition.schema.name +
                              " is not defined, and cannot be while systems run; " +
                              "name it in a parameter, or in App::define");
  }
  const Type& type = registry.add(std::move(definition));
  storage.add_type(type);
  events.add_type(type);
  return type;
}

const Type& WorldCore::resolve_uncached(const TypeKey& key) {
  TypeDefinition definition = define_struct(*key.descriptor);
  definition.schema.name = std::string(unqualified(definition.schema.name));
  const Type& type = define(std::move(definition));
  // The cache is not written while systems run, since other workers may be reading it.
  if (!mutations.locked) registry.cache(key, type);
  return type;
}

FieldRef WorldCore::resolve(const MemberKey& member) {
  const Type& type = resolve(*member.owner);
  const auto* const record = static_cast<const std::byte*>(type.layout().defaults());
  const auto offset = static_cast<const std::byte*>(member.address_in(record)) - record;
  return {&type, field_at_offset(type, static_cast<std::size_t>(offset))};
}

// The rest of this file implements the functions that the public headers' templates call.

const WorldSecret& secret_of(const World& world) { return WorldCore::of(world).secret; }

void throw_written_twice(const Type& type) {
  throw failed_precondition(
      "a field of " + type.name() +
      " was written both through the loop's reference, which is to a copy, and by " +
      "another way, so one write would be lost; use one of them for the row in hand");
}

void assign_component(World& world, Entity entity, ComponentRef ref) {
  WorldCore& core = WorldCore::of(world);
  ref.type = &core.resolve(*ref.key);
  if (core.mutations.locked) return overwrite(core.storage, *ref.type, entity, ref.record);
  core.mutations.set({&entity, 1}, {&ref, 1});
}

}  // namespace orrery::detail
