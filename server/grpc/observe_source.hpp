#pragma once

#include <optional>

#include "views/capture_existing.hpp"
#include "views/change_feed.hpp"
#include "views/stream_set.hpp"

namespace orrery::v1 {
class ObserveResponse;
}

namespace orrery::server {

class MessageBudget;

/// Sends an Observe stream the existing state, if it asked for that, and then its topics' changes.
class ObserveSource final : public StreamSource {
 public:
  /// The stream follows on from `start`, which must also be the stamp of `existing`.
  ObserveSource(std::shared_ptr<const ObserveFilter> filter, std::optional<ExistingCopy> existing,
                const Stamp& start, ChangeFeed& feed, Metrics& metrics);

  std::optional<std::string> next() override;
  [[nodiscard]] std::size_t next_copy_bytes() const override {
    return existing_ ? existing_->bytes : 0;
  }
  void on_second() override;
  [[nodiscard]] bool holds_copy() const override { return existing_.has_value(); }

 private:
  /// Returns whether all that was left of it fitted.
  bool encode_existing(ExistingCopy& existing, std::uint64_t tick, v1::ObserveResponse& response);
  /// Returns the stamp that the response has reached.
  Stamp read_feed(v1::ObserveResponse& response);
  /// Continues from `change_` and `row_`. Returns whether all the changes fitted.
  bool encode_changes(std::span<const ChangeRun> changes, std::uint64_t tick, MessageBudget& room,
                      v1::ObserveResponse& response);

  std::shared_ptr<const ObserveFilter> filter_;
  std::optional<ExistingCopy> existing_;
  /// The first of the existing changes, once it has been made.
  std::vector<ChangeRun> existing_run_;
  ChangeFeed::Reader reader_;
  Metrics& metrics_;
  std::size_t change_ = 0;
  std::size_t row_ = 0;
  /// The first response has nothing from the feed, so that its stamp is where the stream starts.
  bool first_ = true;
  /// Whether a response is due even if it is empty.
  bool heartbeat_due_ = true;
};

}  // namespace orrery::server
