// Tells a host which game code a thread is running, so that it can name the cause of a crash.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "orrery/entity.hpp"
#include "orrery/timer.hpp"

namespace orrery {
class Type;
}

namespace orrery::host {

/// Identifies an input, in a way that a replay of the earlier ticks reproduces. An event counts as
/// an input if it has a handler, or a timer delivers it.
struct InputId {
  std::string_view type;
  /// Its number in the order of arrival of all of the world's events.
  std::uint64_t arrival = 0;
  /// A digest of the input's value.
  std::uint64_t digest = 0;
  /// The timer that delivers it, if one does.
  TimerId timer{};
};

struct GameCodeSite {
  enum class Kind : std::uint8_t {
    system,
    observer,
    upgrade_step,
    asset_parser,
    handler,
    visibility_rule
  };

  Kind kind = Kind::system;
  std::string_view plugin;
  std::string_view name;
  /// The entities of the job or the notification. The code is working on one of them.
  std::span<const Entity> rows;
  /// The input in hand, if there is one, with its sender, its type and its value. For one that
  /// has no sender, that of the transaction which led to it stands in.
  std::optional<InputId> input;
  Entity input_sender;
  const Type* input_type = nullptr;
  const void* input_record = nullptr;
};

/// Returns the game code that the calling thread is running, if any. A signal handler may call it.
[[nodiscard]] std::optional<GameCodeSite> current_game_code() noexcept;

/// Sets a function that every worker thread of a later app calls as it starts.
void on_worker_start(void (*function)());

}  // namespace orrery::host
