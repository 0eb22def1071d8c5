// What a game has declared with orrery::Players, for the host that serves them.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "orrery/type.hpp"

namespace orrery {
class App;
class World;
}  // namespace orrery

namespace orrery::host {

inline constexpr std::size_t max_shown_types = 256;

/// A game's VisibilityRule, with the names by which a crash report calls it.
struct NamedRule {
  std::function<bool(const World&, Entity, Entity)> function;
  std::string plugin;
  std::string name;

  explicit operator bool() const { return function != nullptr; }
  /// Calls the game's function, between two ticks and on the thread that ticks. Throws what that
  /// throws.
  [[nodiscard]] bool holds(const World& world, Entity player, Entity entity) const;
};

struct ShownType {
  enum class Audience : std::uint8_t { in_range, owner, everywhere };
  struct Field {
    std::size_t index = 0;
    /// The step that a float is rounded to, or 0.
    double precision = 0;
  };

  const Type* type = nullptr;
  std::vector<Field> fields{};
  Audience audience = Audience::in_range;
  NamedRule rule{};
  float priority = 1;
};

/// A component that hides its entity, unless the rule holds.
struct HidingType {
  const Type* type = nullptr;
  NamedRule unless{};
};

struct SentEvent {
  enum class Audience : std::uint8_t { all, one, near };

  const Type* type = nullptr;
  Audience audience = Audience::all;
  /// The field that names the one player, or those that hold the point.
  std::vector<FieldRef> fields{};
  double radius = 0;
};

struct PlayerRules {
  /// These four are null unless the game takes players.
  const Type* connect = nullptr;
  const Type* disconnect = nullptr;
  const Type* kick = nullptr;
  const Type* possess = nullptr;

  std::vector<const Type*> inputs;
  /// The coordinates of an entity. Empty if the game has no range.
  std::vector<FieldRef> axes;
  double radius = 0;
  std::uint32_t nearest = 0;
  /// A Shown points into it while more are added.
  std::deque<ShownType> shown;
  std::vector<HidingType> hiding;
  /// The relation from an entity to the player's that owns it, or null.
  const Type* ownership = nullptr;
  std::vector<SentEvent> events;
};

[[nodiscard]] const PlayerRules& player_rules(const App& app);

}  // namespace orrery::host
