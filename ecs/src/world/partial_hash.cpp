#include "orrery/host/partial_hash.hpp"

#include <atomic>
#include <vector>

#include "storage/hash.hpp"
#include "world/world_core.hpp"

namespace orrery::host {

using namespace detail;

PartialHash::PartialHash(const World& world, std::span<const Type* const> left_out,
                         const ParallelFor& parallel_for)
    : entities_(world.size()), assets_(WorldCore::of(world).assets.hash()) {
  const Storage& storage = WorldCore::of(world).storage;
  const std::span<const Type* const> types = world.types();
  std::vector<bool> is_left_out(types.size());
  for (const Type* type : left_out) is_left_out[type->id()] = true;

  std::vector<std::function<std::uint64_t()>> terms{[&] { return digest_timers(storage.timers); }};
  for (const Type* type : types) {
    if (!is_table(*type)) terms.emplace_back([&, type] { return hash_of_records(storage, *type); });
  }
  for (const auto& archetype : storage.archetypes.all()) {
    for (const Type* type : archetype->types()) {
      if (is_left_out[type->id()]) continue;
      for (const auto& chunk : archetype->chunks()) {
        terms.emplace_back([&chunk, type] { return hash_of_component(*type, *chunk); });
      }
    }
  }
  std::atomic<std::uint64_t> sum = 0;
  parallel_for(terms.size(), [&](std::size_t term) { sum += terms[term](); });
  sum_ = sum;
}

void PartialHash::add_entities(std::span<const Entity> entities) { sum_ += hash_of_ids(entities); }

void PartialHash::add_component(const Type& type, std::span<const Entity> entities,
                                std::span<const void* const> columns) {
  std::vector<ColumnView> views;
  for (const FieldLayout& field : type.layout().fields()) {
    views.push_back(
        {static_cast<std::byte*>(const_cast<void*>(columns[views.size()])), field.bytes});
  }
  sum_ += hash_of_component(type, entities, views);
}

std::uint64_t PartialHash::finish() const { return hash_of_sum(sum_, entities_) + assets_; }

}  // namespace orrery::host
