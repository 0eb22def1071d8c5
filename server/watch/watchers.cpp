#include "watch/watchers.hpp"

#include <fmt/core.h>

namespace orrery::server {

Watchers::Watchers(const Settings& settings, Simulation& simulation, const TickLoop& loop,
                   Inbox& inbox, Budget& responses, Metrics& metrics,
                   std::function<void()> on_frames)
    : settings_(settings),
      simulation_(simulation),
      loop_(loop),
      inbox_(inbox),
      metrics_(metrics),
      on_frames_(std::move(on_frames)),
      camera_(simulation, settings.limits, responses) {}

std::shared_ptr<FrameQueue> Watchers::apply(const CallPtr& call, const ViewChanges& changes) {
  const auto [place, first] = streams_.try_emplace(call.get(), Stream{call});
  Stream& stream = place->second;
  if (first) stream.queue = std::make_shared<FrameQueue>(reminder());

  metrics_.views -= stream.views.size();
  for (const std::uint32_t id : changes.remove) {
    stream.views.erase(id);
    stream.errors.erase(id);
  }
  for (const ViewChanges::Set& set : changes.set) set_view(stream, set);
  metrics_.views += stream.views.size();
  if (changes.every_ticks != 0) stream.every_ticks = changes.every_ticks;
  ++stream.requests_applied;
  stream.owed = true;
  reminder()();

  if (stream.errors.size() > max_view_changes) {
    throw Refusal(Code::resource_exhausted,
                  fmt::format("the errors of over {} views wait to be read", max_view_changes));
  }
  return first ? stream.queue : nullptr;
}

void Watchers::set_view(Stream& stream, const ViewChanges::Set& set) {
  // A client that has yet to be told of an error still holds its copy, and need not be told now.
  std::uint64_t lineage = 0;
  if (const auto known = stream.views.extract(set.id)) lineage = known.mapped().lineage;
  if (const auto untold = stream.errors.extract(set.id)) lineage = untold.mapped().lineage;
  if (lineage == 0) lineage = ++lineages_;

  if (!set.view) {
    stream.errors[set.id] = {set.error, lineage};
  } else if (stream.views.size() < settings_.limits.views) {
    stream.views[set.id] = {set.view, lineage};
  } else {
    stream.errors[set.id] = {
        fmt::format("the stream has {} views, which is the limit (limits.views)",
                    stream.views.size()),
        lineage};
  }
}

// It goes behind the calls that wait, so that one frame answers them all. A running world leaves
// the frame to its next tick, where streams share the work, unless that is far off.
std::function<void()> Watchers::reminder() {
  return [this, &inbox = inbox_] {
    inbox.push([this] {
      constexpr double slow_tick_rate = 10;
      forget_ended();
      if (loop_.paused() || settings_.tick_rate < slow_tick_rate) capture_owed();
    });
  };
}

// By the tick's number, so that streams with the same period are captured together.
void Watchers::on_tick() {
  for (auto& [call, stream] : streams_) {
    if (simulation_.stamp().tick % stream.every_ticks != 0) continue;
    if (!stream.queue->has_room()) ++metrics_.frames_coalesced;
    stream.owed = true;
  }
  capture_owed();
}

void Watchers::on_change_at_rest() {
  if (!loop_.paused() || streams_.empty()) return;
  for (auto& [call, stream] : streams_) {
    stream.owed = stream.owed || stream.revision != simulation_.stamp().revision;
  }
  reminder()();
}

void Watchers::on_migration() {
  const std::shared_ptr<const Catalog> catalog = simulation_.catalog();
  for (auto& [call, stream] : streams_) {
    metrics_.views -= stream.views.size();
    for (const auto& [id, open] : std::map(stream.views)) {
      ViewChanges::Set set{id};
      try {
        set.view = std::make_shared<const View>(open.view->renew(*catalog, settings_.limits));
      } catch (const std::exception&) {
        set.error = current_status().message;
      }
      set_view(stream, set);
    }
    metrics_.views += stream.views.size();
  }
  on_change_at_rest();
}

void Watchers::forget_ended() {
  std::erase_if(streams_, [&](const auto& entry) {
    const bool ended = entry.first->ended();
    if (ended) metrics_.views -= entry.second.views.size();
    return ended;
  });
}

void Watchers::capture_owed() {
  std::vector<Stream*> due;
  for (auto& [call, stream] : streams_) {
    if (stream.owed && stream.queue->has_room() && !call->ended()) due.push_back(&stream);
  }
  if (due.empty()) return;

  const Time start = Time::clock::now();
  std::vector<Camera::Shot> shots(due.size());
  for (std::size_t i = 0; i < due.size(); ++i) {
    for (const auto& [id, open] : due[i]->views) shots[i].frame.views.push_back({id, open});
  }
  camera_.take(shots);
  for (std::size_t i = 0; i < due.size(); ++i) deliver(*due[i], shots[i]);
  metrics_.capture_time.add(Time::clock::now() - start);
  on_frames_();
}

void Watchers::deliver(Stream& stream, Camera::Shot& shot) {
  stream.owed = false;
  stream.revision = simulation_.stamp().revision;
  if (shot.failed) return stream.call->finish(shot.failure);
  Frame& frame = shot.frame;
  frame.stamp = simulation_.stamp();
  frame.requests_applied = stream.requests_applied;
  frame.bytes += shot.bytes + frame.views.size() * sizeof(Frame::Content);
  for (auto& [id, dropped] : std::exchange(stream.errors, {})) {
    frame.bytes += dropped.error.size();
    frame.errors[id] = std::move(dropped.error);
  }
  stream.queue->push(std::move(frame));
  ++metrics_.frames;
}

}  // namespace orrery::server
