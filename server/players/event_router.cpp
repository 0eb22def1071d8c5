#include "players/event_router.hpp"

#include <orrery/host/player_rules.hpp>

#include "players/server_records.hpp"
#include "views/coordinates.hpp"
#include "views/sharded_index.hpp"

namespace orrery::server {
namespace {

Sphere earshot_of(const Value& event, const host::SentEvent& sent) {
  Sphere sphere{.radius = sent.radius};
  for (std::size_t i = 0; i < sent.fields.size(); ++i) {
    sphere.center.at(i) = coordinate_of(event.get(sent.fields[i].index));
  }
  return sphere;
}

}  // namespace

std::string route_events(const StateMachine& state, std::span<const PlayerReport::Event> events,
                         const std::function<void(const std::string&, std::string_view)>& send) {
  const host::PlayerRules& rules = host::player_rules(state.game().app);
  std::string for_all;
  std::optional<ShardedIndex<3>> players;
  for (const auto& [index, event] : events) {
    const host::SentEvent& sent = rules.events[index];
    std::vector<Entity> recipients;
    if (sent.audience == host::SentEvent::Audience::all) {
      append_event(for_all, index, state.stamp().tick, event);
    } else if (sent.audience == host::SentEvent::Audience::one) {
      recipients = {std::get<Entity>(event.get(sent.fields[0].index))};
    } else if (const Sphere earshot = earshot_of(event, sent); is_finite(earshot.center)) {
      if (!players) {
        players.emplace().assign(state.world(), rules.axes, state.players().controlled_entities());
      }
      recipients = players->find(earshot, 0).entities;
    }
    if (recipients.empty()) continue;
    std::string record;
    append_event(record, index, state.stamp().tick, event);
    for (const Entity entity : recipients) {
      for (const std::string& account : state.players().controllers_of(entity)) {
        send(account, record);
      }
    }
  }
  return for_all;
}

}  // namespace orrery::server
