#include "views/sweep.hpp"

#include <algorithm>
#include <numeric>
#include <orrery/host/each_where.hpp>

namespace orrery::server {
namespace {

/// A sphere covers only part of its cells, so each hit pays for this many tests.
constexpr std::int64_t tests_per_hit = 8;
/// Bounds a shard's memory, since the views' own limits are checked only after the sweep.
constexpr std::size_t max_shard_bytes = 32 * mebibyte;
/// The most pairs of an entity and a sphere that are tested at a time.
constexpr std::size_t max_pairs = 512;

/// Every table component that some query asks for, with the batched fields among those asked for.
std::vector<ComponentFields> table_projection_of(std::span<const Sweep::RegionQuery> queries) {
  std::vector<ComponentFields> all;
  for (const Sweep::RegionQuery& query : queries) {
    for (const auto& [type, fields] : query.projection) {
      if (type->kind() != Kind::component) continue;
      auto component = std::ranges::find(all, type, &ComponentFields::type);
      if (component == all.end()) component = all.insert(component, {type});
      for (const FieldRef& field : fields) {
        if (!is_batched(field)) continue;
        const auto slot =
            std::ranges::lower_bound(component->fields, field.index, {}, &FieldRef::index);
        if (slot == component->fields.end() || *slot != field)
          component->fields.insert(slot, field);
      }
    }
  }
  return all;
}

/// Splits the chunks into shards of about equal rows. Returns each start, and then the end.
std::vector<std::size_t> shard_bounds(std::span<const host::ChunkView> chunks) {
  std::vector<std::size_t> rows_before{0};
  for (const auto& chunk : chunks) rows_before.push_back(rows_before.back() + chunk.size());
  std::vector<std::size_t> bounds;
  for (std::size_t shard = 0; shard <= max_shards; ++shard) {
    const std::size_t rows = rows_before.back() * shard / max_shards;
    bounds.push_back(std::ranges::lower_bound(rows_before, rows) - rows_before.begin());
  }
  return bounds;
}

}  // namespace

std::shared_ptr<const SweepResult> Sweep::run(const StateMachine& state,
                                              std::span<const FieldRef> axes,
                                              const Selector& selector,
                                              std::span<const Sphere> spheres,
                                              std::vector<RegionQuery> queries) {
  const World& world = state.world();
  queries_ = std::move(queries);
  any_nearest_ =
      std::ranges::any_of(queries_, [](const RegionQuery& query) { return query.nearest != 0; });
  set_spheres(spheres);
  grid_.assign(axes, spheres);
  if (!grid_.lists_spheres()) return nullptr;

  const host::CompiledQuery compiled(world, with_axes(selector, axes));
  const std::vector<host::ChunkView> chunks = compiled.chunks();
  const std::vector<std::size_t> bounds = shard_bounds(chunks);
  const std::vector<ComponentFields> projection = table_projection_of(queries_);
  misses_left_ = static_cast<std::int64_t>(world.size() / 4 + window_rows);
  gave_up_ = false;
  const std::size_t row_bytes =
      fixed_row_bytes(projection) + projection.size() + (any_nearest_ ? sizeof(double) : 0);
  max_hits_ = max_shard_bytes / row_bytes;
  scratch_.resize(std::min(state.workers(), max_shards));
  std::vector<SweepResult::Shard> shards(max_shards);
  std::atomic<std::size_t> next_shard = 0;
  state.parallel_for(scratch_.size(), [&](std::size_t worker) {
    Scratch& scratch = scratch_[worker];
    for (std::size_t shard = 0; (shard = next_shard++) < shards.size();) {
      scratch.batch.reset(projection);
      scratch.hits.clear();
      scratch.distances.clear();
      scratch.counts.assign(queries_.size(), 0);
      for (std::size_t chunk = bounds[shard]; chunk < bounds[shard + 1] && !gave_up_; ++chunk) {
        each_window(compiled, chunks[chunk],
                    [&](const host::ChunkView& window) { scan_window(world, window, scratch); });
      }
      shards[shard].batch.reset(projection);
      if (!gave_up_) sort_by_query(scratch, shards[shard]);
    }
  });

  if (gave_up_) return nullptr;
  std::vector<std::uint32_t> nearest(queries_.size());
  std::ranges::transform(queries_, nearest.begin(), &RegionQuery::nearest);
  return std::make_shared<SweepResult>(world, std::move(shards), std::move(nearest), row_bytes,
                                       responses_);
}

void Sweep::set_spheres(std::span<const Sphere> spheres) {
  spheres_.clear();
  low_.fill(std::numeric_limits<double>::infinity());
  high_.fill(-std::numeric_limits<double>::infinity());
  for (const Sphere& sphere : spheres) {
    spheres_.push_back({sphere.center, sphere.radius * sphere.radius});
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double center = sphere.center[axis];
      // The margin covers the exact test's rounding, and squares that are too small or too large.
      const double reach = std::isfinite(sphere.radius * sphere.radius)
                               ? (sphere.radius + std::abs(center) * 1e-9) * 1.001 + 1e-150
                               : std::numeric_limits<double>::infinity();
      low_[axis] = std::min(low_[axis], center - reach);
      high_[axis] = std::max(high_[axis], center + reach);
    }
  }
}

