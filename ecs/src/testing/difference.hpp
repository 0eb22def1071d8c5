// Says how a replica's tick differs from the same tick of the game that it repeats.
#pragma once

#include <span>
#include <string>

#include "testing/game_instance.hpp"

namespace orrery::detail {

[[nodiscard]] std::string verdict_text(const Receipt& receipt);

/// Returns nothing if the two wrote the same, threw the same and gave the same verdicts. `inputs`
/// has the type's name for each of their receipts.
[[nodiscard]] std::string describe_difference(const GameInstance& game, const GameInstance& replica,
                                              std::span<const std::string> inputs);

}  // namespace orrery::detail
