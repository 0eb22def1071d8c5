#pragma once

namespace orrery::detail {

/// Marks the current thread as running a system or an observer. No verdict can arrive until that
/// code returns, so Receipt refuses to wait inside the scope.
class GameCodeScope {
 public:
  GameCodeScope();
  GameCodeScope(const GameCodeScope&) = delete;
  GameCodeScope& operator=(const GameCodeScope&) = delete;
  ~GameCodeScope();

  /// Whether the current thread is inside such a scope.
  [[nodiscard]] static bool active();
};

}  // namespace orrery::detail
