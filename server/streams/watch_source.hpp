#pragma once

#include <deque>
#include <map>
#include <memory>

#include "metrics/metrics.hpp"
#include "streams/source.hpp"
#include "watch/frame_queue.hpp"

namespace orrery::v1 {
class WatchResponse;
}

namespace orrery::server {

class MessageRoom;

/// Sends each frame as its difference from the one that it sent before.
class WatchSource final : public Source {
 public:
  WatchSource(std::shared_ptr<FrameQueue> queue, Metrics& metrics)
      : queue_(std::move(queue)), metrics_(metrics) {}
  ~WatchSource() override { queue_->abandon(); }

  std::optional<std::string> next() override;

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
  bool encode(const Piece& piece, MessageRoom& room, v1::WatchResponse& response);

  std::shared_ptr<FrameQueue> queue_;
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
