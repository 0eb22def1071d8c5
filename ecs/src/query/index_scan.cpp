#include "query/index_scan.hpp"

#include <algorithm>
#include <utility>

#include "storage/ordered_index.hpp"

namespace orrery::detail {
namespace {

/// An entry of an index costs about as much to follow as this many rows do to scan.
constexpr std::size_t rows_per_entry = 256;
constexpr std::size_t always_few = 16;

/// The bounds that comparisons put on one field. Both are included.
struct KeyBounds {
  std::optional<IndexKey> low;
  std::optional<IndexKey> high;
};

KeyBounds bounds_on(const FieldRef& field, std::span<const Comparison> where) {
  using Op = Comparison::Op;
  KeyBounds bounds;
  for (const auto& [compared, op, value] : where) {
    if (compared != field || op == Op::not_equal) continue;
    const IndexKey key = key_in_cell(type_of(value), cell_of(value));
    if (!key.ordered) continue;
    if (op != Op::less && op != Op::less_equal)
      bounds.low = std::max(bounds.low.value_or(key), key);
    if (op != Op::greater && op != Op::greater_equal) {
      bounds.high = std::min(bounds.high.value_or(key), key);
    }
  }
  return bounds;
}

std::optional<std::vector<Entity>> entities_within(const OrderedIndex& index,
                                                   const KeyBounds& bounds, std::size_t most) {
  if (!bounds.low && !bounds.high) return std::nullopt;
  std::vector<Entity> entities;
  for (auto entry = bounds.low ? index.lower_bound(*bounds.low) : index.begin();
       entry != index.end() && (!bounds.high || entry->key() <= *bounds.high); ++entry) {
    if (entities.size() == most) return std::nullopt;
    entities.push_back(entry->entity);
  }
  return entities;
}

std::size_t most_worth_following(const OrderedIndex& index) {
  return always_few + index.size() / rows_per_entry;
}

}  // namespace

bool has_few_candidates(const Storage& storage, std::span<const Comparison> where,
                        std::size_t most) {
  return std::ranges::any_of(storage.indexes.all(), [&](const auto& index) {
    const KeyBounds bounds = bounds_on(index->field(), where);
    return entities_within(*index, bounds, std::min(most, most_worth_following(*index)))
        .has_value();
  });
}

std::optional<std::vector<Entity>> candidates_by_index(const Storage& storage,
                                                       std::span<const Comparison> where) {
  std::optional<std::vector<Entity>> fewest;
  for (const auto& index : storage.indexes.all()) {
    const std::size_t most = fewest ? fewest->size() : most_worth_following(*index);
    auto found = entities_within(*index, bounds_on(index->field(), where), most);
    if (found) fewest = std::move(found);
  }
  if (!fewest) return std::nullopt;
  std::ranges::sort(*fewest, {}, [&](Entity entity) {
    const RowRange row = storage.entities.find(entity);
    return std::pair(row.chunk->archetype->listing, row.chunk->rows_before + row.row);
  });
  return fewest;
}

}  // namespace orrery::detail
