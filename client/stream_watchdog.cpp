#include "client/stream_watchdog.hpp"

#include <condition_variable>
#include <utility>

#include "client/member_search.hpp"

namespace orrery::client {

StreamWatchdog::StreamWatchdog(std::shared_ptr<Members> members, ConnectionPtr member,
                               grpc::ClientContext& context)
    : members_(std::move(members)), member_(std::move(member)) {
  if (!members_->route().in_cluster) return;
  thread_ = std::jthread([this, &context](const std::stop_token& stop) { watch(stop, context); });
}

grpc::Status StreamWatchdog::explain(const grpc::Status& status) {
  const bool cut_off = silent_ && status.error_code() == grpc::CANCELLED;
  if (thread_.joinable() && (cut_off || status.error_code() == grpc::UNAVAILABLE)) {
    members_->on_failure(member_);
  }
  thread_.request_stop();
  if (!cut_off) return status;
  return {grpc::UNAVAILABLE, member_->address() + " has stopped answering"};
}

void StreamWatchdog::watch(const std::stop_token& stop, grpc::ClientContext& context) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  std::uint64_t earlier = 0;
  while (!stopped.wait_for(lock, stop, probe_after, [&] { return stop.stop_requested(); })) {
    const std::uint64_t wait = wait_;
    if (std::exchange(earlier, wait) != wait || wait == 0) continue;
    if (has_fallen_silent(*members_, member_, silence_limit) && wait_ == wait) {
      silent_ = true;
      return context.TryCancel();
    }
  }
}

}  // namespace orrery::client
