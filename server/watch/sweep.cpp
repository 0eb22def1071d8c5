#include "watch/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace orrery::server {
namespace {

/// A ball fills so little of its cells that each entity in it is worth this many tests.
constexpr std::int64_t tests_a_hit = 8;
/// Bounds a shard's memory before any view's limit has been looked at.
constexpr std::size_t most_hits = 2 << 20;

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
std::vector<std::size_t> cut(std::span<const detail::Block* const> chunks) {
  std::vector<std::size_t> rows_before{0};
  for (const detail::Block* chunk : chunks) rows_before.push_back(rows_before.back() + chunk->size);
  std::vector<std::size_t> bounds;
  for (std::size_t shard = 0; shard <= most_shards; ++shard) {
    const std::size_t rows = rows_before.back() * shard / most_shards;
    bounds.push_back(std::ranges::lower_bound(rows_before, rows) - rows_before.begin());
  }
  return bounds;
}

}  // namespace

bool Sweep::run(Simulation& simulation, std::span<const FieldRef> axes, const Selector& selector,
                std::vector<Ball> balls, std::vector<Net> nets) {
  const World& world = simulation.world();
  nets_ = std::move(nets);
  any_nearest_ = std::ranges::any_of(nets_, [](const Net& net) { return net.nearest != 0; });
  balls_ = std::move(balls);
  coverage_.assign(axes, balls_);
  if (!coverage_.lists_balls()) return false;

  const detail::Sieve sieve(world, with_axes(selector, axes));
  const std::vector<const detail::Block*> chunks = sieve.chunks();
  const std::vector<std::size_t> bounds = cut(chunks);
  const std::vector<QueryRead::Part> parts = table_parts_of(nets_);
  patience_ = static_cast<std::int64_t>(world.size() / 4 + window_rows);
  gave_up_ = false;
  simulation.spread(shards_.size(), [&](std::size_t number) {
    Shard& shard = shards_[number];
    shard.sheet.reset(parts);
    shard.hits.clear();
    shard.distances.clear();
    shard.ends.assign(nets_.size(), 0);
    for (std::size_t chunk = bounds[number]; chunk < bounds[number + 1] && !gave_up_; ++chunk) {
      each_window(sieve, *chunks[chunk],
                  [&](const detail::Job& window) { pass(world, window, shard); });
    }
    if (!gave_up_) sort_by_net(shard);
  });

  std::vector<const Sheet*> sheets(shards_.size());
  std::ranges::transform(shards_, sheets.begin(), [](const Shard& shard) { return &shard.sheet; });
  reader_.emplace(world, std::move(sheets));
  return !gave_up_;
}

void Sweep::pass(const World& world, const detail::Job& window, Shard& shard) {
  if (gave_up_) return;
  Coverage::Candidates& found = shard.candidates;
  coverage_.find(world, window, found);
  const std::size_t first_hit = shard.hits.size();
  const std::span<const Coverage::Link> links = coverage_.links();
  std::array<Hit, window_rows> tries;
  std::size_t count = 0;
  for (std::uint32_t candidate = 0; candidate < found.count; ++candidate) {
    for (std::uint32_t link = found.links[candidate]; link != 0; link = links[link].next) {
      tries[count++] = {links[link].ball, candidate};
      if (count == tries.size() &&
          !test(window, std::span(tries).first(std::exchange(count, 0)), shard))
        return;
    }
  }
  if (!test(window, std::span(tries).first(count), shard)) return;

  // Hits have named their candidates so far. Those that have any go on the sheet.
  const std::span hits = std::span(shard.hits).subspan(first_hit);
  std::array<std::uint32_t, window_rows> sheet_rows;
  std::fill_n(sheet_rows.begin(), found.count, 0);
  for (const Hit& hit : hits) sheet_rows[hit.row] = 1;
  std::uint32_t held = 0;
  for (std::size_t i = 0; i < found.count; ++i) {
    found.rows[held] = found.rows[i];
    held += std::exchange(sheet_rows[i], held);
  }
  for (Hit& hit : hits) hit.row = shard.sheet.size() + sheet_rows[hit.row];
  shard.sheet.append(window, std::span(found.rows).first(held));
}

bool Sweep::test(const detail::Job& window, std::span<Hit> tries, Shard& shard) {
  const Coverage::Candidates& found = shard.candidates;
  const auto position_of = [&](const Hit& hit) {
    return std::array{found.coordinates[0][hit.row], found.coordinates[1][hit.row],
                      found.coordinates[2][hit.row]};
  };
  // With no branch, since half of them pass.
  std::size_t inside = 0;
  for (const Hit tried : tries) {
    const Ball& ball = balls_[tried.net];
    tries[inside] = tried;
    inside += ball.squared_distance_to(position_of(tried)) <= ball.radius * ball.radius ? 1 : 0;
  }

  std::int64_t kept = 0;
  for (const Hit& hit : tries.first(inside)) {
    const Net& net = nets_[hit.net];
    if (!is_finite(position_of(hit))) continue;
    if (net.sieve != nullptr &&
        !net.sieve->matches(*window.block, window.begin + found.rows[hit.row]))
      continue;
    if (++shard.ends[hit.net] <= net.nearest || net.nearest == 0) ++kept;
    shard.hits.push_back(hit);
    if (any_nearest_)
      shard.distances.push_back(balls_[hit.net].squared_distance_to(position_of(hit)));
  }
  const std::int64_t spent = std::ssize(tries) - kept * tests_a_hit;
  if ((patience_ -= spent) < 0 || shard.hits.size() > most_hits) gave_up_ = true;
  return !gave_up_;
}

void Sweep::sort_by_net(Shard& shard) {
  std::exclusive_scan(shard.ends.begin(), shard.ends.end(), shard.ends.begin(), 0U);
  shard.by_net.resize(shard.hits.size());
  for (std::uint32_t i = 0; i < shard.hits.size(); ++i) {
    shard.by_net[shard.ends[shard.hits[i].net]++] = {shard.hits[i].row, i};
  }
}

std::vector<Entity> Sweep::catch_of(std::size_t net) const {
  const auto hits_in = [&](const Shard& shard) {
    const std::uint32_t begin = net == 0 ? 0 : shard.ends[net - 1];
    return std::span(shard.by_net).subspan(begin, shard.ends[net] - begin);
  };
  std::size_t count = 0;
  for (const Shard& shard : shards_) count += hits_in(shard).size();
  const std::size_t nearest = nets_[net].nearest;
  const bool too_many = nearest != 0 && count > nearest;

  std::vector<Entity> tickets;
  tickets.reserve(count);
  std::vector<std::pair<double, Entity>> ranks;
  for (std::uint32_t number = 0; number < shards_.size(); ++number) {
    for (const auto& [row, hit] : hits_in(shards_[number])) {
      tickets.push_back(SheetReader::ticket(number, row));
      if (too_many)
        ranks.emplace_back(shards_[number].distances[hit], reader_->entity_of(tickets.back()));
    }
  }
  if (!too_many) return tickets;

  auto sorted = ranks;
  const auto last_kept = sorted.begin() + static_cast<std::ptrdiff_t>(nearest) - 1;
  std::ranges::nth_element(sorted, last_kept);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (ranks[i] <= *last_kept) tickets[kept++] = tickets[i];
  }
  tickets.resize(kept);
  return tickets;
}

}  // namespace orrery::server
