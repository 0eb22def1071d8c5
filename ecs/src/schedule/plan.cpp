#include "schedule/plan.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "schedule/conflicts.hpp"
#include "schedule/dag.hpp"
#include "schedule/order_constraints.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {
namespace {

/// Ties go by plugin name, because the order in which plugins load must not change results.
auto tie_breaker(const System* system) { return std::tie(system->plugin, system->number); }

std::vector<System*> in_tie_order(std::vector<System*> systems) {
  std::ranges::sort(systems, {}, tie_breaker);
  return systems;
}

/// Builds the dependency graph of one phase's systems, and divides them into waves.
class PhasePlanner {
 public:
  PhasePlanner(Phase phase, std::vector<System*> systems, ScheduleErrors& errors)
      : phase_(phase),
        systems_(in_tie_order(std::move(systems))),
        conflicts_(systems_),
        dag_(systems_.size()),
        errors_(errors) {
    for (std::size_t node = 0; node < systems_.size(); ++node) {
      all_.insert(node);
      if (exclusive(node)) exclusive_.insert(node);
    }
  }

  PhasePlan plan(std::span<const OrderConstraint> constraints) {
    const std::vector<Dag::Edge> requested = requested_edges(constraints);
    for (const Dag::Edge& edge : requested) requested_.emplace(edge.from, edge.to);
    add_all(requested);
    add_all(data_flow_edges());
    if (is_startup(phase_)) {
      each_unordered_pair([&](std::size_t b) { return rivals(b, beside_exclusive(b)); },
                          [&](std::size_t a, std::size_t b) { order_by_load_order(a, b); });
    }
    each_unordered_pair(
        [&](std::size_t b) { return rivals(b, exclusive(b) ? exclusive_ : NodeSet()); },
        [&](std::size_t a, std::size_t b) { require_order(a, b); });
    each_unordered_pair([&](std::size_t b) { return beside_exclusive(b); },
                        [&](std::size_t a, std::size_t b) {
                          add(exclusive(b) ? Dag::Edge{a, b} : Dag::Edge{b, a});
                        });
    return assign_waves();
  }

 private:
  /// Visits each node `b` in rising order, with each lower node `a` of `candidates_for(b)` in
  /// falling order, unless the two are ordered by then.
  template <class CandidatesFor, class Visit>
  void each_unordered_pair(CandidatesFor candidates_for, Visit visit) {
    for (std::size_t b = 0; b < systems_.size(); ++b) {
      NodeSet candidates = candidates_for(b);
      dag_.remove_ordered(b, candidates);
      for (auto a = candidates.last_below(b); a; a = candidates.last_below(*a)) {
        visit(*a, b);
        if (dag_.ordered(*a, b)) dag_.remove_ordered(b, candidates);
      }
    }
  }

  /// Returns `others`, and the nodes that may write what `node` writes.
  [[nodiscard]] NodeSet rivals(std::size_t node, NodeSet others) const {
    others |= conflicts_.candidates(*systems_[node], ConflictIndex::Kind::both_write);
    return others;
  }
  /// Returns the nodes with which `node` makes a pair that has an exclusive system.
  [[nodiscard]] const NodeSet& beside_exclusive(std::size_t node) const {
    return exclusive(node) ? all_ : exclusive_;
  }

  [[nodiscard]] std::size_t node_of(const System* system) const {
    return std::ranges::lower_bound(systems_, tie_breaker(system), {}, tie_breaker) -
           systems_.begin();
  }
  [[nodiscard]] bool exclusive(std::size_t node) const {
    return systems_[node]->signature.exclusive;
  }
  [[nodiscard]] std::string name(std::size_t node) const { return quote(systems_[node]->name); }
  [[nodiscard]] Conflict conflict(std::size_t a, std::size_t b) const {
    return conflict_between(*systems_[a], *systems_[b]);
  }

  [[nodiscard]] std::vector<Dag::Edge> requested_edges(
      std::span<const OrderConstraint> constraints) const {
    std::vector<Dag::Edge> edges;
    for (const auto& [first, then] : constraints) {
      if (first->phase == phase_) edges.push_back({node_of(first), node_of(then)});
    }
    return edges;
  }

  [[nodiscard]] std::vector<Dag::Edge> data_flow_edges() {
    std::vector<Dag::Edge> edges;
    each_unordered_pair(
        [&](std::size_t b) {
          return conflicts_.candidates(*systems_[b], ConflictIndex::Kind::data_flow);
        },
        [&](std::size_t a, std::size_t b) {
          const Conflict found = conflict(a, b);
          if (found.flows_forward != nullptr) edges.push_back({a, b, found.flows_forward});
          if (found.flows_backward != nullptr) edges.push_back({b, a, found.flows_backward});
        });
    return edges;
  }

