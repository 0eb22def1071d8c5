#pragma once

#include <map>
#include <optional>

#include "node/asset_loader.hpp"
#include "node/commit_reporter.hpp"
#include "node/crash_history.hpp"
#include "node/message_host.hpp"
#include "node/persistence.hpp"
#include "node/player_host.hpp"
#include "node/reloader.hpp"
#include "node/replayer.hpp"
#include "node/replication.hpp"
#include "node/tick_loop.hpp"
#include "node/tracer.hpp"
#include "node/world_hasher.hpp"
#include "views/change_feed.hpp"
#include "views/tick_feed.hpp"
#include "views/watchers.hpp"

namespace orrery::server {

/// Runs one world: feeds commands to its state machine, and hands each commit on. Only the tick
/// thread may use it, except where noted.
class Node {
 public:
  /// A leader takes commands from its clients and its clock, and journals them. A follower takes
  /// them from records. A node follows its own journal while it recovers, and then leads.
  /// In a cluster it becomes a standby instead, and follows a leader's records until it takes over.
  enum class Role { follower, leader };

  /// What the node needs from the rest of the daemon.
  struct Services {
    Threads::Post journal_thread;
    Threads::Post background_thread;
    /// For the long parts of large reads, which may run at the same time.
    Threads::Post read_threads;
    /// Signals that some stream may have more to send. It is called on any thread.
    std::function<void()> wake_streams;
    WireCodec codec;
    LoadBuild load_build = server::load_build;
  };

  struct DirectoryStatus {
    bool read_only = false;
    std::string journal_failure;
    std::uint64_t synced_revision = 0;
    std::uint64_t snapshot_tick = 0;
    std::string snapshot_failure;
  };

  /// These two are called on any thread. The second argument is valid only if the status is OK.
  using Acknowledge = std::function<void(const Status&, const std::shared_ptr<const Outcome>&)>;
  using Done = std::function<void(const Status&, const Stamp&)>;

  Node(const Settings& settings, std::unique_ptr<Game> game, Metrics& metrics, Services services);

  /// Call these before `open`. A host must last as long as the node runs.
  void serve_players(PlayerHost& players) { players_ = &players; }
  void serve_messages(MessageHost& messages) { messages_ = &messages; }

  /// Starts or recovers the world, which is stored on `disk` unless that is null. Throws
  /// `std::runtime_error`.
  void open(std::unique_ptr<Disk> disk);
  /// Runs the first tick after `open`, unless the world is paused, in such a way that the next
  /// start knows if the process is killed in it. It blocks on the disk.
  void run_first_tick();
  /// Runs ticks and the inbox's jobs until the inbox is closed.
  void run();
  void on_second();

  /// Throws if the write is refused.
  void write(const Write& write, Acknowledge acknowledge);
  /// Runs one tick, or returns why it cannot run.
  Status tick();
  /// Calls `done` once the present revision is on disk, on the standbys' too, or at once if the
  /// world is in memory.
  void when_durable(Done done);

  /// Applies and journals a leader's next record. If it throws, the node must be closed.
  void follow(const Record& record);
  void follow_pause(bool paused);
  /// Makes a standby the leader. With `migrate`, the world moves to this daemon's own builds.
  void take_over(std::uint64_t epoch, bool migrate);
  /// Makes a leader a standby.
  void step_down();
  /// Takes a snapshot, and calls `done` on any thread with the files that a new standby needs.
  void export_world(std::function<void(const Status&, std::vector<StoredFile>)> done);

  /// This and `resume` throw on a standby.
  void pause();
  /// Resumes the ticks, after repairing the journal if it has failed.
  void resume(const Done& done);
  /// These three throw if the call does not fit the node's state.
  void step(std::uint32_t ticks, std::function<bool()> cancelled, const Done& done);
  void snapshot(Snapshotter::Done done);
  void reload(const std::string& plugin, std::vector<std::string> discards, Reloader::Done done);
  /// Ends the account's session. Throws NOT_FOUND if it has none.
  void kick_player(const std::string& account, const std::string& reason, Done done);
  /// Applies an operator's decision, or throws. `done` gets the number of messages that it
  /// concerns.
  void resolve_world(MessageHost::Decision decision, const std::string& world,
                     std::function<void(const Status&, const Stamp&, std::uint64_t)> done);

  /// Records the filter's topics until the last copy of the result is destroyed, on any thread.
  /// Throws OUT_OF_RANGE if a stream that resumes `after` that stamp would miss a change.
  std::shared_ptr<const ObserveFilter> subscribe(const ObserveFilter& filter,
                                                 const std::optional<Stamp>& after);

  [[nodiscard]] const StateMachine& state() const { return state_; }
  [[nodiscard]] std::optional<DirectoryStatus> directory_status();
  /// The crash for which the world came up paused, or an empty string.
  [[nodiscard]] const std::string& crash() const { return crashes_.pause_reason(); }
  /// `retry` is as in ReadContext.
  [[nodiscard]] ReadContext read_context(std::function<void()> retry) {
    return {state_, responses_, copy_buffers_, std::move(retry)};
  }
  [[nodiscard]] WorldHasher& hasher() { return hasher_; }
  [[nodiscard]] Watchers& watchers() { return watchers_; }
  [[nodiscard]] PlayerHost& players() { return *players_; }
  [[nodiscard]] MessageHost& messages() { return *messages_; }
  /// Where players reach that world, or an empty string if that is not known.
  [[nodiscard]] std::string players_url_of(const std::string& world) const {
    return messages_ == nullptr ? "" : messages_->players_url_of(world);
  }
  [[nodiscard]] CopyBuffers& copy_buffers() { return copy_buffers_; }
  [[nodiscard]] const Tracer& tracer() const { return tracer_; }

