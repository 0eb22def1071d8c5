#include "schedule/plan.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "schedule/conflicts.hpp"
#include "schedule/dag.hpp"
#include "schema/refusals.hpp"

namespace orrery::detail {
namespace {

using Request = std::pair<const System*, const System*>;

/// Turns the orders that name systems and sets into pairs of systems of one phase.
class Requests {
 public:
  explicit Requests(const Roster& roster) {
    for (const auto& system : roster.systems()) named_[system->name].push_back(system.get());
    for (const auto& system : roster.systems()) join_sets(*system);
    for (const auto& system : roster.systems()) {
      const std::string asker = spell(*system);
      for (const std::string& then : system->before) add(system->name, then, asker);
      for (const std::string& first : system->after) add(first, system->name, asker);
    }
    for (const auto& [first, then, optional] : roster.orders()) {
      if (optional && !(named_.contains(first) && named_.contains(then))) continue;
      add(first, then, "the order of " + quote(first) + " before " + quote(then));
    }
  }

  [[nodiscard]] std::span<const Request> pairs() const { return pairs_; }

 private:
  void join_sets(const System& system) {
    for (const std::string& set : system.sets) {
      auto& members = named_[set];
      if (!members.empty() && members[0]->name == set) {
        throw invalid(quote(set) + " names both a system and a set; rename one of them");
      }
      members.push_back(&system);
    }
  }

  const std::vector<const System*>& find(const std::string& name, const std::string& asker) const {
    const auto found = named_.find(name);
    if (found != named_.end()) return found->second;
    throw invalid(asker + " names " + quote(name) + ", which is no system or set" +
                  suggest(name, named_, [](const auto& entry) { return entry.first; }));
  }

  void add(const std::string& first, const std::string& then, const std::string& asker) {
    const auto& earlier = find(first, asker);
    const auto& later = find(then, asker);
    if (first == then) throw invalid(quote(first) + " cannot run before itself");
    for (const System* a : earlier) {
      for (const System* b : later) {
        if (a->phase > b->phase) {
          throw invalid(spell(*a) + " is to run before " + quote(b->name) + ", but its phase, " +
                        std::string(to_string(a->phase)) + ", comes after " +
                        std::string(to_string(b->phase)) + "; move one of them");
        }
        if (a->phase == b->phase && a != b) pairs_.emplace_back(a, b);
      }
    }
  }

  std::map<std::string, std::vector<const System*>> named_;
  std::vector<Request> pairs_;
};

class PhasePlanner {
 public:
  PhasePlanner(Phase phase, std::vector<System*> systems)
      : phase_(phase), systems_(std::move(systems)), dag_(systems_.size()) {
    // Not by the order of loading, which must not change results.
    std::ranges::sort(systems_, {}, [](const System* system) {
      return std::tie(system->plugin, system->number);
    });
  }

  PhasePlan plan(std::span<const Request> requests) {
    for (const auto& [first, then] : requests) {
      if (first->phase == phase_) add({node_of(first), node_of(then)});
    }
    const Dag requested = dag_;
    each_pair([&](std::size_t a, std::size_t b) {
      if (!requested.ordered(a, b)) follow_data(a, b);
    });
    if (is_startup(phase_)) each_pair([&](std::size_t a, std::size_t b) { follow_arrival(a, b); });
    each_pair([&](std::size_t a, std::size_t b) { require_order(a, b); });
    each_pair([&](std::size_t a, std::size_t b) {
      if (dag_.ordered(a, b) || !(exclusive(a) || exclusive(b))) return;
      add(exclusive(b) ? Dag::Arrow{a, b} : Dag::Arrow{b, a});
    });
    return lay_out();
  }

 private:
  template <class Visit>
  void each_pair(Visit visit) {
    for (std::size_t b = 0; b < systems_.size(); ++b) {
      for (std::size_t a = b; a-- > 0;) visit(a, b);
    }
  }

