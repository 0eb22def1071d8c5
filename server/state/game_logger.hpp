// Routes the lines of game code to the daemon's log. Like that log, it is one for the process.
#pragma once

#include <cstdint>
#include <string_view>

#include "state/activity.hpp"

namespace orrery::server::game_logger {

/// Takes over game_log. Each level may write so many lines between two calls of `on_second`.
void start(std::uint64_t lines_per_second);

/// Logs how many lines were left out, and renews each level's allowance.
void on_second();

/// Silences all game code while it lives, for code that has logged its lines before.
class Mute {
 public:
  Mute();
  Mute(const Mute&) = delete;
  Mute& operator=(const Mute&) = delete;
  ~Mute();
};

/// Gives lines the tick of this activity while it lives.
class TickSource {
 public:
  explicit TickSource(const Activity& activity);
  TickSource(const TickSource&) = delete;
  TickSource& operator=(const TickSource&) = delete;
  ~TickSource();
};

/// Names the plugin whose build function this thread runs, which the library does not.
class BuildScope {
 public:
  explicit BuildScope(std::string_view plugin);
  BuildScope(const BuildScope&) = delete;
  BuildScope& operator=(const BuildScope&) = delete;
  ~BuildScope();
};

}  // namespace orrery::server::game_logger