  // Conflicting start-up systems of different plugins run in load order. Plugins know nothing of
  // each other, so they cannot be expected to name an order.
  void order_by_load_order(std::size_t a, std::size_t b) {
    if (systems_[a]->load_order == systems_[b]->load_order) return;
    if (!exclusive(a) && !exclusive(b) && conflict(a, b).both_write == nullptr) return;
    add(systems_[a]->load_order < systems_[b]->load_order ? Dag::Edge{a, b} : Dag::Edge{b, a});
  }

  // The order that is suggested is then assumed, so that following every suggestion mends the
  // phase.
  void require_order(std::size_t a, std::size_t b) {
    const Type* const written = conflict(a, b).both_write;
    if (written == nullptr && !(exclusive(a) && exclusive(b))) return;
    const std::string both = written == nullptr     ? "take the whole world"
                             : is_message(*written) ? "may cancel " + written->name()
                                                    : "write " + written->name();
    errors_.add("systems " + name(a) + " and " + name(b) + " both " + both + " in phase " +
                std::string(to_string(phase_)) + ", in no order; add .after(" + name(a) + ") to " +
                name(b) + ", or the reverse");
    add({a, b});
  }

  void add_all(std::span<const Dag::Edge> edges) {
    if (dag_.try_add_all(edges)) return;
    // One at a time, each edge that closes a cycle is reported and left out.
    for (const Dag::Edge& edge : edges) add(edge);
  }

  void add(const Dag::Edge& edge) {
    const std::vector<Dag::Edge> cycle = dag_.add(edge);
    if (cycle.empty()) return;
    std::string message = "systems in phase " + std::string(to_string(phase_)) + " form a cycle: ";
    for (const auto& [from, to, type] : cycle) {
      message += type == nullptr
                     ? name(from) + " is to run before " + name(to) + "; "
                     : name(from) + " writes " + type->name() + ", which " + name(to) + " reads; ";
    }
    errors_.add(message + (edge.type == nullptr
                               ? "remove one of these orders"
                               : "add .after(" + name(edge.to) + ") to " + name(edge.from) +
                                     ", or choose another order"));
  }

  [[nodiscard]] host::Dependency dependency_of(const Dag::Edge& edge) const {
    using Cause = host::Dependency::Cause;
    const std::string& earlier = systems_[edge.from]->name;
    if (edge.type != nullptr) return {earlier, Cause::data_flow, edge.type->name()};
    if (requested_.contains({edge.from, edge.to})) return {earlier, Cause::explicit_order, {}};
    const bool by_load_order =
        is_startup(phase_) && systems_[edge.from]->load_order != systems_[edge.to]->load_order;
    return {earlier, by_load_order ? Cause::load_order : Cause::whole_world, {}};
  }

  [[nodiscard]] PhasePlan assign_waves() const {
    PhasePlan result;
    std::vector<std::size_t> wave_of(systems_.size());
    std::vector<std::vector<host::Dependency>> waits_for(systems_.size());
    for (const std::size_t node : dag_.sorted()) {
      for (const Dag::Edge& edge : dag_.edges_from(node)) {
        wave_of[edge.to] = std::max(wave_of[edge.to], wave_of[node] + 1);
        std::vector<host::Dependency>& awaited = waits_for[edge.to];
        if (awaited.empty() || awaited.back().system != systems_[node]->name) {
          awaited.push_back(dependency_of(edge));
        }
      }
      result.steps.push_back({systems_[node], std::move(waits_for[node])});
      result.waves.resize(std::max(result.waves.size(), wave_of[node] + 1));
      result.waves[wave_of[node]].systems.push_back(systems_[node]);
    }
    return result;
  }

  Phase phase_;
  std::vector<System*> systems_;
  ConflictIndex conflicts_;
  NodeSet all_;
  NodeSet exclusive_;
  Dag dag_;
  std::set<std::pair<std::size_t, std::size_t>> requested_;
  ScheduleErrors& errors_;
};

/// Handlers run in the order of their events, so they are only listed, and have no waves.
PhasePlan plan_handlers(std::vector<System*> handlers) {
  std::ranges::sort(handlers, {}, &System::name);
  PhasePlan plan;
  for (System* handler : handlers) plan.steps.push_back({handler, {}});
  return plan;
}

}  // namespace

Plan make_plan(const SystemRegistry& system_registry) {
  ScheduleErrors errors;
  std::array<std::vector<System*>, std::tuple_size_v<Plan>> by_phase;
  for (const auto& system : system_registry.systems()) {
    check_system(*system, errors);
    by_phase[static_cast<std::size_t>(system->phase)].push_back(system.get());
  }
  const OrderConstraints constraints(system_registry, errors);
  Plan plan;
  std::size_t waves = 0;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    const auto phase = static_cast<Phase>(i);
    plan[i] = phase == Phase::handlers
                  ? plan_handlers(std::move(by_phase[i]))
                  : PhasePlanner(phase, std::move(by_phase[i]), errors).plan(constraints.pairs());
    for (Wave& wave : plan[i].waves) wave.number = waves++;
  }
  errors.require_none();
  return plan;
}

}  // namespace orrery::detail
