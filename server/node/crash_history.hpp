#pragma once

#include <atomic>
#include <optional>

#include "base/metrics.hpp"
#include "journal/crash_report.hpp"
#include "state/input_crashes.hpp"

namespace orrery::server {

/// Keeps a data directory's crash report, and decides what the last crash means for this start.
/// Only the tick thread may use it, except where noted.
class CrashHistory {
 public:
  /// What a recovery found.
  struct Recovery {
    std::uint64_t tick = 0;
    /// The crash that the journal last blamed on an input.
    std::uint64_t last_blamed = 0;
    /// Whether the last run ended without a snapshot of all that it had done.
    bool unclean = false;
    /// Whether the world has moved to other plugins or settings, which deserve a try of their own.
    bool migrated = false;
    /// Whether the world has stayed with its own builds, and not moved to the configured ones.
    bool stayed = false;
  };

  explicit CrashHistory(Metrics& metrics);
  /// Reads the last report. Until this is called, no crash is recorded.
  void open(Disk& disk);

  /// If two starts in a row have died as they replayed one tick, pauses for that, and returns the
  /// tick. The start after this one tries again.
  [[nodiscard]] std::optional<std::uint64_t> pause_if_replay_crashes();
  /// Whether the last run died as it migrated the world to those builds.
  [[nodiscard]] bool died_migrating_to(std::uint64_t builds) const;
  /// Weighs the report against the recovered world, and pauses if it must. Returns the input to
  /// blame, if there is one.
  [[nodiscard]] std::optional<Blame> review(const Recovery& recovery);
  /// The crash for which the world came up paused, or an empty string.
  [[nodiscard]] const std::string& pause_reason() const { return pause_reason_; }

  /// Stores the report of a death in that tick ahead of time, since a process that is killed can
  /// store none.
  void presume_death(std::uint64_t tick) const;
  /// Counts the death, and stores its report. A signal handler may call it, on any thread.
  void record(CrashReport report) const noexcept;
  /// Whether the last crash no longer matters, now that a leader has completed that tick.
  [[nodiscard]] bool is_over_after(std::uint64_t tick) const {
    return last_ ? tick >= last_->tick : !pause_reason_.empty();
  }
  /// Ends the run of deaths, and the pause.
  void forget();
  /// It blocks on the disk. Any thread may call it.
  void remove_report() const;

 private:
  void pause(const CrashReport& report, std::string_view next);

  Metrics& metrics_;
  std::atomic<Disk*> disk_ = nullptr;
  /// The last death, while it may yet be repeated.
  std::optional<CrashReport> last_;
  std::string pause_reason_;
  Count* pause_gauge_;
};

}  // namespace orrery::server
