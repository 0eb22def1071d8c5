// How a host finds and removes inputs that game code has yet to read. These functions are for use
// between ticks.
#pragma once

#include <span>
#include <string_view>

#include "orrery/host/game_code.hpp"

namespace orrery {
class App;
}

namespace orrery::host {

/// Whether the next tick could read exactly this input.
[[nodiscard]] bool has_input(const App& app, const InputId& input);

/// Removes the input, if it is there, so that no reader or observer gets it. Its verdict is
/// `failed`, unless it has one already. If it is a timer's, the timer is cancelled, and all of its
/// events that wait are removed.
void fail_input(App& app, const InputId& input, std::string_view reason);

/// Acts as fail_input on every input of the type that waits for the next tick or is kept for a
/// reader. The timers of that type are held back in the next tick.
void fail_inputs(App& app, std::string_view type, std::string_view reason);

/// Acts as fail_input on every waiting input of these senders, which must be sorted. It leaves
/// their events and timers alone.
void fail_inputs_from(App& app, std::span<const Entity> senders, std::string_view reason);

/// Keeps all that these senders have of one type from game code in the next tick. Its waiting
/// inputs or events fail, and its timers that are due are put off by a second. That includes those
/// with no sender or owner which their transactions led to.
void fail_inputs_from(App& app, std::span<const Entity> senders, std::string_view type,
                      std::string_view reason);

/// Whether the verdict of an input of the type waits for a reader that is behind.
[[nodiscard]] bool has_overdue_inputs(const App& app, std::string_view type);

}  // namespace orrery::host
