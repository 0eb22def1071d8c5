#pragma once

#include <deque>
#include <map>
#include <memory>

#include "base/metrics.hpp"
#include "grpc/delta_encoder.hpp"
#include "views/stream_set.hpp"

namespace orrery::server {

/// Sends each frame as its difference from the one that it sent before. A large frame is cut into
/// slices of views, which the bulk encoders work on together.
class WatchSource final : public StreamSource {
 public:
  WatchSource(std::shared_ptr<FrameQueue> queue, Executor& bulk, Budget& responses,
              Metrics& metrics);
  ~WatchSource() override;

  std::optional<std::string> next() override;
  [[nodiscard]] std::size_t next_copy_bytes() const override {
    return frame_ ? frame_->own_bytes : queue_->next_own_bytes();
  }
  /// A stalled client is ended only while the shared response budget is over half full.
  [[nodiscard]] bool holds_copy() const override { return is_short_of_memory(); }

 private:
  struct Slice {
    std::unique_ptr<DeltaEncoder> encoder;
    /// The deltas that are encoded, and wait for those of the slices before.
    std::string encoded{};
    Lease lease{};
  };

  [[nodiscard]] bool is_short_of_memory() const {
    return responses_.used() > responses_.limit() / 2;
  }
  void begin(Frame& frame);
  /// Encodes the next deltas of the first few slices, or of one if memory is short.
  void encode_ahead();
  std::string next_deltas();

  std::shared_ptr<FrameQueue> queue_;
  Executor& bulk_;
  Budget& responses_;
  Metrics& metrics_;
  /// The copy of each view that the client will hold once it has all that has been compared.
  std::map<std::uint32_t, Frame::Content> held_;
  std::optional<Frame> frame_;
  std::deque<Slice> slices_;
};

}  // namespace orrery::server
