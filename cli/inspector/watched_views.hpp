#pragma once

#include <map>
#include <string>
#include <thread>

#include "cli/inspector/reconnecting_client.hpp"
#include "cli/inspector/watched_view.hpp"

namespace orrery::cli::inspector {

/// Keeps the views that pages read, by names that the pages choose, and ends those that fall idle.
class WatchedViews {
 public:
  explicit WatchedViews(const client::Endpoint& endpoint);

  /// Hands an up-to-date copy of the view to `use`, or throws `client::CallError`. Any thread may
  /// call this.
  void read(const std::string& name, const v1::View& view,
            const std::function<void(const ViewCopy&)>& use);

 private:
  std::shared_ptr<WatchedView> find_or_open(const client::Client& client, const std::string& name,
                                            const v1::View& view);
  void end_idle_views(const std::stop_token& stop);

  ReconnectingClient daemon_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<WatchedView>> views_;
  std::jthread thread_;
};

}  // namespace orrery::cli::inspector
