#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "orrery/system.hpp"
#include "query/matcher.hpp"
#include "world/command_buffer.hpp"

namespace orrery::detail {

class Roster;

inline bool is_startup(Phase phase) { return phase < Phase::pre_update; }

/// What a system did in its latest run, and the memory that its next will use again.
struct SystemRun {
  using Clock = std::chrono::steady_clock;

  struct Slice {
    const Chunk* chunk;
    std::uint32_t begin;
    std::uint32_t end;
  };

  /// A job each, for a system that has rows.
  std::vector<Slice> slices;
  std::size_t jobs = 0;
  std::size_t rows = 0;
  /// How many of its jobs a fused batch has queued, and how many it has put in a group.
  std::size_t queued = 0;
  std::size_t grouped = 0;
  std::uint64_t seed = 0;
  /// At least one for each job, if the system can queue anything.
  std::vector<std::unique_ptr<CommandBuffer>> buffers;
  Clock::time_point start;
  Clock::time_point end;
  std::chrono::nanoseconds busy{};
  /// The part of that before its first job.
  std::chrono::nanoseconds preparing{};
  /// The first, in the order of jobs.
  std::string error;
  std::size_t failed_job = 0;

  void fail(const std::string& message) {
    if (error.empty()) error = message;
  }
};

/// How long something has taken of late. It only steers how work is shared, never a result.
class Cost {
 public:
  /// Until it is measured, it is taken to be `guess`.
  [[nodiscard]] double nanoseconds(double guess) const { return nanoseconds_.value_or(guess); }
  /// It falls slowly, since running heavy work inline costs more than waking a helper in vain.
  void measured(double nanoseconds) {
    nanoseconds_ = std::max(nanoseconds, nanoseconds_.value_or(0) / 2);
  }

 private:
  std::optional<double> nanoseconds_;
};

struct System {
  System(Roster& owner, World& world) : roster(owner), signature(world) {}

  /// For a start-up system, which will not run again, so that nothing is kept for it.
  void spend() {
    spent = true;
    run.buffers.clear();
    signature.event_readers.clear();
  }

  Roster& roster;
  std::string name;
  std::string plugin;
  Phase phase = Phase::update;
  /// Of registration.
  std::size_t number = 0;
  /// Rises with each plugin, and each start. Start-up systems that clash go by it.
  std::size_t arrival = 0;

  std::vector<std::string> before;
  std::vector<std::string> after;
  std::vector<std::string> sets;
  std::uint32_t every_ticks = 1;
  Signature signature;
  std::unique_ptr<Body> body;
  bool over_rows = false;

  // Set when the schedule is built.
  std::optional<Matcher> matcher;
  bool queues = false;
  bool prepares = false;
  /// What it does to a chunk does not depend on what is done to the others meanwhile, except
  /// through the systems that `fuses_from` keeps it apart from.
  bool row_local = false;
  /// The first wave of the tick that it can be fused with.
  std::size_t fuses_from = 0;
  /// Of its random numbers.
  std::uint64_t key = 0;

  Matcher::Cursor cursor;
  bool enabled = true;
  /// A start-up system that has had its turn.
  bool spent = false;
  /// When its phase last came round.
  bool ran = false;
  std::uint64_t failures = 0;
  std::string last_failure;
  SystemRun run;
  Cost prepare_cost;
  Cost row_cost;
};

/// `system "name"`.
[[nodiscard]] std::string spell(const System& system);

}  // namespace orrery::detail
