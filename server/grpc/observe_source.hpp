#pragma once

#include <optional>

#include "views/capture.hpp"
#include "views/change_feed.hpp"
#include "views/stream_source.hpp"

namespace orrery::v1 {
class ObserveResponse;
}

namespace orrery::server {

class MessageBudget;

/// Sends what existed, if that was asked for, and then its share of the change log.
class ObserveSource final : public StreamSource {
 public:
  /// `start` is the stamp that it follows on from, at which `existing` must have been copied.
  ObserveSource(std::shared_ptr<const ObserveFilter> filter, std::optional<ExistingCopy> existing,
                const Stamp& start, ChangeFeed& feed, Metrics& metrics);

  std::optional<std::string> next() override;
  void on_second() override;
  [[nodiscard]] bool holds_copy() const override { return existing_.has_value(); }

 private:
  /// Returns the stamp that the response has reached.
  Stamp read_feed(v1::ObserveResponse& response);
  /// Goes on from `change_` and `row_`. Returns whether it got to the end.
  bool encode_changes(std::span<const ChangeRun> changes, std::uint64_t tick, MessageBudget& room,
                      v1::ObserveResponse& response);

  std::shared_ptr<const ObserveFilter> filter_;
  std::optional<ExistingCopy> existing_;
  ChangeFeed::Reader reader_;
  Metrics& metrics_;
  std::size_t change_ = 0;
  std::size_t row_ = 0;
  /// The first response has nothing from the log, so that its stamp is where the stream starts.
  bool first_ = true;
  /// Whether a response is owed even if it is empty.
  bool owed_ = true;
};

}  // namespace orrery::server
