#pragma once

#include <deque>
#include <map>

#include "model/transactions/components.hpp"

namespace orrery::test {

/// What an observer hears. A spawn or a despawn has no slot.
struct Notice {
  bool adds = false;
  std::optional<Slot> slot;
  Entity entity;
  Entity target{};
  Cause cause = Cause::none;
  int value = 0;

  friend auto operator<=>(const Notice&, const Notice&) = default;
};

enum class Message : std::uint8_t { act, deed, chime };

struct Delivery {
  Message message = Message::act;
  std::uint64_t seed = 0;
  Entity sender;
  TimerId timer{};

  friend bool operator==(const Delivery&, const Delivery&) = default;
};

/// The oracle: a world in plain containers, which is undone by assigning an earlier copy to it. It
/// knows nothing of rows, and is told the handles of new entities.
///
/// Whatever is `fresh` has been added since observers were last notified.
struct NaiveWorld {
  static constexpr std::size_t max_entities = 150;
  static constexpr std::size_t max_timers = 10;

  struct Cell {
    bool present = false;
    int value = 0;
    bool fresh = false;
    /// Whether the filters of these names should match.
    bool changed = false;
    bool added = false;
  };
  struct Row {
    std::array<Cell, component_count> cells{};
    bool fresh = true;
  };
  struct Link {
    Slot slot;
    Entity source;
    Entity target;
    int value;
    bool fresh = true;
  };
  struct Timer {
    std::uint64_t due;
    std::uint64_t period;
    Delivery delivery;
  };
  using Writes = std::map<Entity, int>;

  [[nodiscard]] bool alive(Entity entity) const { return rows.contains(entity); }
  [[nodiscard]] std::optional<int> get(Entity entity, Slot slot) const;
  /// Lists the values of a component, lowest first, and equal ones in the order of their ids.
  [[nodiscard]] std::vector<std::pair<int, Entity>> sorted(Slot slot) const;
  /// Whether the writes would give two entities one unique value. They may name new entities.
  [[nodiscard]] bool clashes(Slot slot, const Writes& writes) const;

  void set(Entity entity, Slot slot, int value);
  /// Removes a component, or a relation to any target.
  void remove(Entity entity, Slot slot, Cause cause = Cause::removed);
  /// Returns the number despawned.
  std::size_t despawn(const Entities& entities);
  void relate(Slot slot, Entity source, Entity target, int value);
  void unrelate(Slot slot, Entity source, Entity target);
  void cancel_timers_of(Entity owner);

  /// Takes the next timer that is due, or else the next event of the tick.
  std::optional<Delivery> take_delivery(std::uint64_t tick);
  /// Lists all that is fresh, which then no longer is.
  std::vector<Notice> take_additions();

  std::map<Entity, Row> rows;
  /// In the order in which they were made.
  std::vector<Link> links;
  int motto = 0;
  int tally = 0;
  std::map<TimerId, Timer> timers;
  std::uint64_t last_timer = 0;
  /// The events of this tick, and of the next.
  std::deque<Delivery> events;
  std::deque<Delivery> emitted;
  std::vector<Notice> removals;

 private:
  /// Removes the links for which `cause_of` gives a cause.
  void unlink(const std::function<Cause(const Link&)>& cause_of);
};

}  // namespace orrery::test
