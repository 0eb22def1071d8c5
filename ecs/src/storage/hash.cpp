#include "storage/hash.hpp"

#include <numeric>
#include <vector>

#include "schema/digest.hpp"

namespace orrery::detail {

std::uint64_t hash_of_ids(std::span<const Entity> entities) {
  std::uint64_t sum = 0;
  for (const Entity entity : entities) sum += digest(0, entity.id());
  return sum;
}

std::uint64_t hash_of_component(const Type& type, std::span<const Entity> entities,
                                std::span<const ColumnView> columns) {
  const std::uint64_t name = digest(type.name());
  std::vector<std::uint64_t> states(entities.size());
  for (std::size_t row = 0; row < states.size(); ++row) {
    states[row] = digest(name, entities[row].id());
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const FieldLayout& field = type.layout().fields()[i];
    const ColumnView column = columns[i];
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
  return std::reduce(states.begin(), states.end());
}

std::uint64_t hash_of_component(const Type& type, const Chunk& chunk) {
  std::vector<ColumnView> columns;
  for (const FieldLayout& field : type.layout().fields()) {
    columns.push_back(chunk.cells(type, field, 0));
  }
  return hash_of_component(type, {chunk.entities(), chunk.size}, columns);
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

std::uint64_t hash_of_sum(std::uint64_t sum, std::size_t entities) { return digest(sum, entities); }

std::uint64_t hash_of(const Storage& storage, std::span<const Type* const> types) {
  std::uint64_t sum = 0;
  for (const auto& archetype : storage.archetypes.all()) {
    for (const auto& chunk : archetype->chunks()) {
      sum += hash_of_ids({chunk->entities(), chunk->size});
      for (const Type* type : archetype->types()) sum += hash_of_component(*type, *chunk);
    }
  }
  for (const Type* type : types) sum += hash_of_records(storage, *type);
  sum += digest_timers(storage.timers);
  return hash_of_sum(sum, storage.entities.alive_count());
}

}  // namespace orrery::detail
