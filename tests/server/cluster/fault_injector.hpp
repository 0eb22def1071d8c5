#pragma once

#include "simulated_cluster.hpp"

namespace orrery::server {

/// Does random harm to a cluster. Every fault ends by itself within seconds.
class FaultInjector {
 public:
  static constexpr Duration longest = 4500ms;

  /// It must last as long as the cluster runs.
  explicit FaultInjector(SimulatedCluster& cluster)
      : cluster_(cluster), scheduler_(cluster.scheduler), random_(scheduler_.random) {
    cluster.coordinator.trouble_rate = random_.chance(0.7F) ? 0.3F : 0;
    // The narrowest windows are those around a change of the record.
    cluster.on_new_record = [this] {
      if (random_.chance(0.2F)) scheduler_.after(scheduler_.delay(5ms), [this] { strike(); });
    };
    for (SimulatedMachine& machine : cluster.machines) {
      machine.crashes_while_starting = true;
      machine.on_error = [this, &machine, fail = machine.on_error](const std::string& error) {
        const bool refused = error.find("that the cluster never had") != std::string::npos;
        if (!refused || !restored_.contains(&machine)) return fail(error);
        machine.replace_files({});
      };
    }
  }

  void strike() {
    if (stopped_) return;
    const Fault& fault = faults_[random_.below(static_cast<std::uint32_t>(faults_.size()))];
    if (fault.needs_standbys && !cluster_.has_standbys) return;
    SimulatedMachine& machine = random_.chance(0.6F) ? cluster_.leader() : cluster_.any_machine();
    if (machine.daemon() == nullptr) return;
    scheduler_.note(fmt::format("{}: {}", machine.address(), fault.name));
    ++cluster_.tally[fault.name];
    (this->*fault.inflict)(machine);
  }

  /// All faults are over once `longest` has passed.
  void stop() {
    stopped_ = true;
    cluster_.coordinator.trouble_rate = 0;
    cluster_.on_next_promise = nullptr;
    for (SimulatedMachine& machine : cluster_.machines) {
      machine.crashes_while_starting = false;
      if (machine.daemon() != nullptr) machine.folder().calls_left = no_limit;
    }
  }

  /// The chance that a fault which would take the last directory that may lead goes ahead.
  float total_loss_rate = 0.1F;

 private:
  struct Fault {
    const char* name;
    void (FaultInjector::*inflict)(SimulatedMachine&);
    bool needs_standbys = false;
  };
  static constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

  Duration some_time() { return scheduler_.up_to(longest); }

  void crash(SimulatedMachine& machine) { machine.crash(random_.chance(0.6F)); }
  void crash_in_disk_call(SimulatedMachine& machine) { machine.crash_at_some_disk_call(); }
  void crash_after_promise(SimulatedMachine& machine) {
    cluster_.on_next_promise = [&machine] { machine.crash(true); };
  }
  void cut_all_power(SimulatedMachine& /*machine*/) {
    for (SimulatedMachine& machine : cluster_.machines) machine.crash(true);
  }

  void freeze(SimulatedMachine& machine) {
    const Duration duration = some_time();
    for (std::uint8_t thread = 0; thread < SimulatedDaemon::thread_count; ++thread) {
      machine.daemon()->stall(SimulatedDaemon::Thread{thread}, duration);
    }
  }
  void stall_thread(SimulatedMachine& machine) {
    const auto thread = random_.below(SimulatedDaemon::thread_count);
    machine.daemon()->stall(static_cast<SimulatedDaemon::Thread>(thread), some_time());
  }

  void isolate(SimulatedMachine& machine) {
    const Duration duration = some_time();
    for (const std::string& other : cluster_.network.addresses()) {
      cluster_.network.cut(machine.address(), other, duration);
      cluster_.network.cut(other, machine.address(), duration);
    }
    if (random_.chance(0.7F)) cluster_.coordinator.cut_off(machine.address(), some_time());
  }
  void cut_one_way(SimulatedMachine& machine) {
    const std::vector<std::string> all = cluster_.network.addresses();
    const std::string& other = all[random_.below(static_cast<std::uint32_t>(all.size()))];
    random_.chance(0.5F) ? cluster_.network.cut(machine.address(), other, some_time())
                         : cluster_.network.cut(other, machine.address(), some_time());
    if (random_.chance(0.5F)) cut_off_coordinator(machine);
  }
  void break_links(SimulatedMachine& machine) { machine.daemon()->reset_connections(); }
  void cut_off_coordinator(SimulatedMachine& machine) {
    cluster_.coordinator.cut_off(machine.address(), some_time());
  }

  void fail_disk(SimulatedMachine& machine) {
    SimulatedFolder& folder = machine.folder();
    if (random_.chance(0.5F)) {
      folder.sync_failure_rate = 0.5F;
    } else {
      folder.free_bytes = random_.below(300);
    }
    scheduler_.after(some_time(), [&folder] {
      folder.sync_failure_rate = 0;
      folder.free_bytes = no_limit;
    });
  }

