#pragma once

#include <span>
#include <string_view>

#include "orrery/game_log.hpp"

namespace orrery::host {

/// One call of game_log. Its text is valid only until the sink returns.
struct GameLogLine {
  game_log::Level level;
  std::string_view message;
  std::span<const game_log::Field> fields;
  /// The plugin, and its system, handler or observer. Both are empty in a build function.
  std::string_view plugin;
  std::string_view source;
};

/// Sets what receives the lines of all game code in the process. Workers call it at the same time.
/// The default, which null restores, writes all but debug lines to standard error.
void set_log_sink(void (*sink)(const GameLogLine& line));

}  // namespace orrery::host
