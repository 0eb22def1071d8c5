#pragma once

#include "simulated_machine.hpp"

namespace orrery::server {

/// A game, and what its clients send.
struct Workload {
  using MakeRequest = std::function<std::shared_ptr<const Request>(Random&, const World&)>;

  std::string plugin = "hive";
  Builds builds = hive_plugin;
  MakeRequest request = random_hive_request;
  /// Makes a write that leads to a call of `on_poison`.
  MakeRequest poison = [](Random& random, const World&) {
    return sting_request(true, random.next());
  };
};

/// The machines of one world, with clients that keep calling them.
class SimulatedCluster : public Environment {
 public:
  explicit SimulatedCluster(Simulation& simulation, Workload given = {})
      : Environment(simulation), workload(std::move(given)) {
    on_poison = SimulatedDaemon::die_of_poison;
    coordinator.on_write = [this] {
      check_those_that_may_lead();
      on_new_record();
    };
    checker.after_promise = [this] {
      check_those_that_may_lead();
      if (const Scheduler::Event event = std::exchange(on_next_promise, nullptr)) event();
    };
    keep_calling();
  }
  SimulatedCluster(const SimulatedCluster&) = delete;
  SimulatedCluster& operator=(const SimulatedCluster&) = delete;
  ~SimulatedCluster() { on_poison = nullptr; }

  /// Its daemon has yet to be started.
  SimulatedMachine& add_machine(Settings settings = {}) {
    settings.workers = 1;
    settings.plugins = {workload.plugin};
    if (has_standbys) settings.cluster.url.emplace().name = workload.plugin;
    settings.cluster.advertise = address_of(settings.worlds.name, machines.size());
    return machines.emplace_back(*this,
                                 SimulatedDaemon::Options{std::move(settings), workload.builds});
  }

  static std::string address_of(const std::string& world, std::size_t machine) {
    return world + (world.empty() ? "" : ":") + static_cast<char>('a' + machine);
  }

  SimulatedMachine& any_machine() {
    return machines[scheduler.random.below(static_cast<std::uint32_t>(machines.size()))];
  }

  /// The one at the address of the record's leader, or else the first.
  SimulatedMachine& leader() {
    for (SimulatedMachine& machine : machines) {
      if (machine.address() == coordinator.record().leader().address()) return machine;
    }
    return machines.front();
  }

  /// Whether the record names the machine's directory, as the leader's or as in sync.
  bool may_lead(SimulatedMachine& machine) const {
    const std::uint64_t id = machine.member_id();
    return id != 0 && (coordinator.record().leader().id() == id || lists(coordinator.record(), id));
  }

  bool any_may_lead() {
    return !has_standbys ||
           std::ranges::any_of(machines, [this](auto& machine) { return may_lead(machine); });
  }

  /// Sends a write, which later calls may retry.
  void write(SimulatedDaemon& daemon, const std::shared_ptr<const Request>& request) {
    sent_.push_back(request);
    daemon.call([this, &daemon, request](TestNode&) { submit(daemon, request); });
  }

  /// Waits for the condition, while an operator resumes a world that has paused.
  void await(const std::string& what, const std::function<bool()>& condition) {
    for (const Time deadline = scheduler.now() + 150s; !condition(); scheduler.run_for(100ms)) {
      if (scheduler.now() > deadline) scheduler.fail("it never happens that " + what);
      if (resumes_) resume();
    }
  }

  void resume() {
    if (!leader().leads() || !leader().daemon()->node().loop().paused()) return;
    leader().daemon()->call([](TestNode& node) { node.resume([](const auto&...) {}); });
  }

  /// Requires that all members get in sync, serve their clients, and hold all that was promised.
  void require_recovery() {
    await("all are in sync", [this] { return all_in_sync(); });
    for (SimulatedMachine& machine : machines) {
      if (!has_standbys) break;
      const int before = served_[&machine];
      await(machine.address() + " serves Observe", [&] { return served_[&machine] > before; });
    }
    clients_call = resumes_ = false;
    await("all have the same revision", [this] { return all_in_sync() && pause_and_compare(); });
    const History& history = leader().daemon()->node().state().history();
    checker.require_promises_in(history);
    checker.require_each_write_once_in(history);
    clients_call = resumes_ = true;
    await("the world runs", [this] {
      return leader().leads() && !leader().daemon()->node().loop().paused() && all_in_sync();
    });
  }

