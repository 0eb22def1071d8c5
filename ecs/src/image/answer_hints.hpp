#pragma once

#include "schedule/app_state.hpp"

namespace orrery::detail {

/// Returns the app's hints, and those that follow from them for each Answer. Its type is named for
/// its message's, and holds a copy of the message and of the reply.
[[nodiscard]] MigrationHints hints_with_answers(const AppState& state);

}  // namespace orrery::detail