bool Sweep::is_beyond_all(const BroadphaseGrid::Candidates& found, std::size_t candidate) const {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double at = found.coordinates[axis][candidate];
    if (at < low_[axis] || at > high_[axis]) return true;
  }
  return false;
}

void Sweep::scan_window(const World& world, const host::ChunkView& window, Scratch& scratch) {
  if (gave_up_) return;
  BroadphaseGrid::Candidates& found = scratch.candidates;
  grid_.find(world, window, found);
  const std::size_t first_hit = scratch.hits.size();
  constexpr std::size_t block = BroadphaseGrid::list_block;
  // In a loop of their own, these loads overlap.
  std::array<std::uint32_t, window_rows> sizes;
  for (std::size_t i = 0; i < found.count; ++i) sizes[i] = grid_.list_size(found.lists[i]);
  std::array<Hit, max_pairs> pairs;
  std::size_t count = 0;
  for (std::uint32_t candidate = 0; candidate < found.count; ++candidate) {
    const std::uint32_t* const spheres = grid_.list_spheres(found.lists[candidate]);
    const std::size_t size = sizes[candidate];
    // The grid wraps around, so far entities share the long lists of a crowd's cells.
    if (size > block && is_beyond_all(found, candidate)) continue;
    // Whole blocks are copied, since a branch on the length of a short list cannot be predicted.
    for (std::size_t first = 0; first < size; first += block) {
      for (std::size_t i = 0; i < block; ++i) pairs[count + i] = {spheres[first + i], candidate};
      count += std::min(block, size - first);
      if (count + block <= max_pairs) continue;
      if (!test(window, std::span(pairs).first(std::exchange(count, 0)), scratch)) return;
    }
  }
  if (!test(window, std::span(pairs).first(count), scratch)) return;

  // Hits are ordered by candidate, and each candidate is appended to the batch only once.
  std::uint32_t held = 0;
  std::uint32_t last = ~0U;
  std::array<std::uint32_t, window_rows> rows;
  for (Hit& hit : std::span(scratch.hits).subspan(first_hit)) {
    if (std::exchange(last, hit.row) != hit.row) rows[held++] = found.rows[hit.row];
    hit.row = scratch.batch.size() + held - 1;
  }
  scratch.batch.append(window, std::span(rows).first(held));
}

bool Sweep::test(const host::ChunkView& window, std::span<const Hit> pairs, Scratch& scratch) {
  const BroadphaseGrid::Candidates& found = scratch.candidates;
  const auto position_of = [&](const Hit& hit) {
    return std::array{found.coordinates[0][hit.row], found.coordinates[1][hit.row],
                      found.coordinates[2][hit.row]};
  };
  std::array<double, max_pairs> distances;
  const auto inside = [&](std::uint32_t i) {
    const PackedSphere& sphere = spheres_[pairs[i].query];
    distances[i] = Sphere{sphere.center}.squared_distance_to(position_of(pairs[i]));
    return distances[i] <= sphere.squared_radius;
  };
  std::int64_t kept = 0;
  host::each_where(pairs.size(), inside, [&](std::uint32_t i) {
    const Hit hit = pairs[i];
    const RegionQuery& query = queries_[hit.query];
    if (!std::isfinite(distances[i]) && !is_finite(position_of(hit))) return;
    if (query.compiled != nullptr && !query.compiled->matches(window, found.rows[hit.row])) return;
    if (++scratch.counts[hit.query] <= query.nearest || query.nearest == 0) ++kept;
    scratch.hits.push_back(hit);
    if (any_nearest_) scratch.distances.push_back(distances[i]);
  });
  const std::int64_t spent = std::ssize(pairs) - kept * tests_per_hit;
  misses_left_ -= spent;
  if (misses_left_ < 0 || scratch.hits.size() > max_hits_) gave_up_ = true;
  return !gave_up_;
}

void Sweep::sort_by_query(Scratch& scratch, SweepResult::Shard& shard) {
  shard.ends.resize(scratch.counts.size());
  std::exclusive_scan(scratch.counts.begin(), scratch.counts.end(), shard.ends.begin(), 0U);
  scratch.rows_by_query.resize(scratch.hits.size());
  shard.distances.resize(scratch.distances.size());
  for (std::size_t i = 0; i < scratch.hits.size(); ++i) {
    const std::uint32_t slot = shard.ends[scratch.hits[i].query]++;
    scratch.rows_by_query[slot] = scratch.hits[i].row;
    if (!shard.distances.empty()) shard.distances[slot] = scratch.distances[i];
  }
  shard.batch.assign(scratch.batch, scratch.rows_by_query);
}

}  // namespace orrery::server