  [[nodiscard]] std::size_t node_of(const System* system) const {
    return std::ranges::find(systems_, system) - systems_.begin();
  }
  [[nodiscard]] bool exclusive(std::size_t node) const {
    return systems_[node]->signature.exclusive;
  }
  [[nodiscard]] std::string name(std::size_t node) const { return quote(systems_[node]->name); }
  [[nodiscard]] Conflict conflict(std::size_t a, std::size_t b) const {
    return conflict_between(*systems_[a], *systems_[b]);
  }

  void follow_data(std::size_t a, std::size_t b) {
    const Conflict found = conflict(a, b);
    if (found.flows_forward != nullptr) add({a, b, found.flows_forward});
    if (found.flows_back != nullptr) add({b, a, found.flows_back});
  }

  // Plugins know nothing of each other, so their start-up systems cannot be expected to name an
  // order.
  void follow_arrival(std::size_t a, std::size_t b) {
    if (dag_.ordered(a, b) || systems_[a]->arrival == systems_[b]->arrival) return;
    if (!exclusive(a) && !exclusive(b) && conflict(a, b).both_write == nullptr) return;
    add(systems_[a]->arrival < systems_[b]->arrival ? Dag::Arrow{a, b} : Dag::Arrow{b, a});
  }

  void require_order(std::size_t a, std::size_t b) const {
    if (dag_.ordered(a, b)) return;
    const Type* const written = conflict(a, b).both_write;
    if (written == nullptr && !(exclusive(a) && exclusive(b))) return;
    const std::string both = written == nullptr     ? "take the whole world"
                             : is_message(*written) ? "may cancel " + written->name()
                                                    : "write " + written->name();
    throw invalid("systems " + name(a) + " and " + name(b) + " both " + both + " in phase " +
                  std::string(to_string(phase_)) + ", in no order; add .after(" + name(a) +
                  ") to " + name(b) + ", or the reverse");
  }

  void add(const Dag::Arrow& arrow) {
    const std::vector<Dag::Arrow> cycle = dag_.add(arrow);
    if (cycle.empty()) return;
    std::string message = "systems in phase " + std::string(to_string(phase_)) + " form a cycle: ";
    for (const auto& [from, to, type] : cycle) {
      message += type == nullptr
                     ? name(from) + " is to run before " + name(to) + "; "
                     : name(from) + " writes " + type->name() + ", which " + name(to) + " reads; ";
    }
    throw invalid(message + (arrow.type == nullptr
                                 ? "remove one of these orders"
                                 : "add .after(" + name(arrow.to) + ") to " + name(arrow.from) +
                                       ", or choose another order"));
  }

  [[nodiscard]] PhasePlan lay_out() const {
    PhasePlan result;
    std::vector<std::size_t> wave_of(systems_.size());
    std::vector<std::vector<const System*>> waits_for(systems_.size());
    for (const std::size_t node : dag_.sorted()) {
      for (const Dag::Arrow& arrow : dag_.arrows_from(node)) {
        wave_of[arrow.to] = std::max(wave_of[arrow.to], wave_of[node] + 1);
        waits_for[arrow.to].push_back(systems_[node]);
      }
      result.steps.push_back({systems_[node], std::move(waits_for[node])});
      result.waves.resize(std::max(result.waves.size(), wave_of[node] + 1));
      result.waves[wave_of[node]].systems.push_back(systems_[node]);
    }
    return result;
  }

  Phase phase_;
  std::vector<System*> systems_;
  Dag dag_;
};

}  // namespace

Plan make_plan(const Roster& roster) {
  std::array<std::vector<System*>, std::tuple_size_v<Plan>> by_phase;
  for (const auto& system : roster.systems()) {
    require_sound(*system);
    by_phase[static_cast<std::size_t>(system->phase)].push_back(system.get());
  }
  const Requests requests(roster);
  Plan plan;
  std::size_t waves = 0;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    plan[i] = PhasePlanner(static_cast<Phase>(i), std::move(by_phase[i])).plan(requests.pairs());
    for (Wave& wave : plan[i].waves) wave.number = waves++;
  }
  return plan;
}

}  // namespace orrery::detail
