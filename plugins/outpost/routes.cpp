// A* over the tiles. Lengths are in tenths of a tile, so that a diagonal is a whole number.

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <utility>

#include "outpost.hpp"

namespace outpost {
namespace {

/// The map changes and prey moves, so a longer route would be out of date.
constexpr std::ptrdiff_t longest_route = 8;

int open_distance(Cell from, Cell to) {
  const int across = std::abs(from.x - to.x);
  const int down = std::abs(from.y - to.y);
  return 10 * std::max(across, down) + 4 * std::min(across, down);
}

/// Returns 0 if the move is impossible. A diagonal one cuts no corner.
int move_cost(const World& world, Cell from, Cell to, TileCost cost_of) {
  const auto cost_at = [&](Cell cell) { return cost_of(tile_at(world, cell)); };
  if (from.x == to.x || from.y == to.y) return 10 * cost_at(to);
  return cost_at(to) == 1 && cost_at({from.x, to.y}) == 1 && cost_at({to.x, from.y}) == 1 ? 14 : 0;
}

struct Visit {
  int cost = std::numeric_limits<int>::max();
  Cell previous;
  bool expanded = false;
};

Route trace_back(const std::vector<Visit>& visits, Cell from, Cell to) {
  std::vector<Cell> cells;
  for (Cell cell = to; cell != from; cell = visits[number_of(cell)].previous) cells.push_back(cell);
  return {{cells.end() - std::min(std::ssize(cells), longest_route), cells.end()}};
}

}  // namespace

Route find_route(const World& world, Cell from, Cell to, TileCost cost_of) {
  // The estimated total, and the cell's number. No two are equal, so every standard library takes
  // them in the same order, as a replay needs.
  using Candidate = std::pair<int, int>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> open;
  std::vector<Visit> visits(std::size_t{map_size} * map_size);
  visits.at(number_of(from)).cost = 0;
  open.emplace(0, number_of(from));

  while (!open.empty()) {
    const Cell cell{open.top().second % map_size, open.top().second / map_size};
    open.pop();
    if (cell == to) return trace_back(visits, from, to);
    if (std::exchange(visits[number_of(cell)].expanded, true)) continue;
    for (int around = 0; around < 9; ++around) {
      const Cell next{cell.x + around % 3 - 1, cell.y + around / 3 - 1};
      const int move = move_cost(world, cell, next, cost_of);
      const int cost = visits[number_of(cell)].cost + move;
      if (move == 0 || cost >= visits.at(number_of(next)).cost) continue;
      visits[number_of(next)] = {cost, cell};
      open.emplace(cost + open_distance(next, to), number_of(next));
    }
  }
  return {};
}

}  // namespace outpost
