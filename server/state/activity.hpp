#pragma once

#include <atomic>
#include <cstdint>

#include "state/stamp.hpp"

namespace orrery::server {

/// Says which command the state machine is applying. Any thread may ask, and so may a signal
/// handler.
class Activity {
 public:
  enum class Kind : std::uint8_t { idle, tick, write, migration };

  /// Marks the command that follows `stamp` as under way.
  class Scope {
   public:
    Scope(Activity& activity, Kind kind, const Stamp& stamp, std::uint64_t builds = 0)
        : activity_(activity) {
      activity.builds_ = builds;
      activity.tick_ = stamp.tick + 1;
      ++activity.commands_;
      activity.kind_ = kind;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { activity_.kind_ = Kind::idle; }

   private:
    Activity& activity_;
  };

  [[nodiscard]] Kind kind() const { return kind_; }
  /// The tick that is running, or that the command comes before.
  [[nodiscard]] std::uint64_t tick() const { return tick_; }
  /// For a migration, what it leads to: the `digest_of_builds`, plus that of the asset files.
  [[nodiscard]] std::uint64_t builds() const { return builds_; }
  /// The number of commands begun, by which a watcher tells one from the next.
  [[nodiscard]] std::uint64_t commands() const { return commands_; }

 private:
  std::atomic<Kind> kind_ = Kind::idle;
  std::atomic<std::uint64_t> tick_ = 0;
  std::atomic<std::uint64_t> builds_ = 0;
  std::atomic<std::uint64_t> commands_ = 0;
};

}  // namespace orrery::server
