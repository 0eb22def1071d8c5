#pragma once

#include <deque>
#include <map>
#include <memory>

#include "base/metrics.hpp"
#include "views/delta.hpp"
#include "views/stream_set.hpp"

namespace orrery::v1 {
class Table;
class WatchResponse;
}  // namespace orrery::v1

namespace orrery::server {

class EditEncoder;
class MessageBudget;
struct RowRange;

/// Sends each frame as its difference from the one that it sent before.
class WatchSource final : public StreamSource {
 public:
  WatchSource(std::shared_ptr<FrameQueue> queue, const Budget& responses, Metrics& metrics);
  ~WatchSource() override;

  std::optional<std::string> next() override;
  /// A stalled client is ended only while the shared response budget is over half full.
  [[nodiscard]] bool holds_copy() const override {
    return responses_.used() > responses_.limit() / 2;
  }

 private:
  /// A part of one view's delta that waits to be encoded.
  struct QueuedPart : DeltaPart {
    std::uint32_t view;
  };

  bool begin_frame();
  /// Diffs further views until a part is queued. Returns false when the frame has no more.
  bool queue_parts();
  /// Continues from `row_`. Returns whether the rest of the part fitted.
  bool encode(const QueuedPart& part, MessageBudget& room, v1::WatchResponse& response);
  bool encode_edits(const QueuedPart& part, MessageBudget& room, v1::WatchResponse& response);
  /// Encodes rows of a part. What does not fit is queued, to follow later in the same frame.
  void encode_rows(const QueuedPart& part, RowRange range, v1::Table& out);

  std::shared_ptr<FrameQueue> queue_;
  const Budget& responses_;
  Metrics& metrics_;
  /// The copy of each view that the client will hold once it has the queued parts.
  std::map<std::uint32_t, Frame::Content> held_;
  std::optional<Frame> frame_;
  /// The index in `frame_` of the next view to diff.
  std::size_t view_ = 0;
  std::deque<QueuedPart> parts_;
  std::size_t row_ = 0;
  /// Set while the first part is one of edits that has been started.
  std::unique_ptr<EditEncoder> edits_;
};

}  // namespace orrery::server
