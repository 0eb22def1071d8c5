#pragma once

#include <optional>
#include <string>

#include "cli/inspector/point_cloud_cache.hpp"
#include "cli/inspector/reconnecting_client.hpp"
#include "cli/inspector/tick_feed.hpp"
#include "cli/inspector/watched_views.hpp"

namespace orrery::cli::inspector {

/// Handles the calls that the page may make. Most are forwarded to the daemon as proto JSON; Map,
/// Values, Ids, Ticks and Target are the inspector's own. The page and this class ship in one
/// binary, so the protocol can change freely.
class Api {
 public:
  struct Response {
    std::string body;
    const char* media_type = "application/json";
  };

  explicit Api(const client::Endpoint& endpoint);

  /// Returns nothing for an unknown method. Throws `std::invalid_argument` for a malformed request,
  /// and `client::CallError` if the daemon's call fails. Any thread may call this.
  std::optional<Response> handle(const std::string& method, const std::string& json);

 private:
  template <class Request>
  Response forward(const std::string& json);
  Response query(const std::string& json);
  Response ids(const std::string& json);
  Response ticks(const std::string& json);
  [[nodiscard]] Response target() const;

  const std::string target_;
  ReconnectingClient daemon_;
  PointCloudCache point_clouds_{daemon_};
  TickFeed tick_feed_;
  WatchedViews views_;
};

}  // namespace orrery::cli::inspector
