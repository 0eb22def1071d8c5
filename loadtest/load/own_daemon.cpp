#include "load/own_daemon.hpp"

#include <csignal>
#include <ctime>
#include <filesystem>
#include <iostream>

namespace orrery::load {

OwnDaemon::OwnDaemon(const client::Arguments& environment, client::Arguments flags)
    : program_{"env"}, flags_(std::move(flags)) {
  program_.insert(program_.end(), environment.begin(), environment.end());
  program_.push_back(std::filesystem::read_symlink("/proc/self/exe").replace_filename("orreryd"));
  start();
}

Seconds OwnDaemon::cpu_time() const {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(running_->process().pid(), &clock) != 0 ||
      clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("cannot read the daemon's CPU time");
  }
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void OwnDaemon::kill() {
  running_->process().signal(SIGKILL);
  running_->process().wait(call_timeout);
}

void OwnDaemon::start() {
  std::cerr << "Starting " << program_.back() << '\n';
  running_ = std::make_unique<client::LocalDaemon>(program_, flags_);
}

Seconds own_cpu_time() { return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC); }

}  // namespace orrery::load
