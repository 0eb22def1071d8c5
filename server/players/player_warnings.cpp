#include "players/player_warnings.hpp"

#include <algorithm>
#include <orrery/host/player_rules.hpp>

#include "base/log.hpp"

namespace orrery::server {

void warn_of_player_mistakes(const App& app, std::span<const SystemInfo> schedule,
                             const Settings& settings) {
  const host::PlayerRules& rules = host::player_rules(app);
  if (rules.connect == nullptr) {
    if (settings.players.listen) log::write(log::Level::warn, takes_no_players);
    return;
  }
  const auto is_read = [&](const Type& input) {
    return std::ranges::any_of(schedule, [&](const SystemInfo& system) {
      return system.phase == Phase::handlers
                 ? system.name == input.name()
                 : std::ranges::count(system.reads, input.name()) != 0 ||
                       std::ranges::count(system.writes, input.name()) != 0;
    });
  };
  if (!is_read(*rules.connect)) {
    log::write(log::Level::warn, "no player can be admitted, since Connect has no handler");
  }
  for (const Type* input : rules.inputs) {
    if (is_read(*input)) continue;
    log::write(log::Level::warn, "players may send an input that no handler or system reads",
               {{"type", input->name()}});
  }
}

}  // namespace orrery::server
