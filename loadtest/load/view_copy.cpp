#include "load/view_copy.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace orrery::load {
namespace {

/// Copies each row's columns into the position that `position_for(entity)` returns, and skips the
/// row if that is null.
template <class Place>
void read_table(const v1::Table& table, Place position_for) {
  std::array<const float*, 3> columns{};
  for (const v1::Column& column : table.columns()) {
    if (column.floats_size() != table.entities_size()) {
      throw std::runtime_error("the column " + column.field() + " does not fit its table");
    }
    columns.at(column.field().back() - 'x') = column.floats().data();
  }
  for (int row = 0; row < table.entities_size(); ++row) {
    Position* const position = position_for(table.entities(row));
    for (std::size_t axis = 0; position != nullptr && axis < columns.size(); ++axis) {
      if (columns[axis] != nullptr)
        (*position)[axis] = std::bit_cast<std::uint32_t>(columns[axis][row]);
    }
  }
}

double coordinate(const Position& position, std::size_t axis) {
  return std::bit_cast<float>(position[axis]);
}
double x_of(const EntityPosition& entry) { return coordinate(entry.position, 0); }

}  // namespace

void ViewCopy::apply(const v1::ViewDelta& delta) {
  for (const std::uint64_t entity : delta.left())
    unknown_entity_changes_ += 1 - positions_.erase(entity);
  for (const v1::Table& table : delta.entered()) {
    read_table(table, [&](std::uint64_t entity) { return &(positions_[entity] = {}); });
  }
  for (const v1::Table& table : delta.updated()) {
    for (const std::uint64_t entity : table.entities()) positions_.prefetch(entity);
    read_table(table, [&](std::uint64_t entity) -> Position* {
      const auto found = positions_.find(entity);
      if (found != positions_.end()) return &found->second;
      ++unknown_entity_changes_;
      return nullptr;
    });
  }
  if (!delta.error().empty()) {
    throw std::runtime_error("view " + std::to_string(delta.view()) + ": " + delta.error());
  }
}

std::uint64_t ViewCopy::mismatches(std::span<const EntityPosition> expected) const {
  std::uint64_t wrong = 0;
  std::uint64_t surplus = positions_.size();
  for (const auto& [entity, position] : expected) {
    const auto found = positions_.find(entity);
    if (found != positions_.end()) --surplus;
    if (found == positions_.end() || found->second != position) ++wrong;
  }
  return wrong + surplus + unknown_entity_changes_;
}

PositionIndex::PositionIndex(std::span<const v1::Table> tables) {
  for (const v1::Table& table : tables) {
    read_table(table, [&](std::uint64_t entity) {
      return &by_x_.emplace_back(EntityPosition{entity}).position;
    });
  }
  std::ranges::sort(by_x_, {}, x_of);
  for (const auto& [entity, position] : by_x_) positions_.emplace(entity, position);
}

std::vector<EntityPosition> PositionIndex::within_radius(std::uint64_t entity,
                                                         double radius) const {
  const auto center = positions_.find(entity);
  if (center == positions_.end()) return {};
  const double x = coordinate(center->second, 0);
  const double z = coordinate(center->second, 2);
  std::vector<EntityPosition> inside;
  const auto end = std::ranges::upper_bound(by_x_, x + radius + 1, {}, x_of);
  for (auto candidate = std::ranges::lower_bound(by_x_, x - radius - 1, {}, x_of); candidate != end;
       ++candidate) {
    const double dx = x_of(*candidate) - x;
    const double dz = coordinate(candidate->position, 2) - z;
    if (dx * dx + dz * dz <= radius * radius) inside.push_back(*candidate);
  }
  return inside;
}

std::vector<EntityPosition> PositionIndex::nearest(std::uint64_t entity, std::size_t count) const {
  const auto center = positions_.find(entity);
  if (center == positions_.end()) return {};
  const auto rank = [&](const EntityPosition& other) {
    const double dx = x_of(other) - coordinate(center->second, 0);
    const double dz = coordinate(other.position, 2) - coordinate(center->second, 2);
    return std::pair(dx * dx + dz * dz, other.entity);
  };
  std::vector<EntityPosition> kept(std::min(count, by_x_.size()));
  std::ranges::partial_sort_copy(by_x_, kept, {}, rank, rank);
  return kept;
}

std::vector<EntityPosition> PositionIndex::nearest_in_space(std::uint64_t entity,
                                                            std::size_t count) const {
  const auto center = positions_.find(entity);
  if (center == positions_.end()) return {};
  const auto rank = [&](const EntityPosition& other) {
    double squared = 0;
    for (std::size_t axis = 0; axis < other.position.size(); ++axis) {
      const double offset = coordinate(other.position, axis) - coordinate(center->second, axis);
      squared += offset * offset;
    }
    return std::pair(squared, other.entity);
  };
  // Scans a slab around x, which widens until no entity outside it can be among the nearest.
  const double x = coordinate(center->second, 0);
  std::vector<EntityPosition> kept(std::min(count, by_x_.size()));
  for (double reach = 1;; reach *= 4) {
    const std::span slab(std::ranges::lower_bound(by_x_, x - reach, {}, x_of),
                         std::ranges::upper_bound(by_x_, x + reach, {}, x_of));
    std::ranges::partial_sort_copy(slab, kept, {}, rank, rank);
    if (slab.size() == by_x_.size()) return kept;
    if (slab.size() >= count && rank(kept.back()).first < reach * reach) return kept;
  }
}

}  // namespace orrery::load
