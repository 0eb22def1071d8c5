#pragma once

#include "../simulated_disk.hpp"
#include "cluster/member.hpp"
#include "journal/encoding.hpp"
#include "messaging/message_hub.hpp"
#include "node/crash_log.hpp"
#include "promise_checker.hpp"

namespace orrery::server {

/// What all the machines of one simulation share.
struct Simulation {
  Simulation(std::uint64_t seed, Tally& counts) : tally(counts), scheduler(seed) {}

  Tally& tally;
  Scheduler scheduler;
  SimulatedNetwork network{scheduler};
};

class SimulatedDaemon;

/// What the machines of one world share.
struct Environment {
  explicit Environment(Simulation& simulation)
      : tally(simulation.tally), scheduler(simulation.scheduler), network(simulation.network) {}

  Tally& tally;
  Scheduler& scheduler;
  SimulatedNetwork& network;
  SimulatedCoordinator coordinator{scheduler, tally};
  PromiseChecker checker{scheduler, coordinator, tally};

  /// A leader calls these two as it would the players' host.
  std::function<std::shared_ptr<const PlayerBatch>(SimulatedDaemon&)> take_players_batch =
      [](SimulatedDaemon&) { return nullptr; };
  std::function<void(SimulatedDaemon&, const Commit&)> after_commit = [](auto&, auto&) {};
  /// Takes each frame that leaves for another world.
  std::function<void(SimulatedDaemon&, const std::string&)> on_frame = [](auto&, auto&) {};
};

/// Drives a real node as the daemon does, from its start until it ends or must rejoin, with a real
/// member if it is in a cluster, and a real message hub if its world has a name. It stands in for
/// the players' host, which is how it hears of the node's role. It must last as long as the
/// scheduler runs.
class SimulatedDaemon final : private PlayerHost {
 public:
  enum Thread : std::uint8_t { tick, journal, background, cluster, thread_count };

  struct Options {
    Settings settings;
    Builds builds = hive_plugin;
    int plugin_version = 1;
    double clock_rate = 1;
  };
  /// It has neither of these after a crash or a clean stop.
  struct Exit {
    std::optional<Rejoin> rejoin;
    std::string error;
  };

  /// The daemon dies when the folder runs out of calls.
  SimulatedDaemon(Environment& environment, const Options& options, SimulatedFolder& folder,
                  const Rejoin& rejoin, std::function<void(const Exit&)> on_exit)
      : environment_(environment),
        scheduler_(environment.scheduler),
        folder_(folder),
        clock_rate_(options.clock_rate),
        on_exit_(std::move(on_exit)),
        endpoint_{options.settings.cluster.advertise, [this] { return alive(); },
                  std::bind_front(&SimulatedDaemon::accept, this),
                  [this](Service service, const std::string& frame) {
                    if (service == Service::exchange) environment_.on_frame(*this, frame);
                  }},
        coordinator_(environment.coordinator, endpoint_) {
    for (const Time& held_until : held_until_) {
      threads_.emplace_back(scheduler_, threads_.size() == journal ? 3ms : 300us, held_until);
    }
    std::unique_ptr<Disk> disk = folder.open();
    Disk& member_disk = *disk;
    node_.emplace(options.settings, std::move(disk), options.plugin_version, options.builds);
    node_->serve_players(*this);
    if (!options.settings.worlds.name.empty()) {
      hub_.emplace(node_->settings, *node_, std::bind_front(&SimulatedDaemon::dial_world, this));
      hub_->set_players_url("ws://" + endpoint_.address);
      node_->serve_messages(*hub_);
    }
    environment.network.listen(endpoint_);
    if (!options.settings.cluster.url) {
      post(tick, [this] { open(); });
      return;
    }
    member_.emplace(node_->settings, *node_, member_disk, rejoin, member_services());
    // Work comes with its own wake-up, so a slower timer only saves the test's time.
    repeat(cluster, 5 * Member::timer_period, [this] { member_->on_timer(); });
  }
  ~SimulatedDaemon() override { destroy(); }

  [[nodiscard]] bool alive() const { return !ended_ && folder_.calls_left != 0; }
  [[nodiscard]] bool serves() const { return alive() && observer_ && !stopping_; }
  [[nodiscard]] bool leads() const { return serves() && leads_; }
  [[nodiscard]] TestNode& node() { return *node_; }
  [[nodiscard]] Member& member() { return *member_; }
  [[nodiscard]] MessageHub& hub() { return *hub_; }

