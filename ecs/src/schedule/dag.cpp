#include "schedule/dag.hpp"

#include <algorithm>
#include <functional>
#include <queue>

namespace orrery::detail {

Dag::Dag(std::size_t nodes)
    : arrows_(nodes), reach_(nodes, std::vector<std::uint64_t>((nodes + 63) / 64)) {
  for (std::size_t node = 0; node < nodes; ++node) {
    reach_[node][node / 64] = std::uint64_t{1} << node % 64;
  }
}

std::vector<Dag::Arrow> Dag::add(const Arrow& arrow) {
  if (leads(arrow.to, arrow.from)) {
    std::vector<Arrow> cycle{arrow};
    while (cycle.back().to != arrow.from) {
      const std::vector<Arrow>& ways = arrows_[cycle.back().to];
      const auto direct = std::ranges::find(ways, arrow.from, &Arrow::to);
      const auto leads_back = [&](const Arrow& way) { return leads(way.to, arrow.from); };
      cycle.push_back(direct != ways.end() ? *direct : *std::ranges::find_if(ways, leads_back));
    }
    return cycle;
  }

  if (std::ranges::count(arrows_[arrow.from], arrow.to, &Arrow::to) != 0) return {};
  arrows_[arrow.from].push_back(arrow);
  if (leads(arrow.from, arrow.to)) return {};
  for (std::size_t node = 0; node < reach_.size(); ++node) {
    if (!leads(node, arrow.from)) continue;
    std::ranges::transform(reach_[node], reach_[arrow.to], reach_[node].begin(), std::bit_or{});
  }
  return {};
}

std::vector<std::size_t> Dag::sorted() const {
  std::vector<std::size_t> waits(arrows_.size());
  for (const auto& ways : arrows_) {
    for (const Arrow& arrow : ways) ++waits[arrow.to];
  }
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t node = 0; node < waits.size(); ++node) {
    if (waits[node] == 0) ready.push(node);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const Arrow& arrow : arrows_[order.back()]) {
      if (--waits[arrow.to] == 0) ready.push(arrow.to);
    }
  }
  return order;
}

}  // namespace orrery::detail
