#pragma once

#include "players/visibility.hpp"
#include "views/frame_capture.hpp"

namespace orrery::server {

/// Captures players' frames as views, in the way that Watch does. Only the tick thread may use it.
class PlayerCapture {
 public:
  /// What one player's captures keep from frame to frame.
  struct Viewer {
    Entity entity;
    std::uint64_t applied = 0;
    /// The view of what is in range. It learns how far its nearest entities lie.
    std::shared_ptr<const View> view{};
  };

  /// What the captures of the same players keep. Their encoders keep it alive.
  using History = std::weak_ptr<const SharedChanges>;

  PlayerCapture(const StateMachine& state, Budget& responses, CopyBuffers& buffers,
                const Limits& limits, Metrics& metrics);

  /// Takes the game's rules. After that, no Viewer may keep its view, and no History may be kept.
  void bind(std::shared_ptr<const PlayerSchema> schema);

  /// Returns a frame for each viewer, which is null if a limit left no room for it. Throws if there
  /// is no room for what they share.
  [[nodiscard]] std::vector<std::shared_ptr<PlayerFrame>> capture(std::span<Viewer* const> viewers,
                                                                  History& history);

  /// Why the last frame that was null had no room.
  [[nodiscard]] const std::string& last_failure() const { return last_failure_; }

 private:
  using Frames = std::vector<std::shared_ptr<PlayerFrame>>;

  [[nodiscard]] QueryRead read_for(Reach reach) const;
  [[nodiscard]] std::shared_ptr<const View> nearby_view(Entity centre) const;
  [[nodiscard]] std::vector<Entity> own_entities(Entity controlled) const;
  [[nodiscard]] std::vector<Entity> entities_shown_everywhere() const;
  /// Returns null if the world is too large, or a limit leaves no room for the copy.
  [[nodiscard]] std::unique_ptr<SharedRange> share_range(std::span<Viewer* const> viewers,
                                                         const Frames& frames, History& history);
  void find_rows_in_range(std::span<Viewer* const> viewers, const Frames& frames) const;
  /// Gives each frame its view among `pending`, and drops the frames that failed.
  void take_nearby_views(std::span<FrameCapture::PendingFrame> pending, Frames& frames);

  const StateMachine& state_;
  FrameCapture capture_;
  PositionScan scan_;
  Visibility visibility_;
  const host::PlayerRules* rules_ = nullptr;
  std::shared_ptr<const PlayerSchema> schema_;
  /// These name no entities.
  QueryRead own_read_;
  QueryRead nearby_read_;
  QueryRead everywhere_read_;
  std::vector<ComponentFields> resources_;
  std::string last_failure_;
};

}  // namespace orrery::server
