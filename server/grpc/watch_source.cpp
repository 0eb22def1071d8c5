#include "grpc/watch_source.hpp"

#include <orrery/v1/world.pb.h>

#include <algorithm>

namespace orrery::server {

WatchSource::WatchSource(std::shared_ptr<FrameQueue> queue, Executor& bulk, Budget& responses,
                         Metrics& metrics)
    : queue_(std::move(queue)), bulk_(bulk), responses_(responses), metrics_(metrics) {}

WatchSource::~WatchSource() { queue_->abandon(); }

// Protobuf reads messages that are joined end to end as one, with all of their deltas.
std::optional<std::string> WatchSource::next() {
  if (!frame_) frame_ = queue_->pop();
  if (!frame_) return std::nullopt;
  Frame& frame = *frame_;
  if (slices_.empty()) begin(frame);
  std::string message = next_deltas();

  v1::WatchResponse heading;
  encode_stamp(frame.stamp, *heading.mutable_stamp());
  heading.set_requests_applied(frame.requests_applied);
  heading.set_partial(!slices_.empty());
  heading.AppendToString(&message);
  if (slices_.empty()) frame_.reset();
  metrics_.watch_bytes += message.size();
  return message;
}

void WatchSource::begin(Frame& frame) {
  const std::span views = frame.views;
  std::erase_if(held_, [&](const auto& entry) {
    const auto same = std::ranges::lower_bound(views, entry.first, {}, &Frame::Content::id);
    return same == views.end() || same->open.instance != entry.second.open.instance;
  });
  // The slices share the map, so they must not add to it.
  for (const Frame::Content& view : views) held_.try_emplace(view.id);

  const std::size_t slices = std::max<std::size_t>(
      1, std::min(views.size(), 2 * frame.own_bytes / Encoders::min_bulk_bytes));
  for (std::size_t i = 0; i < slices; ++i) {
    const std::size_t first = views.size() * i / slices;
    const std::size_t end = views.size() * (i + 1) / slices;
    slices_.push_back({std::make_unique<DeltaEncoder>(views.subspan(first, end - first), held_)});
  }
  for (auto& [view, error] : frame.errors) slices_[0].encoder->add_error(view, std::move(error));
}

void WatchSource::encode_ahead() {
  bulk_.parallel_for(std::min(slices_.size(), 4 * bulk_.threads()), [this](std::size_t i) {
    auto& [encoder, encoded, lease] = slices_[i];
    if (!encoded.empty() || encoder->done() || (i != 0 && is_short_of_memory())) return;
    encoded = encoder->next();
    if (i != 0) lease = responses_.overdraw(encoded.size());
  });
}

std::string WatchSource::next_deltas() {
  std::string deltas;
  while (!slices_.empty()) {
    auto& [encoder, encoded, lease] = slices_.front();
    if (encoded.empty() && !encoder->done()) encode_ahead();
    if (!deltas.empty() && deltas.size() + encoded.size() > mebibyte) break;
    deltas += std::exchange(encoded, {});
    lease = nullptr;
    if (!encoder->done()) break;
    slices_.pop_front();
  }
  return deltas;
}

}  // namespace orrery::server