  /// Runs a client's call on the tick thread.
  void call(const std::function<void(TestNode&)>& handler) {
    if (!serves()) return;
    post(tick, [this, handler] {
      try {
        handler(*node_);
      } catch (const StatusError& error) {
        ++environment_.tally[name_of(error.code())];
      }
    });
  }

  void stall(Thread thread, Duration duration) {
    held_until_[thread] = std::max(held_until_[thread], scheduler_.now() + duration);
  }
  void reset_connections() { environment_.network.reset_connections_of(endpoint_); }
  /// Has the next record that it follows come out differently.
  void diverge() { diverges_ = true; }
  /// As on SIGTERM.
  void terminate() {
    member_ ? member_->leave([this] { stop({}); }) : stop({});
  }
  void kill() { end({}); }

  /// Does what the crash handler does, in the daemon whose task is running.
  static void die_of_poison() {
    if (!running->alive()) return;
    running->scheduler_.note(running->endpoint_.address + " meets poison");
    if (!running->leads_) running->scheduler_.fail("a poison input was replayed");
    ++running->environment_.tally["deaths by poison"];
    if (running->scheduler_.random.chance(0.7F)) running->node_->flush_journal();
    CrashReport report = report_of("SIGFPE", host::current_game_code());
    running->node_->record_crash(report);
    running->folder_.calls_left = 0;
  }

 private:
  using Service = SimulatedNetwork::Service;

  Member::Services member_services() {
    const auto clock = [this] {
      return Time(std::chrono::round<Duration>((scheduler_.now() - Time()) * clock_rate_));
    };
    return {.cluster_thread = [this](auto task) { post(cluster, std::move(task)); },
            .clock = clock,
            .coordinator = coordinator_,
            .dial = std::bind_front(&SimulatedDaemon::dial, this),
            .random = [this] { return scheduler_.random.next() | 1; },
            .open_node = [this] { post(tick, [this] { open(); }); },
            .rejoin = [this](const Rejoin& next) { stop({.rejoin = next}); },
            .fail = [this](const std::string& why) { stop({.error = why}); }};
  }

  std::shared_ptr<Link> dial(const std::string& address, Link::Listener listener) {
    listener.message = [this, deliver = listener.message](std::string message) {
      deliver(diverges_ ? with_another_checksum(message) : std::move(message));
    };
    return environment_.network.dial(endpoint_, address, Service::replication, std::move(listener));
  }

  std::shared_ptr<Link> dial_world(const std::string& address, const Link::Listener& listener) {
    return environment_.network.dial(endpoint_, address, Service::exchange, waking(listener));
  }

  Link::Listener accept(Service service, std::shared_ptr<Link> link) {
    if (service == Service::replication) return member_->accept(std::move(link));
    if (serves()) return waking(hub_->accept(std::move(link)));
    Link::Listener deaf{[](const std::string&) {}, [](const Status&) {}};
    scheduler_.after({}, [link] { link->close({Code::unavailable, "the daemon is not ready"}); });
    return deaf;
  }

  /// Has the tick thread notice what the listener leaves in the node's inbox.
  Link::Listener waking(const Link::Listener& listener) {
    take_jobs();
    return {[this, message = listener.message](std::string frame) {
              message(std::move(frame));
              take_jobs();
            },
            [this, closed = listener.closed](const Status& why) {
              closed(why);
              take_jobs();
            }};
  }

  void take_jobs() {
    if (!observer_) return;
    while (Inbox::Job job = node_->inbox().pop()) post(tick, std::move(job));
  }

  std::string with_another_checksum(const std::string& message) {
    v1::FollowResponse response;
    response.ParseFromString(message);
    if (response.batch().parts().empty()) return message;
    v1::FollowResponse::Part& part = *response.mutable_batch()->mutable_parts(0);
    if (!part.file().empty()) return message;
    Record record = decode_record(part.data()).value();
    ++record.checksum;
    part.set_data(encode_record(record));
    diverges_ = false;
    return response.SerializeAsString();
  }

  void open() {
    node_->open();
    member_ ? member_->on_opened() : node_->run_first_tick();
    filter_ = node_->subscribe({.topics = {{Trigger::On::spawned}}}, std::nullopt);
    observer_.emplace(node_->change_feed(), node_->state().stamp());
    repeat(journal, 250ms, [this] { node_->persistence()->journal().flush(); });
    repeat(tick, 1s, [this] { node_->on_second(); });
    repeat(tick, 230ms, [this] {
      if (leads_ && !node_->loop().paused()) node_->Node::tick();
    });
  }

