// The types of the game that the model plays. Each value stands for one small number, so that the
// model can hold numbers alone. The number 0 is the default, and -1 is a value that is torn.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <orrery/orrery.hpp>

namespace orrery::test {

/// Every value is below this.
inline constexpr int value_count = 48;

/// The text is too long to be stored inside a std::string, and orders as the numbers do.
[[nodiscard]] std::string text_of(int value);
[[nodiscard]] int value_of(const std::string& text);

/// Is stored by field, and has an index and change filters.
struct Score {
  std::int32_t points = -20;
  std::uint8_t copy = 0;

  static Score of(int value) { return {value - 20, static_cast<std::uint8_t>(value)}; }
  [[nodiscard]] int value() const { return points + 20 == copy ? copy : -1; }
};
ORRERY_COMPONENT(Score, points, copy);

/// Has no index and no change filter, so it can take the fast paths.
struct Gold {
  std::int64_t amount = 0;

  static Gold of(int value) { return {value}; }
  [[nodiscard]] int value() const { return static_cast<int>(amount); }
};
ORRERY_COMPONENT(Gold, amount);

struct Spot {
  Vec2 at{};

  static Spot of(int value) {
    const int row = value / 7;
    return {{static_cast<float>(value % 7), static_cast<float>(row)}};
  }
  [[nodiscard]] int value() const { return static_cast<int>(at.x + 7 * at.y); }
};
ORRERY_COMPONENT(Spot, at);

/// Is unique.
struct Name {
  std::string text;

  static Name of(int value) { return {text_of(value)}; }
  [[nodiscard]] int value() const { return value_of(text); }
};
ORRERY_COMPONENT(Name, text);

struct Bag {
  float weight = -4;
  std::vector<std::int32_t> items;

  static Bag of(int value) {
    return {static_cast<float>(value) / 2 - 4, std::vector<std::int32_t>(value, value)};
  }
  [[nodiscard]] int value() const {
    const int size = static_cast<int>(items.size());
    return weight * 2 + 8 == static_cast<float>(size) ? size : -1;
  }
};
ORRERY_COMPONENT(Bag, weight, items);

/// Is so wide that a chunk holds only 64 rows.
struct Cargo {
  std::array<std::int64_t, 32> holds{};

  static Cargo of(int value) {
    Cargo cargo;
    cargo.holds.front() = cargo.holds.back() = value;
    return cargo;
  }
  [[nodiscard]] int value() const {
    return holds.front() == holds.back() ? static_cast<int>(holds.front()) : -1;
  }
};
ORRERY_COMPONENT(Cargo, holds);
ORRERY_STORED_WHOLE(Cargo);

struct Flag {
  static Flag of(int /*value*/) { return {}; }
  [[nodiscard]] static int value() { return 0; }
};
ORRERY_COMPONENT(Flag);

struct Buff {
  std::int32_t level = 0;

  static Buff of(int value) { return {value}; }
  [[nodiscard]] int value() const { return level; }
};
ORRERY_SPARSE_COMPONENT(Buff, level);

/// Is unique.
struct Title {
  std::string text;

  static Title of(int value) { return {text_of(value)}; }
  [[nodiscard]] int value() const { return value_of(text); }
};
ORRERY_SPARSE_COMPONENT(Title, text);

struct Crate {
  Score score;
  Spot spot;
  Cargo cargo;
};
ORRERY_BUNDLE(Crate, score, spot, cargo);

struct Likes {
  std::string text;
};
ORRERY_RELATION(Likes, text);

struct PartOf {
  std::string text;
};
ORRERY_CASCADING_RELATION(PartOf, text);

struct Motto {
  std::string text;
};
ORRERY_RESOURCE(Motto, text);

struct Tally {
  std::int32_t count = 0;
};
ORRERY_RESOURCE(Tally, count);

struct Census {
  std::uint64_t entities = 0;
};
ORRERY_STRUCT(Census, entities);

// The handlers of these two play the script that the seed selects.

struct Act {
  using Reply = Census;
  std::uint64_t seed = 0;
};
ORRERY_INPUT(Act, seed);

struct Deed {
  std::string seed;
};
ORRERY_EVENT(Deed, seed);

/// Has no handler, and is read by a system.
struct Chime {
  std::uint64_t seed = 0;
};
ORRERY_EVENT(Chime, seed);

/// The position of each component in `component_calls()`, followed by the relations.
enum Slot : std::uint8_t { score, gold, spot, name, bag, cargo, flag, buff, title, likes, part_of };
inline constexpr int component_count = likes;
inline constexpr int slot_count = part_of + 1;

inline bool is_sparse(Slot slot) { return slot == buff || slot == title; }
inline bool is_unique(Slot slot) { return slot == name || slot == title; }
[[nodiscard]] const Type& type_of(const World& world, Slot slot);

using Entities = std::vector<Entity>;
using ChangeObserver = std::function<void(World&, const Change<int>&)>;

/// The typed calls on one component, in terms of numbers.
struct ComponentCalls {
  Value (*value)(const World&, int);
  std::optional<int> (*get)(const World&, Entity);
  Entity (*spawn)(World&, int);
  Entities (*spawn_many)(World&, const std::vector<int>&);
  void (*set)(World&, Entity, int);
  /// Sets the component together with a Gold and a Buff of the same value.
  void (*set_with_others)(World&, Entity, int);
  void (*modify)(World&, Entity, const std::function<int(int)>&);
  void (*remove)(World&, Entity);
  /// Writes in place what the body returns.
  void (*each)(World&, const std::function<int(Entity, int)>&);
  void (*observe)(World&, const ChangeObserver& added, const ChangeObserver& removed);
};
[[nodiscard]] const ComponentCalls& calls_of(Slot slot);

/// The searches of the index on a component's first field.
struct IndexCalls {
  Slot slot;
  void (*add)(App&);
  Entity (*find)(const World&, int);
  Entities (*range)(const World&, int low, int high, std::size_t limit);
  Entities (*top)(const World&, std::size_t);
  Entities (*bottom)(const World&, std::size_t);
};
[[nodiscard]] const std::array<IndexCalls, 5>& index_calls();

}  // namespace orrery::test
