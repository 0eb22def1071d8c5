#pragma once

#include <deque>
#include <map>
#include <memory>

#include "base/metrics.hpp"
#include "views/frame_queue.hpp"
#include "views/stream_source.hpp"

namespace orrery::v1 {
class WatchResponse;
}

namespace orrery::server {

class MessageBudget;

/// Sends each frame as its difference from the one that it sent before.
class WatchSource final : public StreamSource {
 public:
  WatchSource(std::shared_ptr<FrameQueue> queue, const Budget& responses, Metrics& metrics)
      : queue_(std::move(queue)), responses_(responses), metrics_(metrics) {}
  ~WatchSource() override { queue_->abandon(); }

  std::optional<std::string> next() override;
  /// A gateway may stall for as long as it likes, unless others are short of room.
  [[nodiscard]] bool holds_copy() const override {
    return responses_.used() > responses_.limit() / 2;
  }

 private:
  /// A part of one view's delta.
  struct Piece {
    enum class Kind { error, left, entered, updated };

    std::uint32_t view;
    Kind kind;
    QueryCopy::Table table;
    std::string error;
  };

  bool begin_frame();
  /// Returns whether the frame has any left.
  bool find_pieces();
  /// Goes on from `row_`. Returns whether it got to the end.
  bool encode(const Piece& piece, MessageBudget& room, v1::WatchResponse& response);

  std::shared_ptr<FrameQueue> queue_;
  const Budget& responses_;
  Metrics& metrics_;
  /// What the client will hold once it has the pieces.
  std::map<std::uint32_t, Frame::Content> held_;
  std::optional<Frame> frame_;
  /// In `frame_`, the first that has yet to be cut into pieces.
  std::size_t view_ = 0;
  std::deque<Piece> pieces_;
  std::size_t row_ = 0;
};

}  // namespace orrery::server
