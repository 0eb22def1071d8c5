#include "watch/camera.hpp"

#include <fmt/core.h>

namespace orrery::server {
namespace {

/// Whatever goes wrong, even a want of memory, ends the shot's stream and not the world.
template <class Work>
void contain(std::span<Camera::Shot> shots, Work work) {
  try {
    work();
  } catch (const std::exception&) {
    for (Camera::Shot& shot : shots) {
      if (!shot.failed.exchange(true)) shot.failure = current_status();
    }
  }
}

}  // namespace

void Camera::take(std::span<Shot> shots) {
  std::vector<const View*> views;
  std::vector<std::pair<Shot*, Frame::Content*>> homes;
  for (Shot& shot : shots) {
    for (Frame::Content& content : shot.frame.views) {
      views.push_back(content.open.view.get());
      homes.emplace_back(&shot, &content);
    }
  }
  const auto wants = [&](std::size_t view) { return !homes[view].first->failed; };
  const auto found = [&](std::size_t view, std::vector<Entity> entities,
                         const FieldReader& reader) {
    Shot& shot = *homes[view].first;
    contain({&shot, 1}, [&] {
      QueryCopy& copy = homes[view].second->copy;
      copy = capture_entities(reader, std::move(entities), views[view]->read, responses_);
      std::size_t bytes = 0;
      for (const QueryCopy::Table& table : copy.tables) bytes += table.rows.memory_bytes();
      charge(shot, bytes);
    });
  };
  const auto hauled = [&](std::size_t view, const std::shared_ptr<const Haul>& haul,
                          std::size_t net) {
    Shot& shot = *homes[view].first;
    Frame::Content& content = *homes[view].second;
    if (std::exchange(shot.haul, haul.get()) != haul.get()) shot.frame.bytes += haul->bytes();
    content.develop = [haul, net, open = content.open, &responses = responses_] {
      return capture_entities(haul->reader(), haul->tickets(net), open.view->read, responses);
    };
    contain({&shot, 1},
            [&] { charge(shot, haul->count(net) * fixed_row_bytes(views[view]->read.parts)); });
  };
  contain(shots, [&] { finder_.find(views, {wants, found, hauled}); });
}

void Camera::charge(Shot& shot, std::size_t bytes) const {
  shot.bytes += bytes;
  if (shot.bytes <= limits_.frame_bytes) return;
  throw Refusal(Code::resource_exhausted,
                fmt::format("the stream's views hold over {} bytes (limits.frame_bytes); narrow "
                            "them, or share them among more streams",
                            limits_.frame_bytes));
}

}  // namespace orrery::server
