#pragma once

#include <orrery/v1/replication.pb.h>

#include <deque>
#include <optional>

#include "base/link.hpp"
#include "node/backlog.hpp"

namespace orrery::server {

/// Sends one standby files and records, in batches of bounded size, and no faster than the standby
/// applies them.
class RecordSender {
 public:
  RecordSender(Link& link, const Backlog& backlog, Metrics& metrics)
      : link_(link), backlog_(backlog), metrics_(metrics) {}

  void add(const StoredFile& file);
  /// Sends the records that follow the revision, from now on.
  void start_after(std::uint64_t revision) { queued_revision_ = revision; }
  /// Sends what there is room for. A batch with no parts goes only if `header` is news, or as a
  /// heartbeat. Returns false if the backlog no longer has the next record.
  [[nodiscard]] bool send(const v1::FollowResponse::Batch& header, Time now);
  /// Takes the number of batches that the standby has applied.
  void acknowledge(std::uint64_t batches);

 private:
  struct Item {
    StoredFile data;
    std::uint64_t timeline = 0;
    bool is_tick = false;
    std::size_t sent_bytes = 0;
  };

  [[nodiscard]] bool refill();
  /// Returns what the parts cost against the window.
  std::size_t add_parts(v1::FollowResponse::Batch& batch);

  Link& link_;
  const Backlog& backlog_;
  Metrics& metrics_;
  /// The last revision that has been put in `queue_`.
  std::optional<std::uint64_t> queued_revision_;
  std::deque<Item> queue_;
  /// The cost of each batch that is not applied yet, and their sum.
  std::deque<std::size_t> in_flight_;
  std::size_t window_used_ = 0;
  std::uint64_t applied_batches_ = 0;
  v1::FollowResponse::Batch sent_header_;
  std::optional<Time> sent_at_;
};

}  // namespace orrery::server
