#include "query/index_scan.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "query/candidates.hpp"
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

/// Visits the entities within the bounds. Gives up, and returns false, if there are over `most`.
template <class Visit>
bool each_within(const OrderedIndex& index, const KeyBounds& bounds, std::size_t most,
                 Visit visit) {
  if (!bounds.low && !bounds.high) return false;
  for (auto entry = bounds.low ? index.lower_bound(*bounds.low) : index.begin();
       entry != index.end() && (!bounds.high || entry->key() <= *bounds.high); ++entry) {
    if (most-- == 0) return false;
    visit(entry->entity);
  }
  return true;
}

std::size_t most_worth_following(const OrderedIndex& index) {
  return always_few + index.size() / rows_per_entry;
}

}  // namespace

bool has_few_candidates(const Storage& storage, std::span<const Comparison> where,
                        std::size_t most) {
  return std::ranges::any_of(storage.indexes.all(), [&](const auto& index) {
    const KeyBounds bounds = bounds_on(index->field(), where);
    return each_within(*index, bounds, std::min(most, most_worth_following(*index)), [](Entity) {});
  });
}

std::optional<std::vector<Entity>> candidates_by_index(const Storage& storage,
                                                       std::span<const Comparison> where,
                                                       std::size_t most) {
  std::optional<std::vector<Entity>> fewest;
  for (const auto& index : storage.indexes.all()) {
    std::vector<Entity> found;
    if (each_within(*index, bounds_on(index->field(), where),
                    std::min(most, most_worth_following(*index)),
                    [&](Entity entity) { found.push_back(entity); })) {
      most = found.size();
      fewest = std::move(found);
    }
  }
  if (!fewest) return std::nullopt;
  std::ranges::sort(*fewest, std::less{}, [&](Entity entity) {
    const RowRange row = storage.entities.find(entity);
    return Candidate(*row.chunk, row.row);
  });
  return fewest;
}

}  // namespace orrery::detail
