#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <orrery/host/checksum.hpp>
#include <orrery/host/image.hpp>
#include <orrery/host/parallel_for.hpp>
#include <vector>

#include "simulation/catalog.hpp"
#include "simulation/entry.hpp"
#include "simulation/game.hpp"
#include "simulation/inputs.hpp"
#include "simulation/meter.hpp"
#include "simulation/recorder.hpp"

namespace orrery::server {

/// The world and its history. Once it is started or restored, each revision is made by `tick`, by
/// `commit`, or by `move_to` and `note_rules`, so the order of those calls is all that there is to
/// record or replay.
///
/// All but `catalog` is for the tick thread.
class Simulation {
 public:
  using OpenImage = std::function<host::ImageStream()>;
  /// What was migrated, a line each.
  using Notes = std::vector<std::string>;

  /// `on_changes` is called when the log has gained something to send.
  Simulation(std::unique_ptr<Game> game, const Settings& settings, ChangeLog& log, Metrics& metrics,
             std::function<void()> on_changes);

  /// Runs the start-up phases of a new world.
  void start();
  /// In place of `start`. A game is needed only if the rules are to differ from the present ones.
  Notes restore(const Checkpoint& checkpoint, const OpenImage& open, std::unique_ptr<Game> game);
  void set_timeline(std::uint64_t timeline);
  /// Is told of each revision from now on, before any client is.
  void set_scribe(std::function<void(Entry)> scribe) { scribe_ = std::move(scribe); }

  /// A replay gives the slices of the check that it is to match.
  const TickReport& tick(std::optional<std::uint32_t> slices = {});
  /// Applies a write whole, or throws and changes nothing. The answer comes at once, or, if it
  /// needs verdicts, when the next tick ends.
  void commit(const Write& write, Answer answer);
  /// As `commit`, for a write that was admitted once, and whose client is gone.
  void repeat(const Write& write);
  /// Makes a revision in which nothing happens, in place of a write that cannot be repeated.
  void pass() { close_revision(); }

  [[nodiscard]] std::size_t estimate_image_bytes() const;
  [[nodiscard]] Checkpoint save(host::Image& image);
  /// Migrates the world, which was just saved to `image`, into a game that has not started. If it
  /// throws, nothing has changed.
  Notes move_to(std::unique_ptr<Game> game, const host::Image& image);
  /// Makes the revision from which the present rules hold.
  void note_rules();

  /// Calls `job(index)` for each index, on the workers. The jobs may only read the world.
  void spread(std::size_t jobs, const std::function<void(std::size_t)>& job) {
    host::parallel_for(game_->app, jobs, job);
  }

  [[nodiscard]] const Game& game() const { return *game_; }
  [[nodiscard]] const World& world() const { return game_->app.world(); }
  [[nodiscard]] std::vector<SystemInfo> schedule() const { return game_->app.schedule(); }
  [[nodiscard]] std::size_t workers() const { return game_->app.workers(); }
  [[nodiscard]] const Stamp& stamp() const { return stamp_; }
  [[nodiscard]] std::shared_ptr<const Catalog> catalog() const { return catalog_; }
  [[nodiscard]] Recorder& recorder() { return *recorder_; }

 private:
  bool answer_repeat(const Write& write, Answer& answer);
  void carry_out(const Write& write, Answer answer, Lease inputs);
  Outcome apply(const Write::Action& action);
  void settle(const std::string& request_id, Outcome outcome, const Answer& answer);
  Notes adopt(std::unique_ptr<Game> game, const OpenImage& open);
  /// Returns whether any stream has something to be told.
  bool close_revision();

  std::unique_ptr<Game> game_;
  /// Of earlier games. Streams and their copies may still point to them.
  std::vector<std::shared_ptr<const Type>> retired_types_;
  ChangeLog& log_;
  Metrics& metrics_;
  std::function<void()> on_changes_;
  std::function<void(Entry)> scribe_;
  bool log_timings_;
  std::shared_ptr<Meter> meter_;
  Stamp stamp_;
  std::uint64_t tick_revision_ = 0;
  std::unique_ptr<Recorder> recorder_;
  std::atomic<std::shared_ptr<const Catalog>> catalog_;
  RequestIds request_ids_{{}};
  Inputs inputs_;
};

/// A number that no other start of a daemon is likely to have, and never 0.
std::uint64_t new_timeline();

}  // namespace orrery::server
