#pragma once

#include <map>

#include "replica.hpp"

namespace orrery::e2e {

/// Maps each entity in a view to its values. A field is stored as "Type.field" with its value, and
/// a component as "Type" with an empty value.
using ViewCopy = std::map<std::uint64_t, std::map<std::string, std::string>>;

/// Replaces all that the copy holds of the table's entities.
void apply_entered(ViewCopy& copy, const Table& table);

/// Reads a Watch stream and keeps a copy of each view. It fails the test if a delta is inconsistent
/// with the copy.
class Watcher {
 public:
  Watcher(const Daemon& daemon, const WatchRequest& request);
  template <class... Values>
  Watcher(const Daemon& daemon, const std::string& json, const Values&... values)
      : Watcher(daemon, parse<WatchRequest>(json, values...)) {}

  void send(const WatchRequest& request);
  template <class... Values>
  void send(const std::string& json, const Values&... values) {
    send(parse<WatchRequest>(json, values...));
  }

  /// Reads and applies one whole frame, and returns its parts merged.
  const WatchResponse& frame();
  /// Reads frames until one reflects every request and the world's current revision.
  const WatchResponse& catch_up();
  /// Catches up, and returns the last frame's deltas as lines: "VIEW left|entered|updated|error
  /// ...".
  Lines delta_lines();

  [[nodiscard]] Ids ids(std::uint32_t view);
  /// Catches up, and returns the lines of the view's replica.
  [[nodiscard]] Lines lines(std::uint32_t view);
  [[nodiscard]] client::WatchStream& stream() { return *stream_; }

  /// The entities of each view and their scalars, from `left`, `entered` and `updated` alone.
  std::map<std::uint32_t, ViewCopy> copies;
  std::map<std::uint32_t, Replica> replicas;

 private:
  void apply(const ViewDelta& delta);

  const Daemon& daemon_;
  client::Client client_;
  std::unique_ptr<client::WatchStream> stream_;
  /// The views that each request removed.
  std::vector<std::vector<std::uint32_t>> removals_;
  std::size_t applied_ = 0;
  WatchResponse frame_;
};

}  // namespace orrery::e2e