  /// Adds the command in progress to the report of a crash, and stores it for the next start. A
  /// signal handler may call it, on any thread.
  void record_crash(CrashReport& report) const noexcept;
  /// Syncs the commits so far, if the node journals them. Any thread may call it.
  void flush_journal();

  // Any thread may ask for these.
  [[nodiscard]] const TickLoop& loop() const { return loop_; }
  [[nodiscard]] const Activity& parser_activity() const { return asset_loader_.activity(); }
  [[nodiscard]] Inbox& inbox() { return inbox_; }
  [[nodiscard]] ChangeFeed& change_feed() { return change_feed_; }
  [[nodiscard]] TickFeed& tick_feed() { return tick_feed_; }
  [[nodiscard]] Metrics& metrics() { return metrics_; }
  /// Pays for every copy of the world that is on its way to a client.
  [[nodiscard]] Budget& responses() { return responses_; }
  /// Null unless the world is journalled. It does not change after `open`.
  [[nodiscard]] Persistence* persistence() { return persistence_ ? &*persistence_ : nullptr; }
  /// Null unless the node is in a cluster.
  [[nodiscard]] Replication* replication() { return replication_.get(); }

 private:
  struct Reply {
    Acknowledge acknowledge;
    bool skip_sync;
  };

  void publish(Commit commit);
  void send(Reply reply, const std::shared_ptr<const Outcome>& outcome);
  void when_promised(std::uint64_t revision, Journal::Waiter waiter);
  /// Sends a PushAsset through its parsers, and then back to `write`.
  void write_once_parsed(const Write& push, Acknowledge acknowledge);
  void create_world();
  void recover();
  void continue_directory(const Replayer& replayer, std::uint64_t last_recorded);
  void follow_journal_to(std::uint64_t tick);
  /// Keeps a directory that may not be the world which others know from speaking for it.
  void suspend_messages_if_copy();
  void suspend_messages(const std::string& why);
  void mark_directory_original();
  void tell_hosts_of_lead();
  void open_as_standby();
  void become_standby();
  void add_to_backlog(const Record& record);
  /// Returns whether there was a migration.
  bool migrate_to_own_builds();
  void watch_first_tick(const std::function<void()>& run);
  void forget_crash();
  void review_last_crash(const CrashHistory::Recovery& recovery);
  Status apply_tick();
  /// Captures the frames of the tick that has just been committed, and traces it.
  void finish_tick(Time start);
  void trace_tick(Time start, Duration commit_time);
  void send_timings();
  void stop_ticking();
  /// Pauses the world because the journal has failed, and fails the calls that wait for a tick.
  void halt(const Status& why);
  /// Fails the writes that have been applied and have no outcome yet.
  void fail_replies(const Status& why);
  /// At a stop, runs one more tick for the Emits that wait. Those that still have no verdicts, as
  /// on a paused world, are told what became of their inputs.
  void answer_waiting_emits();
  void require_leader() const;
  void refuse_if_standby() const;
  /// Throws unless a change of that size can be made and promised.
  void require_room_for(std::size_t bytes);
  /// Words the failure of a write that has been applied. Any thread may call it.
  [[nodiscard]] Status not_promised(const Status& why) const;
  /// Takes bytes for an Emit, or for its retry, from `inputs_`.
  [[nodiscard]] Lease lease_inputs(const Write& write, std::uint64_t bytes);

  // Members are destroyed from the last to the first, and each may refer to those before it.
  const Settings& settings_;
  Metrics& metrics_;
  const Services services_;
  Inbox inbox_;
  const Threads threads_;
  const Publish publish_ = [this](Commit commit) { publish(std::move(commit)); };
  Budget responses_;
  Budget inputs_;
  std::atomic<Role> role_ = Role::follower;

  StateMachine state_;
  CommitReporter reporter_;
  ChangeFeed change_feed_;
  TickFeed tick_feed_;
  Tracer tracer_;
  TickLoop loop_;
  CopyBuffers copy_buffers_{responses_, threads_.tick, services_.read_threads};
  WorldHasher hasher_{state_, responses_, threads_.tick, services_.read_threads};
  Watchers watchers_;
  /// Each is null if nothing serves them.
  PlayerHost* players_ = nullptr;
  MessageHost* messages_ = nullptr;
  std::unique_ptr<Replication> replication_;
  std::unique_ptr<Disk> disk_;
  std::optional<Persistence> persistence_;
  CrashHistory crashes_;
  AssetLoader asset_loader_{settings_, state_, threads_};
  /// Ticks up to this one are synced at once.
  std::uint64_t urgent_until_tick_ = 0;
  bool secret_journalled_ = false;
  /// The settings of `replayer_`, which name the tick that it starts from.
  Settings replay_settings_;
  /// The source of records of a node that stays a follower, or is in a cluster.
  std::optional<Replayer> replayer_;
  std::optional<Reloader> reloader_;

  /// The clients of the writes that have no outcome yet. A write has several if it was retried.
  std::multimap<WriteId, Reply> replies_;
  /// The budget leases of the inputs and the retries that wait for a tick to complete their Emit.
  std::multimap<WriteId, Lease> input_leases_;
  const TickReport* latest_report_ = nullptr;
  std::optional<Time> timings_unsent_since_;
};

}  // namespace orrery::server
