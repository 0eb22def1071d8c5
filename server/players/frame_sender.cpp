#include "players/frame_sender.hpp"

#include <cmath>

#include "base/log.hpp"

namespace orrery::server {
namespace {

/// Capturing more players than this in one tick may make it late, so others take the next ticks.
constexpr std::size_t players_per_group = 340;
constexpr std::uint64_t most_groups = 64;

}  // namespace

FrameSender::FrameSender(const Settings& settings, Node& node)
    : state_(node.state()),
      metrics_(node.metrics()),
      frame_rate_(settings.players.frame_rate),
      capture_(state_, node.responses(), node.copy_buffers(), settings.limits, metrics_) {}

void FrameSender::restart() {
  frame_ticks_ = std::max(1LL, std::llround(state_.game().config.tick_rate / frame_rate_));
  groups_.clear();
  groups_.resize(std::min(frame_ticks_, most_groups));
}

void FrameSender::bind(std::shared_ptr<const PlayerSchema> schema) {
  capture_.bind(std::move(schema));
  for (Group& group : groups_) {
    group.history = {};
    for (const auto& seat : group.seats) seat->viewer.view = nullptr;
  }
}

// Players fill one group before the next, since each group costs a pass over the world.
void FrameSender::add(std::shared_ptr<Seat> seat) {
  const auto size_of = [](const Group& group) { return group.seats.size(); };
  auto group = std::ranges::find_if(
      groups_, [](std::size_t size) { return size < players_per_group; }, size_of);
  if (group == groups_.end()) group = std::ranges::min_element(groups_, {}, size_of);
  group->seats.push_back(std::move(seat));
}

void FrameSender::on_tick() {
  const std::size_t offset = state_.stamp().tick % frame_ticks_;
  if (offset >= groups_.size()) return;
  Group& group = groups_[offset];
  std::erase_if(group.seats, [](const auto& seat) { return !seat->connection || seat->ended; });
  std::vector<Seat*> due;
  due.reserve(group.seats.size());
  for (const auto& seat : group.seats) {
    if (!seat->is_playing()) continue;
    const PlayerSession* const session = state_.players().find(seat->connection->account());
    if (session == nullptr) continue;
    if (seat->connection->has_frame_posted()) {
      ++metrics_.player_frames_skipped;
      continue;
    }
    seat->viewer.entity = session->entity;
    seat->viewer.applied = session->sequence;
    due.push_back(seat.get());
  }
  if (!due.empty()) send(due, group.history);
}

void FrameSender::send(std::span<Seat* const> seats, PlayerCapture::History& history) {
  const Time start = Time::clock::now();
  std::vector<PlayerCapture::Viewer*> viewers(seats.size());
  std::ranges::transform(seats, viewers.begin(), [](Seat* seat) { return &seat->viewer; });
  std::vector<std::shared_ptr<PlayerFrame>> frames(seats.size());
  try {
    frames = capture_.capture(viewers, history);
    report_skipped(std::ranges::count(frames, nullptr), capture_.last_failure());
  } catch (const std::exception&) {
    report_skipped(seats.size(), current_status().message);
  }
  metrics_.player_capture_time.add(Time::clock::now() - start);
  for (std::size_t i = 0; i < seats.size(); ++i) seats[i]->flush(std::move(frames[i]));
}

void FrameSender::report_skipped(std::size_t frames, const std::string& cause) {
  metrics_.player_frames_skipped += frames;
  if (frames == 0 || Time::clock::now() < next_warning_) return;
  next_warning_ = Time::clock::now() + std::chrono::seconds(10);
  log::write(log::Level::warn, "players' frames are left out", {{"cause", cause}});
}

}  // namespace orrery::server
