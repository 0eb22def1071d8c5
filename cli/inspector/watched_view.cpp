#include "cli/inspector/watched_view.hpp"

#include <limits>

namespace orrery::cli::inspector {
namespace {

v1::WatchRequest opening_request(const v1::View& view) {
  v1::WatchRequest request;
  request.set_every_ticks(std::numeric_limits<std::uint32_t>::max());
  *request.add_set() = view;
  return request;
}

std::string without_selector(v1::View view) {
  view.clear_selector();
  return view.SerializeAsString();
}

}  // namespace

WatchedView::WatchedView(const client::Client& client, const v1::View& view)
    : first_view_(view), stream_(client.call(opening_request(view))), view_(view) {}

bool WatchedView::can_become(const v1::View& view) const {
  return without_selector(view) == without_selector(first_view_);
}

void WatchedView::read(const v1::View& view, const std::function<void(const ViewCopy&)>& use) {
  const std::scoped_lock lock(mutex_);
  if (failure_) throw client::CallError(*failure_);
  try {
    catch_up(view);
  } catch (const client::CallError& error) {
    failure_ = error;
    cancel();
    copy_ = {};
    throw;
  }
  use(copy_);
}

void WatchedView::catch_up(const v1::View& view) {
  // A frame follows every request, even an empty one.
  v1::WatchRequest request;
  if (view.SerializeAsString() != view_.SerializeAsString()) *request.add_set() = view_ = view;
  stream_->send(request);
  ++requests_sent_;
  for (v1::WatchResponse response; stream_->read(response);) {
    last_active_ = Clock::now();
    const std::size_t bytes = response.ByteSizeLong();
    for (v1::ViewDelta& delta : *response.mutable_deltas()) copy_.apply(delta);
    require_room(bytes);
    if (!response.partial() && response.requests_applied() == requests_sent_) return;
  }
  throw client::CallError(grpc::DEADLINE_EXCEEDED, "the daemon sent no values");
}

void WatchedView::require_room(std::size_t added_bytes) {
  constexpr std::size_t max_bytes = 32 << 20;
  bytes_ += added_bytes;
  if (bytes_ > max_bytes) bytes_ = copy_.count_bytes();
  if (bytes_ <= max_bytes) return;
  throw client::CallError(grpc::RESOURCE_EXHAUSTED,
                          "the values take over 32 MiB, which is more than the inspector holds");
}

}  // namespace orrery::cli::inspector
