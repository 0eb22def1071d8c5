// What a world of nested values should hold and report, written as plainly as possible.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <orrery/schema.hpp>

#include "model/nested/tree.hpp"

namespace orrery::test {

/// A type of the model, with its fields as one struct.
struct TreeType {
  std::string name;
  Kind kind;
  Shape shape;
  bool cascade = false;

  [[nodiscard]] bool is_component() const { return kind <= Kind::sparse_component; }
  [[nodiscard]] bool is_event() const { return kind >= Kind::event; }
  [[nodiscard]] Schema schema() const {
    return {name, kind, {shape.members().begin(), shape.members().end()}, cascade};
  }
};

/// Says where a value is. Only a relation has a target, and a resource or an event has no entity.
struct Place {
  const TreeType* type;
  Entity entity{};
  Entity target{};

  friend auto operator<=>(const Place&, const Place&) = default;

  [[nodiscard]] std::string name() const {
    return type->name + " of " + std::to_string(entity.id()) + " to " + std::to_string(target.id());
  }
  /// Spells what an observer is told.
  [[nodiscard]] std::string notice(bool removed, const Tree& value) const {
    return (removed ? "-" : "+") + name() + ' ' + spell(type->shape, value);
  }
};

class NaiveTrees {
 public:
  [[nodiscard]] bool reaches(const Place& place) const {
    return (place.type->kind > Kind::relation || entities.contains(place.entity)) &&
           (place.type->kind != Kind::relation || entities.contains(place.target));
  }

  /// Returns the value, or the default where there is none.
  [[nodiscard]] Tree get(const Place& place) const {
    return values.contains(place) ? values.at(place) : default_tree(place.type->shape);
  }

  /// Sets a component or a resource, relates, or emits.
  void set(const Place& place, const Tree& value) {
    if (place.type->is_event()) return unread_.push_back(place.notice(false, value));
    const auto [held, is_new] = values.emplace(place, value);
    if (place.type->is_component() && (is_new || held->second != value)) changed.insert(place);
    held->second = value;
    if (is_new && place.entity) notices.insert(place.notice(false, value));
  }

  void remove(const Place& place) {
    if (const auto held = values.extract(place)) notices.insert(place.notice(true, held.mapped()));
    changed.erase(place);
  }

  void despawn(Entity entity) {
    if (entities.erase(entity) == 0) return;
    std::vector<Place> lost;
    for (const auto& [place, value] : values) {
      if (place.entity == entity || place.target == entity) lost.push_back(place);
    }
    for (const Place& place : lost) remove(place);
    for (const Place& place : lost) {
      if (place.type->cascade) despawn(place.entity);
    }
  }

  [[nodiscard]] std::vector<Place> places_of(const TreeType* type) const {
    std::vector<Place> places;
    for (auto at = values.lower_bound({type}); at != values.end() && at->first.type == type; ++at) {
      places.push_back(at->first);
    }
    return places;
  }

  void read_events() {
    notices.insert(unread_.begin(), unread_.end());
    unread_.clear();
  }

  std::set<Entity> entities;
  std::map<Place, Tree> values;
  /// These two gather until the test clears them.
  std::set<Place> changed;
  std::multiset<std::string> notices;

 private:
  std::vector<std::string> unread_;
};

}  // namespace orrery::test
