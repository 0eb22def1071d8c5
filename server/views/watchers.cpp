#include "views/watchers.hpp"

#include <fmt/core.h>

namespace orrery::server {
namespace {

/// A client may move a region by setting its view again for each frame.
void inherit_guess(const View& old, const View& next) {
  if (old.region && next.region && old.region->nearest == next.region->nearest) {
    next.region->set_likely_radius(old.region->likely_radius());
  }
}

}  // namespace

Watchers::Watchers(const Settings& settings, const StateMachine& state, Budget& responses,
                   CopyBuffers& buffers, Metrics& metrics, Host host)
    : settings_(settings),
      state_(state),
      metrics_(metrics),
      host_(std::move(host)),
      period_(std::chrono::round<Duration>(std::chrono::duration<double>(1 / settings.tick_rate))),
      capture_(state, responses, buffers, settings.limits) {}

std::shared_ptr<FrameQueue> Watchers::apply(const CallPtr& call, const ViewChanges& changes) {
  const auto [slot, first] = streams_.try_emplace(call.get(), Stream{call});
  Stream& stream = slot->second;
  if (first) stream.queue = std::make_shared<FrameQueue>([this] { schedule_capture(); });

  metrics_.views -= stream.views.size();
  for (const std::uint32_t id : changes.remove) {
    stream.views.erase(id);
    stream.errors.erase(id);
  }
  for (const ViewChanges::Set& set : changes.set) set_view(stream, set);
  metrics_.views += stream.views.size();
  if (changes.every_ticks != 0) stream.every_ticks = changes.every_ticks;
  ++stream.requests_applied;
  stream.frame_due = true;
  schedule_capture();

  if (stream.errors.size() > max_view_changes) {
    throw StatusError(Code::resource_exhausted,
                      fmt::format("the errors of over {} views wait to be read", max_view_changes));
  }
  return first ? stream.queue : nullptr;
}

void Watchers::set_view(Stream& stream, const ViewChanges::Set& set) {
  // A client that has not been sent the error still holds its copy, so the error is just dropped.
  std::uint64_t instance = 0;
  if (const auto known = stream.views.extract(set.id)) {
    instance = known.mapped().instance;
    if (set.view) inherit_guess(*known.mapped().view, *set.view);
  }
  if (const auto unsent = stream.errors.extract(set.id)) instance = unsent.mapped().instance;
  if (instance == 0) instance = ++last_instance_;

  if (!set.view) {
    stream.errors[set.id] = {set.error, instance};
  } else if (stream.views.size() < settings_.limits.views) {
    stream.views[set.id] = {set.view, instance};
  } else {
    stream.errors[set.id] = {
        fmt::format("the stream has {} views, which is the limit (limits.views)",
                    stream.views.size()),
        instance};
  }
}

// The capture queues behind the calls that wait, so that one frame answers them all. A running
// world leaves the frame to its next tick, where streams share the work, unless that tick is far
// off.
void Watchers::schedule_capture() {
  host_.tick_thread([this] {
    constexpr double slow_tick_rate = 10;
    forget_ended();
    if (host_.paused() || settings_.tick_rate < slow_tick_rate) capture_due();
  });
}

void Watchers::on_commit(const Record& record) {
  if (record.is<Record::Migration>()) rebind_views();
  if (!record.is<Record::Tick>()) return catch_up_if_paused();
  for (auto& [call, stream] : streams_) {
    // Counting by the tick's number captures streams with the same period together.
    if (record.stamp.tick % stream.every_ticks != 0) continue;
    if (!stream.queue->has_room()) {
      ++metrics_.frames_coalesced;
    } else if (stream.account.times_held_back != 0 || stream.postponed) {
      ++metrics_.frames_throttled;
    }
    stream.frame_due = true;
  }
}

void Watchers::catch_up_if_paused() {
  if (streams_.empty() || !host_.paused()) return;
  for (auto& [call, stream] : streams_) {
    stream.frame_due = stream.frame_due || stream.revision != state_.stamp().revision;
  }
  schedule_capture();
}

void Watchers::rebind_views() {
  const std::shared_ptr<const Catalog> catalog = state_.catalog();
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
}

void Watchers::forget_ended() {
  std::erase_if(streams_, [&](const auto& entry) {
    const bool ended = entry.first->ended();
    if (ended) metrics_.views -= entry.second.views.size();
    return ended;
  });
}

void Watchers::on_tick(Duration tick_cost) {
  std::vector<CaptureAccount*> in_debt;
  for (auto& [call, stream] : streams_) {
    if (stream.account.debt > Duration::zero()) in_debt.push_back(&stream.account);
  }
  repay(std::move(in_debt), capture_allowance(period_, tick_cost));
  capture_due();
}

// A paused world has no rate to keep. A postponed frame has been admitted already, and its memory
// would be gone if it waited again.
std::vector<Watchers::Stream*> Watchers::ready_streams() {
  std::vector<Stream*> ready;
  std::vector<CaptureAccount*> accounts;
  const bool paused = host_.paused();
  for (auto& [call, stream] : streams_) {
    const bool awaits_memory = !paused && stream.postponed && *stream.postponed != 0;
    if (!stream.frame_due || awaits_memory || !stream.queue->has_room() || call->ended()) continue;
    ready.push_back(&stream);
    if (paused) stream.account = {};
    if (!stream.postponed) accounts.push_back(&stream.account);
  }
  admit(accounts, streams_.size(), period_);
  std::erase_if(ready, [](const Stream* stream) { return stream->account.times_held_back != 0; });
  return ready;
}

void Watchers::capture_due() {
  const std::vector<Stream*> due = ready_streams();
  if (due.empty()) return;

  const Time start = Time::clock::now();
  std::vector<FrameCapture::PendingFrame> frames(due.size());
  for (std::size_t i = 0; i < due.size(); ++i) {
    for (const auto& [id, open] : due[i]->views) frames[i].frame.views.push_back({id, open});
  }
  const auto awaited = std::make_shared<std::size_t>();
  const std::function<void()> on_buffer = [this, awaited] {
    if (--*awaited == 0) schedule_capture();
  };
  // A Step would go on while a frame waited, and the frame would show a later tick.
  *awaited = capture_.capture(frames, host_.paused() ? nullptr : on_buffer);
  for (std::size_t i = 0; i < due.size(); ++i) {
    due[i]->postponed = frames[i].postponed && !frames[i].failed ? awaited : nullptr;
    if (!due[i]->postponed) deliver(*due[i], frames[i]);
  }
  const Duration time = Time::clock::now() - start;
  metrics_.capture_time.add(time);

  // Workers overlap, so the frames' work only gives their shares of the time.
  double all_work = 1;
  for (const auto& pending : frames) all_work += static_cast<double>(pending.work);
  for (std::size_t i = 0; i < due.size(); ++i) {
    const double share = static_cast<double>(frames[i].work) / all_work;
    due[i]->account.charge(std::chrono::round<Duration>(time * share));
  }
  host_.on_frames();
}

void Watchers::deliver(Stream& stream, FrameCapture::PendingFrame& pending) {
  stream.frame_due = false;
  stream.revision = state_.stamp().revision;
  if (pending.failed) return stream.call->finish(pending.failure);
  Frame& frame = pending.frame;
  frame.stamp = state_.stamp();
  frame.requests_applied = stream.requests_applied;
  frame.own_bytes += pending.size->bytes() + frame.views.size() * sizeof(Frame::Content);
  frame.bytes += frame.own_bytes;
  for (auto& [id, dropped] : std::exchange(stream.errors, {})) {
    frame.bytes += dropped.error.size();
    frame.errors[id] = std::move(dropped.error);
  }
  stream.queue->push(std::move(frame));
  ++metrics_.frames;
}

}  // namespace orrery::server
