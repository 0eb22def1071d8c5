#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "base/metrics.hpp"
#include "journal/stored_file.hpp"
#include "state/record.hpp"

namespace orrery::server {

/// The latest records, which a leader sends its standbys from. A standby keeps them too, for when
/// it takes over. Any thread may use it.
class Backlog {
 public:
  struct Entry {
    Record record;
    /// For a migration, the builds that it leads to.
    std::vector<StoredFile> builds{};
  };

  Backlog(std::uint64_t max_bytes, Metrics& metrics) : max_bytes_(max_bytes), metrics_(metrics) {}

  /// Sets the latest revision, of a world that has no record here yet.
  void start_after(std::uint64_t revision);
  /// Drops the oldest entries that no longer fit, but never the new one.
  void append(Entry entry);

  [[nodiscard]] std::uint64_t last_revision() const;
  [[nodiscard]] bool has_all_after(std::uint64_t revision) const;
  /// Returns up to `count` entries, or none if the next one has been dropped.
  [[nodiscard]] std::vector<Entry> read_after(std::uint64_t revision, std::size_t count) const;
  [[nodiscard]] std::optional<Stamp> stamp_of(std::uint64_t revision) const;

 private:
  /// The revision before the oldest entry. The caller holds the lock.
  [[nodiscard]] std::uint64_t dropped_through() const { return last_revision_ - entries_.size(); }

  const std::uint64_t max_bytes_;
  Metrics& metrics_;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::uint64_t last_revision_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace orrery::server
