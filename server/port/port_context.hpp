#pragma once

#include "base/settings.hpp"
#include "players/player_socket.hpp"
#include "port/access/origin_policy.hpp"
#include "port/close_counts.hpp"
#include "port/page_folder.hpp"

namespace orrery::server {

/// What all of the port's connections share.
struct PortContext {
  Limits limits;
  bool behind_proxy;
  OriginPolicy origins;
  /// Null unless the port serves a page.
  std::unique_ptr<PageFolder> page;
  Metrics& metrics;
  CloseCounts closes;
  AcceptPlayer accept{};
};

}  // namespace orrery::server