  void stop(const Exit& exit) {
    if (std::exchange(stopping_, true)) return;
    exit_ = exit;
    post(tick, [this] {
      node_->inbox().close();
      if (!observer_) return end(exit_);
      node_->run();
      node_->persistence()->journal().flush();
      threads_[tick].clear();
      post(background, [this] {
        if (!exit_.rejoin && exit_.error.empty()) node_->persistence()->close();
        end(exit_);
      });
    });
  }

  void repeat(Thread thread, Duration period, const Scheduler::Event& task) {
    scheduler_.after(std::chrono::round<Duration>(period / clock_rate_), [=, this] {
      if (stopping_) return;
      post(thread, [=, this] {
        task();
        repeat(thread, period, task);
      });
    });
  }

  void post(Thread thread, Scheduler::Event task) {
    if (!ended_) threads_[thread].post([this, task = std::move(task)] { run(task); });
  }

  void run(const Scheduler::Event& task) {
    running = this;
    try {
      if (alive()) task();
    } catch (const std::runtime_error& error) {
      return end({.error = error.what()});
    }
    if (!alive()) return end({});
    for (const Thread thread : {journal, background}) {
      auto& posted = node_->tasks[thread - 1];
      for (; !posted.empty(); posted.pop_front()) post(thread, std::move(posted.front()));
    }
    take_jobs();
    if (observer_) report_to_checker();
  }

  void report_to_checker() {
    const std::uint64_t observed = observer_->stamp().revision;
    while (const auto changes = observer_->peek()) {
      observer_->advance(*changes);
      ++environment_.tally[leads_ ? "changes from a leader" : "changes from a standby"];
    }
    if (observer_->stamp().revision != observed)
      environment_.checker.on_promise(observer_->stamp());
    const Stamp& stamp = node_->state().stamp();
    // A difference lasts, so a sample of the revisions finds it.
    if (stamp.revision % 8 != 0 && !node_->loop().paused()) return;
    if (std::exchange(checked_revision_, stamp.revision) == stamp.revision) return;
    environment_.checker.on_revision(stamp, node_->fingerprint());
  }

  void end(const Exit& exit) {
    if (ended_) return;
    const bool died = !alive();
    environment_.tally["worlds fetched"] += static_cast<int>(node_->metrics().snapshots_fetched);
    destroy();
    on_exit_(died ? Exit() : exit);
  }

  void destroy() {
    ended_ = stopping_ = true;
    for (TaskQueue& thread : threads_) thread.clear();
    observer_.reset();
    filter_.reset();
    member_.reset();
    hub_.reset();
    node_.reset();
  }

  void on_lead() override {
    leads_ = true;
    if (!alive()) return;
    const History& history = node_->state().history();
    member_ ? environment_.checker.on_takeover(endpoint_.address, history)
            : environment_.checker.require_promises_in(history);
  }
  void on_step_down() override { leads_ = false; }
  void on_commit(const Commit& commit) override {
    const Record& record = commit.record;
    environment_.tally["migrations at a takeover"] +=
        int{!leads_ && record.is<Record::Migration>()};
    environment_.tally["blames"] += int{record.is<Record::Blame>()};
    if (const auto* write = std::get_if<Record::Write>(&record.cause)) {
      environment_.checker.on_applied(endpoint_.address, node_->state().history().epoch,
                                      (*write)->id, record.stamp);
    }
    environment_.after_commit(*this, commit);
  }
  std::shared_ptr<const PlayerBatch> take_batch() override {
    return environment_.take_players_batch(*this);
  }
  void on_tick() override {}
  void on_second() override {}
  [[nodiscard]] std::vector<SessionInfo> sessions() const override { return {}; }
  std::shared_ptr<const PlayerBatch> kick(const std::string&, const std::string&) override {
    return nullptr;
  }
  std::string schema() override { return {}; }

  static inline SimulatedDaemon* running = nullptr;

  Environment& environment_;
  Scheduler& scheduler_;
  SimulatedFolder& folder_;
  const double clock_rate_;
  const std::function<void(const Exit&)> on_exit_;
  const SimulatedNetwork::Endpoint endpoint_;
  SimulatedCoordinator::Client coordinator_;
  std::array<Time, thread_count> held_until_{};
  std::deque<TaskQueue> threads_;
  std::optional<TestNode> node_;
  std::optional<MessageHub> hub_;
  std::optional<Member> member_;
  /// An Observe stream, from when the node has opened.
  std::shared_ptr<const ObserveFilter> filter_;
  std::optional<ChangeFeed::Reader> observer_;
  std::uint64_t checked_revision_ = 0;
  Exit exit_;
  bool leads_ = false;
  bool diverges_ = false;
  bool stopping_ = false;
  bool ended_ = false;
};

}  // namespace orrery::server
