#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "orrery/system.hpp"
#include "orrery/transaction.hpp"
#include "query/matcher.hpp"
#include "query/system_body.hpp"
#include "schedule/cost_estimate.hpp"
#include "world/command_buffer.hpp"

namespace orrery::detail {

class SystemRegistry;

inline bool is_startup(Phase phase) { return phase < Phase::handlers; }

/// The state and outcome of a system's latest run. The next run reuses its memory.
struct SystemRun {
  using Clock = std::chrono::steady_clock;

  /// The rows of one job.
  struct Slice {
    const Chunk* chunk;
    std::uint32_t begin;
    std::uint32_t end;
    /// The job's number, which also counts the jobs that are left out.
    std::uint32_t number;
    /// The only rows that can match. It is empty if all must be tested.
    std::span<const Candidate> candidates;
    /// The slice's place in the order of rows. Asking the chunk would miss the cache.
    std::pair<std::uint64_t, std::size_t> place;

    [[nodiscard]] std::uint32_t rows() const {
      return candidates.empty() ? end - begin : static_cast<std::uint32_t>(candidates.size());
    }
  };

  /// One slice for each job, if the system iterates over rows.
  std::vector<Slice> slices;
  /// The jobs that run, and their number with those that are left out since no row of theirs can
  /// match. Results may depend only on the second.
  std::size_t jobs = 0;
  std::size_t numbered_jobs = 0;
  std::size_t rows = 0;
  /// While a fused batch is being packed, the number of jobs that are queued, and the number that
  /// are assigned to a group.
  std::size_t queued = 0;
  std::size_t grouped = 0;
  std::uint64_t seed = 0;
  /// What the contexts of all jobs share. Copying it is faster than clearing a new one.
  IterContext context;
  /// At least one buffer for each job, if the system can queue commands or events.
  std::vector<std::unique_ptr<CommandBuffer>> buffers;
  Clock::time_point start;
  Clock::time_point end;
  std::chrono::nanoseconds busy{};
  /// The part of `busy` that was spent in BoundParams::prepare.
  std::chrono::nanoseconds preparing{};
  /// The error of the failed job with the lowest index, so that the message does not depend on
  /// timing.
  std::string error;
  std::size_t failed_job = 0;
  /// The number of throws that jobs went on from, and the number of jobs that reached the bound.
  std::size_t row_throws = 0;
  std::size_t jobs_given_up = 0;
  /// The system's index among the checksum's writers, and the sum of its jobs' digests.
  std::size_t writer = 0;
  std::atomic<std::uint64_t> writes = 0;

  [[nodiscard]] std::uint32_t number_of(std::size_t job) const {
    return slices.empty() ? 0 : slices[job].number;
  }
  void fail(const std::string& message) {
    if (error.empty()) error = message;
  }
  /// Adds the number of throws after the first to `error`.
  void describe_other_throws();
};

/// A registered system or handler: its declaration, what the schedule derives from that, and its
/// run-time state.
struct System {
  System(SystemRegistry& owner, World& world) : system_registry(owner), signature(world) {}

  /// Clears the outcome of the last run, and seeds the one of this tick.
  void begin_run(std::uint64_t tick);
  /// Marks a start-up system as done, and frees its buffers and event readers, since it will not
  /// run again.
  void finish_startup() {
    startup_done = true;
    run.buffers.clear();
    signature.event_readers.clear();
  }

  SystemRegistry& system_registry;
  std::string name;
  std::string plugin;
  Phase phase = Phase::update;
  /// The system's index in the order of registration.
  std::size_t number = 0;
  /// Increases with each plugin that is added, and with each start. Conflicting start-up systems
  /// run in this order.
  std::size_t load_order = 0;

  std::vector<std::string> before;
  std::vector<std::string> after;
  std::vector<std::string> sets;
  std::uint32_t every_ticks = 1;
  Signature signature;
  std::unique_ptr<SystemBody> body;
  bool iterates_rows = false;
  /// For a handler, the type of its events.
  const Type* handled = nullptr;
  /// For the handler of an Answer, the type of the messages that it answers.
  struct {
    const Type* message = nullptr;
    FillAnswer fill = nullptr;
  } answers;

  // The next members are set when the schedule is built.
  std::optional<Matcher> matcher;
  bool uses_commands = false;
  /// The system's index among those of its phase that take Commands, and how many they are.
  std::size_t spawner_index = 0;
  std::size_t spawner_count = 0;
  bool prepares = false;
  /// The components that have an index, and that the system writes in place.
  std::vector<const Type*> indexed_writes;
  /// Whether the system's result for one chunk is independent of what happens to other chunks
  /// meanwhile. `first_fusable_wave` keeps it apart from the systems for which that does not hold.
  bool row_local = false;
  /// The earliest wave of the tick that the system can be fused with.
  std::size_t first_fusable_wave = 0;
  /// A digest of the system's name and its plugin's seed, from which its random numbers derive.
  std::uint64_t random_key = 0;

  Matcher::ChangeCursor cursor;
  bool enabled = true;
  /// Whether this is a start-up system that must not run again.
  bool startup_done = false;
  /// Whether the system ran the last time that its phase did.
  bool ran = false;
  std::uint64_t failures = 0;
  std::string last_failure;
  std::uint64_t refusals = 0;
  std::string last_refusal;
  SystemRun run;
  CostEstimate prepare_cost;
  CostEstimate row_cost;
};

/// Returns `system "name"` or `handler "name"`, for error messages.
[[nodiscard]] std::string label_of(const System& system);
/// Returns the reason in the verdict of an event for which a command of the system could not apply.
[[nodiscard]] std::string reason_for_rejected(const System& system, Command::Op op,
                                              const std::string& why);

}  // namespace orrery::detail
