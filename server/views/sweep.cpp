#include "views/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <orrery/host/each_where.hpp>

namespace orrery::server {
namespace {

/// A sphere fills so little of its cells that each entity in it is worth this many tests.
constexpr std::int64_t tests_a_hit = 8;
/// Bounds a shard's memory before any view's limit has been looked at.
constexpr std::size_t most_shard_bytes = 32 * mebibyte;

/// Every field of a table component that some query asks for.
std::vector<ComponentFields> table_parts_of(std::span<const Sweep::RegionQuery> queries) {
  std::vector<ComponentFields> all;
  for (const Sweep::RegionQuery& query : queries) {
    for (const auto& [type, fields] : query.parts) {
      if (type->kind() != Kind::component) continue;
      auto part = std::ranges::find(all, type, &ComponentFields::type);
      if (part == all.end()) part = all.insert(part, {type});
      for (const std::size_t field : fields) {
        const auto place = std::ranges::lower_bound(part->fields, field);
        if (place == part->fields.end() || *place != field) part->fields.insert(place, field);
      }
    }
  }
  return all;
}

/// Where each shard's chunks start, and the last one's end, so that they have about as many rows.
std::vector<std::size_t> cut(std::span<const host::ChunkView> chunks) {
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
                                              const Selector& selector, std::vector<Sphere> spheres,
                                              std::vector<RegionQuery> queries) {
  const World& world = state.world();
  queries_ = std::move(queries);
  any_nearest_ =
      std::ranges::any_of(queries_, [](const RegionQuery& query) { return query.nearest != 0; });
  spheres_ = std::move(spheres);
  grid_.assign(axes, spheres_);
  if (!grid_.lists_spheres()) return nullptr;

  const host::CompiledQuery compiled(world, with_axes(selector, axes));
  const std::vector<host::ChunkView> chunks = compiled.chunks();
  const std::vector<std::size_t> bounds = cut(chunks);
  const std::vector<ComponentFields> parts = table_parts_of(queries_);
  patience_ = static_cast<std::int64_t>(world.size() / 4 + window_rows);
  gave_up_ = false;
  const std::size_t row_bytes =
      fixed_row_bytes(parts) + parts.size() + (any_nearest_ ? sizeof(double) : 0);
  most_hits_ = most_shard_bytes / row_bytes;
  drafts_.resize(std::min(state.workers(), max_shards));
  std::vector<SweepResult::Shard> shards(max_shards);
  std::atomic<std::size_t> next_shard = 0;
  state.parallel_for(drafts_.size(), [&](std::size_t worker) {
    Draft& draft = drafts_[worker];
    for (std::size_t shard = 0; (shard = next_shard++) < shards.size();) {
      draft.batch.reset(parts);
      draft.hits.clear();
      draft.distances.clear();
      draft.counts.assign(queries_.size(), 0);
      for (std::size_t chunk = bounds[shard]; chunk < bounds[shard + 1] && !gave_up_; ++chunk) {
        each_window(compiled, chunks[chunk],
                    [&](const host::ChunkView& window) { pass(world, window, draft); });
      }
      shards[shard].batch.reset(parts);
      if (!gave_up_) sort_by_query(draft, shards[shard]);
    }
  });

  if (gave_up_) return nullptr;
  std::vector<std::uint32_t> nearest(queries_.size());
  std::ranges::transform(queries_, nearest.begin(), &RegionQuery::nearest);
  return std::make_shared<SweepResult>(world, std::move(shards), std::move(nearest), row_bytes,
                                       responses_);
}

void Sweep::pass(const World& world, const host::ChunkView& window, Draft& draft) {
  if (gave_up_) return;
  BroadphaseGrid::Candidates& found = draft.candidates;
  grid_.find(world, window, found);
  const std::size_t first_hit = draft.hits.size();
  const std::span<const BroadphaseGrid::Link> links = grid_.links();
  std::array<Hit, window_rows> tries;
  std::size_t count = 0;
  for (std::uint32_t candidate = 0; candidate < found.count; ++candidate) {
    for (std::uint32_t link = found.links[candidate]; link != 0; link = links[link].next) {
      tries[count++] = {links[link].sphere, candidate};
      if (count == tries.size() &&
          !test(window, std::span(tries).first(std::exchange(count, 0)), draft))
        return;
    }
  }
  if (!test(window, std::span(tries).first(count), draft)) return;

  // Hits are in the order of their candidates, each of which goes on the batch once.
  std::uint32_t held = 0;
  std::uint32_t last = ~0U;
  std::array<std::uint32_t, window_rows> rows;
  for (Hit& hit : std::span(draft.hits).subspan(first_hit)) {
    if (std::exchange(last, hit.row) != hit.row) rows[held++] = found.rows[hit.row];
    hit.row = draft.batch.size() + held - 1;
  }
  draft.batch.append(window, std::span(rows).first(held));
}

bool Sweep::test(const host::ChunkView& window, std::span<const Hit> tries, Draft& draft) {
  const BroadphaseGrid::Candidates& found = draft.candidates;
  const auto position_of = [&](const Hit& hit) {
    return std::array{found.coordinates[0][hit.row], found.coordinates[1][hit.row],
                      found.coordinates[2][hit.row]};
  };
  const auto inside = [&](std::uint32_t i) {
    const Sphere& sphere = spheres_[tries[i].query];
    return sphere.squared_distance_to(position_of(tries[i])) <= sphere.radius * sphere.radius;
  };
  std::int64_t kept = 0;
  host::each_where(tries.size(), inside, [&](std::uint32_t i) {
    const Hit hit = tries[i];
    const RegionQuery& query = queries_[hit.query];
    if (!is_finite(position_of(hit))) return;
    if (query.compiled != nullptr && !query.compiled->matches(window, found.rows[hit.row])) return;
    if (++draft.counts[hit.query] <= query.nearest || query.nearest == 0) ++kept;
    draft.hits.push_back(hit);
    if (any_nearest_)
      draft.distances.push_back(spheres_[hit.query].squared_distance_to(position_of(hit)));
  });
  const std::int64_t spent = std::ssize(tries) - kept * tests_a_hit;
  patience_ -= spent;
  if (patience_ < 0 || draft.hits.size() > most_hits_) gave_up_ = true;
  return !gave_up_;
}

void Sweep::sort_by_query(Draft& draft, SweepResult::Shard& shard) {
  shard.ends.resize(draft.counts.size());
  std::exclusive_scan(draft.counts.begin(), draft.counts.end(), shard.ends.begin(), 0U);
  draft.rows_by_query.resize(draft.hits.size());
  shard.distances.resize(draft.distances.size());
  for (std::size_t i = 0; i < draft.hits.size(); ++i) {
    const std::uint32_t place = shard.ends[draft.hits[i].query]++;
    draft.rows_by_query[place] = draft.hits[i].row;
    if (!shard.distances.empty()) shard.distances[place] = draft.distances[i];
  }
  shard.batch.assign(draft.batch, draft.rows_by_query);
}

}  // namespace orrery::server
