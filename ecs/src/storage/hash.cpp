#include "storage/hash.hpp"

#include <numeric>
#include <vector>

#include "schema/digest.hpp"

namespace orrery::detail {
namespace {

std::uint64_t hash_of_chunk(const Chunk& chunk, std::vector<std::uint64_t>& states) {
  const std::span<const Entity> entities(chunk.entities(), chunk.size);
  std::uint64_t sum = 0;
  for (const Entity entity : entities) sum += digest(0, entity.id());

  states.resize(chunk.size);
  for (const Type* type : chunk.archetype->types()) {
    const std::uint64_t name = digest(type->name());
    for (std::size_t row = 0; row < states.size(); ++row) {
      states[row] = digest(name, entities[row].id());
    }
    for (const FieldLayout& field : type->layout().fields()) {
      const ColumnView column = chunk.cells(*type, field, 0);
      if (owns_memory(field.type)) {
        for (std::size_t row = 0; row < states.size(); ++row) {
          states[row] = digest(states[row], field.content(column[row]));
        }
        continue;
      }
      visit_width(field.bytes, [&]<class Bits>(Tag<Bits>) {
        for (std::size_t row = 0; row < states.size(); ++row) {
          states[row] = digest(states[row], load<Bits>(column[row]));
        }
      });
    }
    sum = std::accumulate(states.begin(), states.end(), sum);
  }
  return sum;
}

std::uint64_t hash_of_records(const Storage& storage, const Type& type) {
  const std::uint64_t name = digest(type.name());
  std::uint64_t sum = 0;
  if (is_sparse(type)) {
    storage.sparse(type).each([&](SparseEntry& entry) {
      if (!storage.entities.alive(entry.owner)) return;
      sum += type.layout().digest_record(digest(name, entry.owner.id()), entry.record());
    });
  } else if (is_relation(type)) {
    storage.relations(type).each([&](RelationEntry& entry) {
      const std::uint64_t pair = digest(digest(name, entry.source.id()), entry.target.id());
      sum += type.layout().digest_record(pair, entry.record());
    });
  } else if (is_resource(type)) {
    // A resource with its default value is left out, because merely naming a resource registers it,
    // and that must not change the hash.
    const void* const record = storage.resource(type);
    if (!type.layout().equal(record, type.layout().defaults())) {
      sum = type.layout().digest_record(name, record);
    }
  }
  return sum;
}

}  // namespace

std::uint64_t hash_of(const Storage& storage, std::span<const Type* const> types) {
  std::uint64_t sum = 0;
  std::vector<std::uint64_t> states;
  for (const auto& archetype : storage.archetypes.all()) {
    for (const auto& chunk : archetype->chunks()) sum += hash_of_chunk(*chunk, states);
  }
  for (const Type* type : types) sum += hash_of_records(storage, *type);
  sum += digest_timers(storage.timers);
  return digest(sum, storage.entities.alive_count());
}

}  // namespace orrery::detail
