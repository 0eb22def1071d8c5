#pragma once

#include <atomic>
#include <orrery/host/parallel_for.hpp>

#include "state/activity.hpp"
#include "state/catalog.hpp"
#include "state/change_recorder.hpp"
#include "state/checkpoint.hpp"
#include "state/command.hpp"
#include "state/commit.hpp"
#include "state/messaging.hpp"

namespace orrery::server {

/// Returns a nonzero id, such as for a timeline, which no other is likely to share.
std::uint64_t random_id();

/// The world, as a deterministic function of the commands that it is given. Each command makes one
/// revision, whose result is returned as a Commit. Live clients and a replay of the journal feed
/// the same `apply`.
///
/// Only `catalog`, `activity` and `format` may be called off the tick thread.
class StateMachine {
 public:
  using OpenImage = std::function<host::ImageStream()>;

  StateMachine(std::unique_ptr<Game> game, const Limits& limits,
               RequestIds::Services id_services = {});

  /// Runs the start-up phases of a new world, which makes its first revision.
  [[nodiscard]] Commit start(const AssetFiles& asset_files = {}, WallTime wall_time = {});
  /// Takes the place of `start` for a stored world. A null `game` keeps the present one. Time
  /// travel may call it again, with another game. `format` is that of the record that comes next,
  /// whose migration the restore may be doing, at `wall_time`.
  [[nodiscard]] Commit restore(const Checkpoint& checkpoint, const OpenImage& open,
                               std::unique_ptr<Game> game, host::Format format, WallTime wall_time);
  /// A write or a migration that throws has changed nothing. A replay passes the record's format.
  [[nodiscard]] Commit apply(Command command, host::Format format = host::Format::current);

  void set_timeline(std::uint64_t timeline) { stamp_.timeline = timeline; }
  /// The key of SecureRandom. A restore replaces it, unless the snapshot is of format 1.
  [[nodiscard]] WorldSecret secret() const { return host::secret_of(game_->app); }
  void set_secret(const WorldSecret& secret) { host::set_secret(game_->app, secret); }
  /// Gives later records a checksum of their writes. It takes time, so it is off without a journal.
  void enable_checksums() { checksums_ = true; }

  [[nodiscard]] std::size_t estimate_image_bytes() const;
  [[nodiscard]] Checkpoint save(host::Image& image) const;
  [[nodiscard]] host::BorrowedImage borrow_image() const {
    return host::borrow_image(game_->app, all_receipts());
  }

  /// Calls `job(index)` for each index, on the workers. The jobs may only read the world.
  void parallel_for(std::size_t jobs, const std::function<void(std::size_t)>& job) const {
    host::parallel_for(game_->app, jobs, job);
  }

  /// While the result lives, game code that crashes or hangs counts against the next tick.
  [[nodiscard]] Activity::Scope before_next_tick() const {
    return {activity_, Activity::Kind::tick, stamp_};
  }

  [[nodiscard]] const Game& game() const { return *game_; }
  [[nodiscard]] const World& world() const { return game_->app.world(); }
  [[nodiscard]] std::vector<SystemInfo> schedule() const { return game_->app.schedule(); }
  [[nodiscard]] std::size_t workers() const { return game_->app.workers(); }
  [[nodiscard]] const Stamp& stamp() const { return stamp_; }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] std::shared_ptr<const Catalog> catalog() const { return catalog_; }
  [[nodiscard]] const RequestIds& request_ids() const { return request_ids_; }
  [[nodiscard]] RequestIds& request_ids() { return request_ids_; }
  [[nodiscard]] const InputCrashes& input_crashes() const { return input_crashes_; }
  [[nodiscard]] const PlayerSessions& players() const { return players_; }
  [[nodiscard]] const Messaging& messaging() const { return messaging_; }
  [[nodiscard]] const Activity& activity() const { return activity_; }
  [[nodiscard]] host::Format format() const { return format_; }
  [[nodiscard]] ChangeRecorder& recorder() { return *recorder_; }

 private:
  class FailureCollector;

  Commit execute(const TickCommand& tick);
  Commit execute(const WriteCommand& command);
  Commit execute(MigrateCommand& migration);
  Commit execute(const BlameCommand& command);
  Commit execute(const PlayersCommand& command);
  Commit execute(const MessagesCommand& command);
  Commit execute(const EpochCommand& command);
  /// Calls `change`, and digests its writes if this record needs that.
  host::Checksum run_checked(const std::function<void()>& change);
  Outcome perform(const Write::Action& action);
  /// Completes each Emit whose inputs all have a verdict, and adds those to the tick's checksum.
  void complete_emits(Commit& commit);
  void complete(Commit& commit, WriteId write, const std::string& request_id, Outcome outcome);
  /// Loads an image into `game`, or into the present game if that is null. Returns the notes.
  std::vector<std::string> load(std::unique_ptr<Game> game, const OpenImage& open,
                                WallTime wall_time);
  Commit next_revision(decltype(Record::cause) cause);
  [[nodiscard]] Record::Migration present_config() const;
  /// Those of the Emits, of the players and of other worlds, in that order.
  [[nodiscard]] std::vector<Receipt> all_receipts() const;

  std::unique_ptr<Game> game_;
  /// The types of earlier games, which streams and their copies may still point to.
  std::vector<std::shared_ptr<const Type>> retired_types_;
  std::shared_ptr<FailureCollector> failures_;
  Stamp stamp_;
  History history_;
  std::uint64_t tick_revision_ = 0;
  bool checksums_ = false;
  /// The format whose rules the present command runs under.
  std::atomic<host::Format> format_ = host::Format::current;
  mutable Activity activity_;
  InputCrashes input_crashes_;
  std::unique_ptr<ChangeRecorder> recorder_;
  std::atomic<std::shared_ptr<const Catalog>> catalog_;
  RequestIds request_ids_;
  std::vector<PendingEmit> pending_emits_;
  /// One for each input of `pending_emits_`, in order.
  std::vector<Receipt> receipts_;
  PlayerSessions players_{input_crashes_};
  Messaging messaging_{players_, stamp_};
};

}  // namespace orrery::server
