#include "watch/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <orrery/host/each_where.hpp>

namespace orrery::server {
namespace {

/// A ball fills so little of its cells that each entity in it is worth this many tests.
constexpr std::int64_t tests_a_hit = 8;
/// Bounds a shard's memory before any view's limit has been looked at.
constexpr std::size_t most_shard_bytes = 32 * mebibyte;

/// Every field of a table component that some net asks for.
std::vector<QueryRead::Part> table_parts_of(std::span<const Sweep::Net> nets) {
  std::vector<QueryRead::Part> all;
  for (const Sweep::Net& net : nets) {
    for (const auto& [type, fields] : net.parts) {
      if (type->kind() != Kind::component) continue;
      auto part = std::ranges::find(all, type, &QueryRead::Part::type);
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
  for (std::size_t shard = 0; shard <= most_shards; ++shard) {
    const std::size_t rows = rows_before.back() * shard / most_shards;
    bounds.push_back(std::ranges::lower_bound(rows_before, rows) - rows_before.begin());
  }
  return bounds;
}

}  // namespace

std::shared_ptr<const Haul> Sweep::run(Simulation& simulation, std::span<const FieldRef> axes,
                                       const Selector& selector, std::vector<Ball> balls,
                                       std::vector<Net> nets) {
  const World& world = simulation.world();
  nets_ = std::move(nets);
  any_nearest_ = std::ranges::any_of(nets_, [](const Net& net) { return net.nearest != 0; });
  balls_ = std::move(balls);
  coverage_.assign(axes, balls_);
  if (!coverage_.lists_balls()) return nullptr;

  const host::CompiledQuery sieve(world, with_axes(selector, axes));
  const std::vector<host::ChunkView> chunks = sieve.chunks();
  const std::vector<std::size_t> bounds = cut(chunks);
  const std::vector<QueryRead::Part> parts = table_parts_of(nets_);
  patience_ = static_cast<std::int64_t>(world.size() / 4 + window_rows);
  gave_up_ = false;
  const std::size_t row_bytes =
      fixed_row_bytes(parts) + parts.size() + (any_nearest_ ? sizeof(double) : 0);
  most_hits_ = most_shard_bytes / row_bytes;
  drafts_.resize(std::min(simulation.workers(), most_shards));
  std::vector<Haul::Shard> shards(most_shards);
  std::atomic<std::size_t> next_shard = 0;
  simulation.spread(drafts_.size(), [&](std::size_t worker) {
    Draft& draft = drafts_[worker];
    for (std::size_t shard = 0; (shard = next_shard++) < shards.size();) {
      draft.sheet.reset(parts);
      draft.hits.clear();
      draft.distances.clear();
      draft.counts.assign(nets_.size(), 0);
      for (std::size_t chunk = bounds[shard]; chunk < bounds[shard + 1] && !gave_up_; ++chunk) {
        each_window(sieve, chunks[chunk],
                    [&](const host::ChunkView& window) { pass(world, window, draft); });
      }
      shards[shard].sheet.reset(parts);
      if (!gave_up_) sort_by_net(draft, shards[shard]);
    }
  });

  if (gave_up_) return nullptr;
  std::vector<std::uint32_t> nearest(nets_.size());
  std::ranges::transform(nets_, nearest.begin(), &Net::nearest);
  return std::make_shared<Haul>(world, std::move(shards), std::move(nearest), row_bytes,
                                responses_);
}

void Sweep::pass(const World& world, const host::ChunkView& window, Draft& draft) {
  if (gave_up_) return;
  Coverage::Candidates& found = draft.candidates;
  coverage_.find(world, window, found);
  const std::size_t first_hit = draft.hits.size();
  const std::span<const Coverage::Link> links = coverage_.links();
  std::array<Hit, window_rows> tries;
  std::size_t count = 0;
  for (std::uint32_t candidate = 0; candidate < found.count; ++candidate) {
    for (std::uint32_t link = found.links[candidate]; link != 0; link = links[link].next) {
      tries[count++] = {links[link].ball, candidate};
      if (count == tries.size() &&
          !test(window, std::span(tries).first(std::exchange(count, 0)), draft))
        return;
    }
  }
  if (!test(window, std::span(tries).first(count), draft)) return;

  // Hits are in the order of their candidates, each of which goes on the sheet once.
  std::uint32_t held = 0;
  std::uint32_t last = ~0U;
  std::array<std::uint32_t, window_rows> rows;
  for (Hit& hit : std::span(draft.hits).subspan(first_hit)) {
    if (std::exchange(last, hit.row) != hit.row) rows[held++] = found.rows[hit.row];
    hit.row = draft.sheet.size() + held - 1;
  }
  draft.sheet.append(window, std::span(rows).first(held));
}

bool Sweep::test(const host::ChunkView& window, std::span<const Hit> tries, Draft& draft) {
  const Coverage::Candidates& found = draft.candidates;
  const auto position_of = [&](const Hit& hit) {
    return std::array{found.coordinates[0][hit.row], found.coordinates[1][hit.row],
                      found.coordinates[2][hit.row]};
  };
  const auto inside = [&](std::uint32_t i) {
    const Ball& ball = balls_[tries[i].net];
    return ball.squared_distance_to(position_of(tries[i])) <= ball.radius * ball.radius;
  };
  std::int64_t kept = 0;
  host::each_where(tries.size(), inside, [&](std::uint32_t i) {
    const Hit hit = tries[i];
    const Net& net = nets_[hit.net];
    if (!is_finite(position_of(hit))) return;
    if (net.sieve != nullptr && !net.sieve->matches(window, found.rows[hit.row])) return;
    if (++draft.counts[hit.net] <= net.nearest || net.nearest == 0) ++kept;
    draft.hits.push_back(hit);
    if (any_nearest_)
      draft.distances.push_back(balls_[hit.net].squared_distance_to(position_of(hit)));
  });
  const std::int64_t spent = std::ssize(tries) - kept * tests_a_hit;
  patience_ -= spent;
  if (patience_ < 0 || draft.hits.size() > most_hits_) gave_up_ = true;
  return !gave_up_;
}

void Sweep::sort_by_net(Draft& draft, Haul::Shard& shard) {
  shard.ends.resize(draft.counts.size());
  std::exclusive_scan(draft.counts.begin(), draft.counts.end(), shard.ends.begin(), 0U);
  draft.rows_by_net.resize(draft.hits.size());
  shard.distances.resize(draft.distances.size());
  for (std::size_t i = 0; i < draft.hits.size(); ++i) {
    const std::uint32_t place = shard.ends[draft.hits[i].net]++;
    draft.rows_by_net[place] = draft.hits[i].row;
    if (!shard.distances.empty()) shard.distances[place] = draft.distances[i];
  }
  shard.sheet.assign(draft.sheet, draft.rows_by_net);
}

}  // namespace orrery::server
