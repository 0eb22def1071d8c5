#include "cli/inspector/watched_views.hpp"

#include <algorithm>
#include <condition_variable>
#include <utility>

namespace orrery::cli::inspector {

WatchedViews::WatchedViews(const client::Endpoint& endpoint)
    : daemon_(endpoint, client::Client::no_timeout),
      thread_([this](const std::stop_token& stop) { end_idle_views(stop); }) {}

void WatchedViews::read(const std::string& name, const v1::View& view,
                        const std::function<void(const ViewCopy&)>& use) {
  try {
    daemon_.use(
        [&](const client::Client& client) { find_or_open(client, name, view)->read(view, use); });
  } catch (const client::CallError& error) {
    // A view that is too large stays until it counts as idle, so that polls do not fetch it again.
    if (error.code() == grpc::RESOURCE_EXHAUSTED) throw;
    const std::scoped_lock lock(mutex_);
    views_.erase(name);
    throw;
  }
}

std::shared_ptr<WatchedView> WatchedViews::find_or_open(const client::Client& client,
                                                        const std::string& name,
                                                        const v1::View& view) {
  constexpr std::size_t max_views = 512;
  std::unique_lock lock(mutex_);
  const auto found = views_.find(name);
  if (found != views_.end() && found->second->can_become(view)) return found->second;
  lock.unlock();
  auto opened = std::make_shared<WatchedView>(client, view);
  lock.lock();
  // A view that leaves the map is cancelled, because nothing else would end a read that hangs.
  if (const auto replaced = std::exchange(views_[name], opened)) replaced->cancel();
  if (views_.size() > max_views) {
    const auto oldest = std::ranges::min_element(
        views_, {}, [](const auto& entry) { return entry.second->last_active(); });
    oldest->second->cancel();
    views_.erase(oldest);
  }
  return opened;
}

/// The streams have no deadline, so this also ends the wait for a daemon that is frozen.
void WatchedViews::end_idle_views(const std::stop_token& stop) {
  constexpr std::chrono::seconds max_idle(20);
  std::condition_variable_any delay;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    delay.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
    std::erase_if(views_, [&](const auto& entry) {
      const bool idle = WatchedView::Clock::now() - entry.second->last_active() > max_idle;
      if (idle) entry.second->cancel();
      return idle;
    });
  }
}

}  // namespace orrery::cli::inspector
