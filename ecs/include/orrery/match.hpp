// Lets a game run as one match on a fleet of Agones: it hears of its allocation, and says when it
// is over.
#pragma once

#include <map>
#include <string>

#include "orrery/app.hpp"
#include "orrery/game_log.hpp"
#include "orrery/reflect.hpp"

namespace orrery {

/// Comes once each time that Agones allocates this server, with the GameServer's metadata.
struct Allocated {
  std::string name;
  std::map<std::string, std::string> labels{};
  std::map<std::string, std::string> annotations{};
};
ORRERY_INPUT(Allocated, name, labels, annotations);

/// Emit this to have Agones shut the server down, once other worlds have answered its messages.
/// Anywhere else it only sets `MatchLifecycle::ended`.
struct EndMatch {};
ORRERY_EVENT(EndMatch);

/// How far the match has got. It is part of the world so that it outlasts a restart. A game only
/// reads it.
struct MatchLifecycle {
  /// The uid of the GameServer, and the time of its latest allocation. The daemon sets both.
  std::string server;
  std::string allocation;
  /// It is set at the end of the tick that reads an EndMatch.
  bool ended = false;
};
ORRERY_RESOURCE(MatchLifecycle, server, allocation, ended);

/// Turns on all of the above. Call it in the build function of one plugin.
inline void declare_match(App& app) {
  app.define<Allocated, MatchLifecycle>();
  app.world().on_event<EndMatch>("end_match", [](World& world, const EndMatch& /*end*/) {
    if (world.resource<const MatchLifecycle>().ended) return;
    world.resource<MatchLifecycle>().ended = true;
    game_log::info("the match has ended");
  });
}

}  // namespace orrery