  const Workload workload;
  /// Without them, the world has one machine, whose daemon is in no cluster.
  bool has_standbys = true;
  bool clients_call = true;
  std::deque<SimulatedMachine> machines;
  Scheduler::Event on_new_record = [] {};
  Scheduler::Event on_next_promise;

 private:
  /// This sees at once what would otherwise take a crash at just the wrong moment.
  void check_those_that_may_lead() {
    for (SimulatedMachine& machine : machines) {
      SimulatedDaemon* const daemon = machine.daemon();
      if (daemon == nullptr || !daemon->serves() || !may_lead(machine)) continue;
      const Journal& journal = daemon->node().persistence()->journal();
      if (!journal.failure().empty()) continue;
      checker.require_promises_on_disk(machine.address(), daemon->node().state().history(),
                                       journal.synced_revision());
    }
  }

  bool all_in_sync() {
    if (!has_standbys) return leader().leads();
    return leader().leads() && std::ranges::all_of(machines, [this](SimulatedMachine& machine) {
             SimulatedDaemon* const daemon = machine.daemon();
             return may_lead(machine) && daemon != nullptr && daemon->serves() &&
                    daemon->member().in_sync();
           });
  }

  /// The checker has compared the worlds of members that have the same stamp.
  bool pause_and_compare() {
    leader().daemon()->call([](TestNode& node) { node.pause(); });
    const Stamp& last = leader().daemon()->node().state().stamp();
    return std::ranges::all_of(machines, [&](SimulatedMachine& machine) {
      const TestNode& node = machine.daemon()->node();
      const Stamp& stamp = node.state().stamp();
      return node.loop().paused() && stamp.timeline == last.timeline &&
             stamp.revision == last.revision;
    });
  }

  /// A member that only thinks that it leads gets its share of the writes.
  void keep_calling() {
    scheduler.after(scheduler.up_to(scheduler.random.chance(0.3F) ? 5ms : 400ms), [this] {
      keep_calling();
      for (SimulatedMachine& machine : machines) {
        if (!clients_call || machine.daemon() == nullptr) continue;
        if (has_standbys && scheduler.random.chance(0.1F)) begin_observing(machine);
        if (machine.leads() || scheduler.random.chance(0.02F)) write_or_retry(*machine.daemon());
      }
    });
  }

  void write_or_retry(SimulatedDaemon& daemon) {
    daemon.call([this, &daemon](TestNode& node) {
      Random& random = scheduler.random;
      if (sent_.empty() || random.chance(0.6F)) {
        return submit(daemon, sent_.emplace_back(workload.request(random, node.state().world())));
      }
      const std::size_t reach = std::min<std::size_t>(sent_.size(), random.chance(0.7F) ? 3 : 60);
      submit(daemon, sent_[sent_.size() - 1 - random.below(static_cast<std::uint32_t>(reach))]);
    });
  }

  void submit(SimulatedDaemon& daemon, const std::shared_ptr<const Request>& request) {
    Write write = daemon.node().decode(request);
    write.skip_sync = has_standbys && scheduler.random.chance(0.3F);
    daemon.node().write(write, [this, &daemon, request](const Status& status, const auto& outcome) {
      if (!status.ok() || !daemon.alive()) return;
      checker.on_acknowledged(daemon.node().state().stamp().timeline, request->id, *outcome);
    });
  }

  /// Observe sends what exists once that is promised.
  void begin_observing(SimulatedMachine& machine) {
    SimulatedDaemon& daemon = *machine.daemon();
    daemon.call([this, &machine, &daemon](TestNode& node) {
      const bool waits =
          node.replication()->promises.revisions().promised < node.state().stamp().revision;
      node.when_durable([=, this, &machine, &daemon](const Status& status, const Stamp& stamp) {
        if (!status.ok() || !daemon.alive()) return;
        checker.on_promise(stamp);
        served_[&machine] += int{waits};
      });
    });
  }

  std::vector<std::shared_ptr<const Request>> sent_;
  /// How often each machine has had an Observe wait, and then served it.
  std::map<const SimulatedMachine*, int> served_;
  bool resumes_ = true;
};

}  // namespace orrery::server
