#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "state/write.hpp"

namespace orrery::server {

/// Remembers the outcomes of the latest writes that had an id, so that a retry is safe.
class RequestIds {
 public:
  struct Bounds {
    std::size_t count = 100'000;
    std::size_t outcome_bytes = 64 << 20;
  };

  struct Entry {
    Fingerprint fingerprint;
    /// Null while the write waits for a tick. Such an entry is never forgotten.
    std::shared_ptr<const Outcome> outcome;
    WriteId write = 0;
  };

  struct Completed {
    std::string id;
    Fingerprint fingerprint;
    std::shared_ptr<const Outcome> outcome;
    /// The size that counts against `Bounds::outcome_bytes`.
    std::size_t bytes;
  };

  explicit RequestIds(const Bounds& bounds) : bounds_(bounds) {}

  /// The earlier write that this one repeats, or null. Throws INVALID_ARGUMENT if a different
  /// request had the id.
  [[nodiscard]] const Entry* find(const Write& write) const;
  /// Registers a write that has been applied. This and `complete` do nothing for an empty id.
  void open(const std::string& id, const Fingerprint& fingerprint, WriteId write);
  /// Stores the outcome, and forgets the oldest outcomes that are over the bounds.
  void complete(const std::string& id, const std::shared_ptr<const Outcome>& outcome);

  /// The completed writes, oldest first, which is the order in which `remember` restores them.
  [[nodiscard]] std::vector<std::shared_ptr<const Completed>> completed() const {
    return {completed_.begin(), completed_.end()};
  }
  void remember(const std::shared_ptr<const Completed>& completed);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  Bounds bounds_;
  std::unordered_map<std::string, Entry> entries_;
  std::deque<std::shared_ptr<const Completed>> completed_;
  std::size_t outcome_bytes_ = 0;
};

}  // namespace orrery::server
