#pragma once

#include "orrery/host/game_code.hpp"

namespace orrery::detail {

class EventQueue;
struct EventReader;

/// Marks the current thread as running game code, such as a system, and says which,
/// for a crash report. No verdict can arrive until that code returns, so Receipt refuses to
/// wait inside the scope.
class GameCodeScope {
 public:
  using Kind = host::GameCodeSite::Kind;

  GameCodeScope(Kind kind, std::string_view plugin, std::string_view name);
  GameCodeScope(const GameCodeScope&) = delete;
  GameCodeScope& operator=(const GameCodeScope&) = delete;
  ~GameCodeScope();

  /// The current thread's innermost scope, or null.
  [[nodiscard]] static GameCodeScope* current();

  /// The site, with the input that this scope or one around it is handling.
  [[nodiscard]] host::GameCodeSite site() const;

  [[nodiscard]] std::string_view plugin() const { return plugin_; }
  [[nodiscard]] std::string_view name() const { return name_; }

  void set_rows(std::span<const Entity> rows) { rows_ = rows; }
  /// For a handler or an observer, which is given one event.
  void set_event(const EventQueue& queue, const void* record) {
    queue_ = &queue;
    record_ = record;
  }
  /// For a system, whose readers know which events are in hand. Call it as `reader` takes one.
  void note_reader(EventReader& reader);
  /// The reader that took an event last, or null. `taken_before` leads to the others.
  [[nodiscard]] const EventReader* latest_reader() const { return readers_; }

 private:
  /// Puts the input that this scope is handling into `site`, and says whether there is one.
  bool find_input(host::GameCodeSite& site) const;

  GameCodeScope* const outer_;
  Kind kind_;
  std::string_view plugin_;
  std::string_view name_;
  std::span<const Entity> rows_;
  const EventQueue* queue_ = nullptr;
  const void* record_ = nullptr;
  /// The readers of inputs that have taken one, the latest first, so that nested loops blame the
  /// inner input.
  EventReader* readers_ = nullptr;
};

}  // namespace orrery::detail
