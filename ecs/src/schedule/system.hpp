#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "orrery/system.hpp"
#include "query/matcher.hpp"
#include "schedule/cost_estimate.hpp"
#include "world/command_buffer.hpp"

namespace orrery::detail {

class SystemRegistry;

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

struct System {
  System(SystemRegistry& owner, World& world) : system_registry(owner), signature(world) {}

  /// For a start-up system, which will not run again, so that nothing is kept for it.
  void finish_startup() {
    startup_done = true;
    run.buffers.clear();
    signature.event_readers.clear();
  }

  SystemRegistry& system_registry;
  std::string name;
  std::string plugin;
  Phase phase = Phase::update;
  /// Of registration.
  std::size_t number = 0;
  /// Rises with each plugin, and each start. Start-up systems that clash go by it.
  std::size_t load_order = 0;

  std::vector<std::string> before;
  std::vector<std::string> after;
  std::vector<std::string> sets;
  std::uint32_t every_ticks = 1;
  Signature signature;
  std::unique_ptr<SystemBody> body;
  bool iterates_rows = false;

  // Set when the schedule is built.
  std::optional<Matcher> matcher;
  bool uses_commands = false;
  bool prepares = false;
  /// What it does to a chunk does not depend on what is done to the others meanwhile, except
  /// through the systems that `fuses_from` keeps it apart from.
  bool row_local = false;
  /// The first wave of the tick that it can be fused with.
  std::size_t first_fusable_wave = 0;
  /// Of its random numbers.
  std::uint64_t random_key = 0;

  Matcher::ChangeCursor cursor;
  bool enabled = true;
  /// A start-up system that has had its turn.
  bool startup_done = false;
  /// When its phase last came round.
  bool ran = false;
  std::uint64_t failures = 0;
  std::string last_failure;
  SystemRun run;
  CostEstimate prepare_cost;
  CostEstimate row_cost;
};

/// `system "name"`.
[[nodiscard]] std::string label_of(const System& system);

}  // namespace orrery::detail
