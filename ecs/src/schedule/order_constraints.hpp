#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "schedule/schedule_errors.hpp"
#include "schedule/system_registry.hpp"
#include "schema/errors.hpp"

namespace orrery::detail {

using OrderConstraint = std::pair<const System*, const System*>;

/// Resolves the explicit orders, which name systems and sets, into pairs of systems of one phase.
class OrderConstraints {
 public:
  OrderConstraints(const SystemRegistry& system_registry, ScheduleErrors& errors)
      : errors_(errors) {
    for (const auto& system : system_registry.systems())
      named_[system->name].push_back(system.get());
    for (const auto& system : system_registry.systems()) join_sets(*system);
    for (const auto& system : system_registry.systems()) {
      const std::string requester = label_of(*system);
      for (const std::string& then : system->before) add(system->name, then, requester);
      for (const std::string& first : system->after) add(first, system->name, requester);
    }
    for (const auto& [first, then, optional] : system_registry.orders()) {
      if (optional && !(named_.contains(first) && named_.contains(then))) continue;
      add(first, then, "the order of " + quote(first) + " before " + quote(then));
    }
  }

  [[nodiscard]] std::span<const OrderConstraint> pairs() const { return pairs_; }

 private:
  void join_sets(const System& system) {
    for (const std::string& set : system.sets) {
      auto& members = named_[set];
      if (!members.empty() && members[0]->name == set) {
        errors_.add(quote(set) + " names both a system and a set; rename one of them");
      }
      members.push_back(&system);
    }
  }

  std::span<const System* const> find(const std::string& name, const std::string& requester) {
    const auto found = named_.find(name);
    if (found != named_.end()) return found->second;
    errors_.add(requester + " names " + quote(name) + ", which is no system or set" +
                suggest(name, named_, [](const auto& entry) { return entry.first; }));
    return {};
  }

  void add(const std::string& first, const std::string& then, const std::string& requester) {
    const auto earlier = find(first, requester);
    const auto later = find(then, requester);
    if (first == then) return errors_.add(quote(first) + " cannot run before itself");
    for (const System* a : earlier) {
      for (const System* b : later) {
        if (b->handled != nullptr && !is_startup(a->phase)) {
          return errors_.add(label_of(*a) + " cannot run before the " + label_of(*b) +
                             ", as handlers come first in a tick, in order of arrival");
        }
        if (a->phase > b->phase) {
          return errors_.add(label_of(*a) + " is to run before " + quote(b->name) +
                             ", but its phase, " + std::string(to_string(a->phase)) +
                             ", comes after " + std::string(to_string(b->phase)) +
                             "; move one of them");
        }
        if (a->phase == b->phase && a != b) pairs_.emplace_back(a, b);
      }
    }
  }

  ScheduleErrors& errors_;
  std::map<std::string, std::vector<const System*>> named_;
  std::vector<OrderConstraint> pairs_;
};

}  // namespace orrery::detail
