#pragma once

#include <map>

#include "daemon.hpp"

namespace orrery::e2e {

/// Each entity's fields, spelt as "Type.field" and its value, and its components, as "Type" and "".
using Copy = std::map<std::uint64_t, std::map<std::string, std::string>>;

/// Replaces all that the copy holds of the table's entities.
void enter(Copy& copy, const Table& table);

/// A Watch stream and the copies of its views. It fails the test for a delta that does not fit.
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
  /// Reads frames until one reflects all requests and is of the world's present revision.
  const WatchResponse& catch_up();
  /// The deltas of that frame, a line each: "VIEW left|entered|updated|error ...".
  Lines news();

  [[nodiscard]] Ids ids(std::uint32_t view);
  [[nodiscard]] client::WatchStream& stream() { return *stream_; }

  std::map<std::uint32_t, Copy> copies;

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
