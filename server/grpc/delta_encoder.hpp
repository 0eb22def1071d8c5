#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>

#include "views/delta.hpp"

namespace orrery::v1 {
class Table;
class WatchResponse;
}  // namespace orrery::v1

namespace orrery::server {

class EditEncoder;
class MessageBudget;
struct RowRange;

/// Encodes the deltas of some of a frame's views. Those of one frame may run at the same time.
class DeltaEncoder {
 public:
  /// `held` has what the client holds of each view, and gets each view once it has been compared.
  DeltaEncoder(std::span<Frame::Content> views, std::map<std::uint32_t, Frame::Content>& held);
  ~DeltaEncoder();

  void add_error(std::uint32_t view, std::string error);
  /// Returns a WatchResponse that has only deltas: as many of the rest as suit one message.
  std::string next();
  [[nodiscard]] bool done() const { return views_.empty() && parts_.empty(); }

 private:
  /// A part of one view's delta that waits to be encoded.
  struct QueuedPart : DeltaPart {
    std::uint32_t view;
  };

  /// Diffs further views until a part is queued. Returns false when there are no more.
  bool queue_parts();
  /// Continues from `row_`. Returns whether the rest of the part fitted.
  bool encode(const QueuedPart& part, MessageBudget& room, v1::WatchResponse& response);
  bool encode_edits(const QueuedPart& part, MessageBudget& room, v1::WatchResponse& response);
  /// Encodes rows of a part. What does not fit is queued, to follow later in the same frame.
  void encode_rows(const QueuedPart& part, RowRange range, v1::Table& out);

  /// The views that have yet to be compared.
  std::span<Frame::Content> views_;
  std::map<std::uint32_t, Frame::Content>& held_;
  std::deque<QueuedPart> parts_;
  std::size_t row_ = 0;
  /// Set while the first part is one of edits that has been started.
  std::unique_ptr<EditEncoder> edits_;
};

}  // namespace orrery::server
