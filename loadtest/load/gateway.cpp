#include "load/gateway.hpp"

#include "client/process.hpp"

namespace orrery::load {

Gateway::Gateway(const Target& target, std::vector<std::uint64_t> players, double radius,
                 std::uint32_t every_ticks)
    : players_(std::move(players)),
      radius_(radius),
      client_(target.client_for_streams()),
      copies_(players_.size()) {
  v1::WatchRequest request;
  request.set_every_ticks(every_ticks);
  for (const std::uint64_t player : players_) {
    v1::View& view = *request.add_set();
    view.set_id(request.set_size() - 1);
    view.add_fields(position_field);
    v1::Region& region = *view.mutable_region();
    for (const char* axis : {".x", ".z"}) region.add_axes(position_field + std::string(axis));
    region.set_follow(player);
    region.set_radius(radius);
  }
  unread_stream_ = client_.call(request);
}

void Gateway::start_reading() {
  if (unread_stream_)
    reader_.emplace(std::move(unread_stream_), [this](const auto& response) { record(response); });
}

void Gateway::check() const {
  if (reader_) reader_->check();
}

void Gateway::record(const v1::WatchResponse& response) {
  const std::scoped_lock lock(mutex_);
  for (const v1::ViewDelta& delta : response.deltas()) copies_.at(delta.view()).apply(delta);
  traffic_.bytes += response.ByteSizeLong();
  revision_ = response.partial() ? 0 : response.stamp().revision();
  if (!response.partial()) traffic_.arrivals.push_back({response.stamp().tick(), Clock::now()});
}

Gateway::Traffic Gateway::take_traffic() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(traffic_, {});
}

void Gateway::catch_up(std::uint64_t revision) {
  start_reading();
  const auto caught_up = [&] {
    check();
    const std::scoped_lock lock(mutex_);
    return revision_ == revision;
  };
  if (client::wait_until(caught_up, call_timeout)) return;
  throw std::runtime_error(
      "no frame came of the paused world's revision; is another client writing?");
}

std::uint64_t Gateway::entities_held() {
  const std::scoped_lock lock(mutex_);
  std::uint64_t total = 0;
  for (const ViewCopy& copy : copies_) total += copy.size();
  return total;
}

std::uint64_t Gateway::mismatches(const PositionIndex& expected) {
  const std::scoped_lock lock(mutex_);
  std::uint64_t count = 0;
  for (std::size_t view = 0; view < copies_.size(); ++view) {
    count += copies_[view].mismatches(expected.within_radius(players_[view], radius_));
  }
  return count;
}

}  // namespace orrery::load