  void wipe(SimulatedMachine& machine) { replace_files(machine, {}); }
  void restore_backup(SimulatedMachine& machine) {
    restored_.insert(&machine);
    replace_files(machine, backup_);
  }
  /// It seldom takes the last directory that may lead, since the world then stops.
  void replace_files(SimulatedMachine& machine, SimulatedMachine::Files files) {
    const bool another_may_lead = std::ranges::any_of(cluster_.machines, [&](auto& other) {
      return &other != &machine && cluster_.may_lead(other);
    });
    if (!another_may_lead && !random_.chance(total_loss_rate)) return;
    const SimulatedMachine::Files old = machine.folder().contents();
    const auto member = old.find(MemberFile::name);
    if (member != old.end() && random_.chance(0.6F)) files.insert(*member);
    machine.replace_files(files);
  }

  void snapshot_and_back_up(SimulatedMachine& machine) {
    if (machine.daemon()->serves()) backup_ = machine.world_files();
    machine.daemon()->call([](TestNode& node) { node.snapshot([](const auto&...) {}); });
  }

  void switch_over(SimulatedMachine& machine) {
    const std::string to = random_.chance(0.7F) ? "" : cluster_.any_machine().address();
    machine.daemon()->member().switchover(to, [this](const Status& status, const auto&) {
      cluster_.tally["switchovers done"] += int{status.ok()};
    });
  }
  void restart(SimulatedMachine& machine) {
    machine.options.plugin_version = random_.chance(0.5F) ? 1 : 2;
    machine.daemon()->terminate();
  }
  void reload(SimulatedMachine& machine) {
    SimulatedDaemon& daemon = *machine.daemon();
    daemon.call([this, &daemon](TestNode& node) {
      node.version_on_disk = 3 - node.version_on_disk;
      node.reload(cluster_.workload.plugin, {}, [this, &daemon](const Reloader::Result& result) {
        if (!result.status.ok() || !daemon.alive()) return;
        cluster_.checker.on_promise(result.stamp);
        ++cluster_.tally["reloads done"];
      });
    });
  }
  void pause(SimulatedMachine& machine) {
    machine.daemon()->call([](TestNode& node) { node.pause(); });
  }
  void poison(SimulatedMachine& machine) {
    if (!machine.leads()) return;
    SimulatedDaemon& daemon = *machine.daemon();
    cluster_.write(daemon, cluster_.workload.poison(random_, daemon.node().state().world()));
  }
  void diverge(SimulatedMachine& /*machine*/) {
    for (SimulatedMachine& machine : cluster_.machines) {
      if (machine.daemon() != nullptr && !machine.leads()) return machine.daemon()->diverge();
    }
  }

  /// A fault is listed more than once to make it likelier.
  const std::vector<Fault> faults_{{"crash", &FaultInjector::crash},
                                   {"crash", &FaultInjector::crash},
                                   {"crash in a disk call", &FaultInjector::crash_in_disk_call},
                                   {"crash after a promise", &FaultInjector::crash_after_promise},
                                   {"power cut for all", &FaultInjector::cut_all_power},
                                   {"freeze", &FaultInjector::freeze},
                                   {"stalled thread", &FaultInjector::stall_thread},
                                   {"partition", &FaultInjector::isolate},
                                   {"partition", &FaultInjector::isolate},
                                   {"one-way partition", &FaultInjector::cut_one_way},
                                   {"one-way partition", &FaultInjector::cut_one_way},
                                   {"broken links", &FaultInjector::break_links},
                                   {"no coordinator", &FaultInjector::cut_off_coordinator, true},
                                   {"failing disk", &FaultInjector::fail_disk},
                                   {"wiped disk", &FaultInjector::wipe, true},
                                   {"restored backup", &FaultInjector::restore_backup, true},
                                   {"snapshot", &FaultInjector::snapshot_and_back_up},
                                   {"snapshot", &FaultInjector::snapshot_and_back_up},
                                   {"switchover", &FaultInjector::switch_over, true},
                                   {"switchover", &FaultInjector::switch_over, true},
                                   {"switchover", &FaultInjector::switch_over, true},
                                   {"switchover", &FaultInjector::switch_over, true},
                                   {"restart", &FaultInjector::restart},
                                   {"restart", &FaultInjector::restart},
                                   {"reload", &FaultInjector::reload},
                                   {"pause", &FaultInjector::pause},
                                   {"poison", &FaultInjector::poison},
                                   {"divergence", &FaultInjector::diverge, true}};

  SimulatedCluster& cluster_;
  Scheduler& scheduler_;
  Random& random_;
  SimulatedMachine::Files backup_;
  std::set<const SimulatedMachine*> restored_;
  bool stopped_ = false;
};

}  // namespace orrery::server
