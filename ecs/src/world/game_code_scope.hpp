#pragma once

namespace orrery::detail {

/// Lives while a thread runs a system or an observer. A verdict cannot come until that returns, so
/// waiting for one is refused.
class GameCodeScope {
 public:
  GameCodeScope();
  GameCodeScope(const GameCodeScope&) = delete;
  GameCodeScope& operator=(const GameCodeScope&) = delete;
  ~GameCodeScope();

  /// Whether this thread is.
  [[nodiscard]] static bool active();
};

}  // namespace orrery::detail
