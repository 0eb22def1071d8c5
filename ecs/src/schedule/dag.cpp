#include "schedule/dag.hpp"

#include <algorithm>
#include <functional>
#include <queue>

namespace orrery::detail {

Dag::Dag(std::size_t nodes)
    : edges_(nodes), reachable_(nodes, std::vector<std::uint64_t>((nodes + 63) / 64)) {
  for (std::size_t node = 0; node < nodes; ++node) {
    reachable_[node][node / 64] = std::uint64_t{1} << node % 64;
  }
}

std::vector<Dag::Edge> Dag::add(const Edge& edge) {
  if (reaches(edge.to, edge.from)) {
    std::vector<Edge> cycle{edge};
    while (cycle.back().to != edge.from) {
      const std::vector<Edge>& outgoing = edges_[cycle.back().to];
      const auto direct = std::ranges::find(outgoing, edge.from, &Edge::to);
      const auto reaches_start = [&](const Edge& candidate) {
        return reaches(candidate.to, edge.from);
      };
      cycle.push_back(direct != outgoing.end() ? *direct
                                               : *std::ranges::find_if(outgoing, reaches_start));
    }
    return cycle;
  }

  if (std::ranges::count(edges_[edge.from], edge.to, &Edge::to) != 0) return {};
  edges_[edge.from].push_back(edge);
  if (reaches(edge.from, edge.to)) return {};
  for (std::size_t node = 0; node < reachable_.size(); ++node) {
    if (!reaches(node, edge.from)) continue;
    std::ranges::transform(reachable_[node], reachable_[edge.to], reachable_[node].begin(),
                           std::bit_or{});
  }
  return {};
}

std::vector<std::size_t> Dag::sorted() const {
  std::vector<std::size_t> in_degree(edges_.size());
  for (const auto& outgoing : edges_) {
    for (const Edge& edge : outgoing) ++in_degree[edge.to];
  }
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t node = 0; node < in_degree.size(); ++node) {
    if (in_degree[node] == 0) ready.push(node);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const Edge& edge : edges_[order.back()]) {
      if (--in_degree[edge.to] == 0) ready.push(edge.to);
    }
  }
  return order;
}

}  // namespace orrery::detail
