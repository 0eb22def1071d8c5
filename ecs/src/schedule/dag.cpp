#include "schedule/dag.hpp"

#include <algorithm>
#include <functional>
#include <queue>

namespace orrery::detail {

Dag::Dag(std::size_t nodes) : edges_(nodes), descendants_(nodes), ancestors_(nodes) {
  for (std::size_t node = 0; node < nodes; ++node) {
    descendants_[node].insert(node);
    ancestors_[node].insert(node);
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

  edges_[edge.from].push_back(edge);
  NodeSet earlier = ancestors_[edge.from];
  earlier -= ancestors_[edge.to];
  NodeSet later = descendants_[edge.to];
  later -= descendants_[edge.from];
  for (auto node = earlier.last_below(edges_.size()); node; node = earlier.last_below(*node)) {
    descendants_[*node] |= later;
  }
  for (auto node = later.last_below(edges_.size()); node; node = later.last_below(*node)) {
    ancestors_[*node] |= earlier;
  }
  return {};
}

bool Dag::try_add_all(std::span<const Edge> edges) {
  if (edges.empty()) return true;
  for (const Edge& edge : edges) edges_[edge.from].push_back(edge);
  // The sort leaves out the nodes of a cycle.
  std::vector<std::size_t> order = sorted();
  if (order.size() != edges_.size()) {
    for (const Edge& edge : edges) edges_[edge.from].pop_back();
    return false;
  }
  for (const std::size_t node : order) {
    for (const Edge& edge : edges_[node]) ancestors_[edge.to] |= ancestors_[node];
  }
  std::ranges::reverse(order);
  for (const std::size_t node : order) {
    for (const Edge& edge : edges_[node]) descendants_[node] |= descendants_[edge.to];
  }
  return true;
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
