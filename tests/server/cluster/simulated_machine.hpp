#pragma once

#include "simulated_daemon.hpp"

namespace orrery::server {

/// A disk, and a supervisor that starts the daemon on it again whenever it ends.
class SimulatedMachine {
 public:
  using Files = std::map<std::string, std::string>;

  SimulatedMachine(Environment& environment, SimulatedDaemon::Options given)
      : options(std::move(given)), environment_(environment), scheduler_(environment.scheduler) {
    replace_files({});
  }

  [[nodiscard]] const std::string& address() const { return options.settings.cluster.advertise; }
  [[nodiscard]] SimulatedFolder& folder() { return folders_.back(); }
  /// Null while none runs.
  [[nodiscard]] SimulatedDaemon* daemon() {
    return !daemons_.empty() && daemons_.back().alive() ? &daemons_.back() : nullptr;
  }
  [[nodiscard]] bool leads() { return daemon() != nullptr && daemon()->leads(); }

  /// The id that stands for the directory's contents, or 0 if they cannot vouch for any.
  [[nodiscard]] std::uint64_t member_id() {
    const std::optional<MemberFile> file = MemberFile::read(*folder().open());
    return file && file->complete && !lost_ids_.contains(file->id) ? file->id : 0;
  }

  /// What a backup copies.
  [[nodiscard]] Files world_files() {
    Files files = folder().contents();
    std::erase_if(files, [](const auto& file) { return !file.first.starts_with('0'); });
    return files;
  }

  void start(const Rejoin& rejoin = {}) {
    if (stays_down || std::exchange(running_, true)) return;
    if (!rejoin.rewind_to) folder().calls_left = std::numeric_limits<std::uint64_t>::max();
    if (crashes_while_starting && scheduler_.random.chance(0.15F)) crash_at_some_disk_call();
    scheduler_.note(address() + " starts");
    daemons_.emplace_back(environment_, options, folder(), rejoin,
                          [this](const SimulatedDaemon::Exit& exit) { on_exit(exit); });
  }

  void crash(bool loses_power) {
    loses_power_ = loses_power;
    if (running_) daemons_.back().kill();
  }

  void crash_at_some_disk_call() {
    folder().calls_left = 1 + scheduler_.random.below(30);
    loses_power_ = scheduler_.random.chance(0.6F);
  }

  /// Kills the daemon, and leaves it a directory with copies of those files.
  void replace_files(const Files& files) {
    crash(scheduler_.random.chance(0.5F));
    if (!folders_.empty()) lost_ids_.insert(member_id());
    folders_.emplace_back(scheduler_.random.next());
    for (const auto& [name, bytes] : files) folder().put(name, bytes);
  }

  SimulatedDaemon::Options options;
  bool crashes_while_starting = false;
  bool stays_down = false;
  /// Takes the error that a daemon stopped with, unless its disk had failed.
  std::function<void(const std::string&)> on_error = [this](const std::string& error) {
    scheduler_.fail(address() + " has stopped: " + error);
  };

 private:
  void on_exit(const SimulatedDaemon::Exit& exit) {
    running_ = false;
    if (exit.rejoin) return reopen(*exit.rejoin);
    const bool loses_power = std::exchange(loses_power_, false);
    scheduler_.note(address() + (loses_power ? " loses power " : " exits ") + exit.error);
    loses_power ? folder().lose_power() : daemons_.back().reset_connections();
    environment_.tally["power losses"] += int{loses_power};
    environment_.tally["deaths in a disk call"] += int{folder().calls_left == 0};
    if (exit.error.find("the simulated disk") != std::string::npos) {
      ++environment_.tally["stops for a failed disk"];
    } else if (!exit.error.empty()) {
      on_error(exit.error);
    }
    scheduler_.after(scheduler_.up_to(scheduler_.random.chance(0.3F) ? 200ms : 3s),
                     [this] { start(); });
  }

  void reopen(const Rejoin& rejoin) {
    const char* const why = rejoin.diverged        ? "divergences"
                            : rejoin.rewind_to > 0 ? "cuts"
                            : rejoin.rewind_to     ? "standbys too far behind"
                                                   : "divergences in an election";
    ++environment_.tally[why];
    scheduler_.note(
        fmt::format("{} rejoins at {} ({})", address(), rejoin.rewind_to.value_or(0), why));
    daemons_.back().reset_connections();
    start(rejoin);
  }

  Environment& environment_;
  Scheduler& scheduler_;
  /// The last of each is the present one. Events may still refer to the others.
  std::list<SimulatedFolder> folders_;
  std::list<SimulatedDaemon> daemons_;
  std::set<std::uint64_t> lost_ids_;
  bool running_ = false;
  bool loses_power_ = false;
};

}  // namespace orrery::server
