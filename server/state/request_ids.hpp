#pragma once

#include <string>
#include <unordered_map>

#include "base/clock.hpp"
#include "base/limits.hpp"
#include "state/request_log.hpp"

namespace orrery::server {

/// Remembers the outcomes of writes that had an id, so that a retry is safe. None is forgotten
/// before its time, `limits.request_id_seconds`, so a full table takes no new ids.
///
/// That time is on the table's own clock, which stands still while no daemon runs. Neither
/// downtime nor a change of the system's date can shorten it.
class RequestIds {
 public:
  /// After their time, the latest ids stay while they are within both of these, and there is room.
  static constexpr std::size_t spare_count = 100'000;
  static constexpr std::uint64_t spare_response_bytes = 64 * mebibyte;
  /// What an id counts for, besides its response: its header, and its share of the index.
  static constexpr std::uint64_t bytes_per_id = 128;

  struct Services {
    /// Without it, the verdicts of an Emit are not remembered.
    std::string (*encode_verdicts)(const Outcome& outcome) = nullptr;
    Clock clock = Time::clock::now;
  };

  struct Original {
    /// Null while the write waits for a tick.
    std::shared_ptr<const Outcome> outcome;
    WriteId write = 0;
  };

  /// The completed writes, as a snapshot keeps them.
  struct Saved {
    std::chrono::milliseconds time{};
    std::vector<RequestLog::Block> blocks;
  };

  RequestIds(const Limits& limits, Services services);
  ~RequestIds();

  /// The earlier write that this one repeats, if any. Throws INVALID_ARGUMENT if a different
  /// request had the id.
  [[nodiscard]] std::optional<Original> find(const Write& write) const;
  /// Throws RESOURCE_EXHAUSTED unless the table can take one more id. Only new writes ask: what a
  /// journal holds is always taken.
  void make_room();
  /// Registers a write that has been applied. This and `complete` do nothing for an empty id.
  void open(const std::string& id, const Fingerprint& fingerprint, WriteId write);
  /// Stores the outcome of an open write, whose time starts now.
  void complete(const std::string& id, const Outcome& outcome);
  /// Forgets at most that many of the ids that are due to go.
  void expire(std::size_t most);

  [[nodiscard]] std::chrono::milliseconds now() const;
  /// Moves the clock on to a time that the journal recorded, unless it is past that already.
  void advance_to(std::chrono::milliseconds time);

  [[nodiscard]] Saved save() const { return {now(), log_.share()}; }
  /// Replaces all that the table holds.
  void restore(const Saved& saved);

  [[nodiscard]] std::size_t size() const { return log_.size() + open_.size(); }
  /// What counts against `limits.request_id_bytes`.
  [[nodiscard]] std::uint64_t bytes() const {
    return size() * bytes_per_id + log_.response_bytes();
  }

 private:
  class Index;
  struct OpenWrite {
    Fingerprint fingerprint;
    WriteId write;
  };

  /// Forgets the oldest id if its time is over, and says whether it did.
  bool forget_oldest();

  std::chrono::seconds lifetime_;
  std::uint64_t max_bytes_;
  Services services_;
  /// The moment at which the table's clock would have read zero.
  Time origin_;
  std::unordered_map<std::string, OpenWrite> open_;
  RequestLog log_;
  std::unique_ptr<Index> index_;
};

}  // namespace orrery::server
