#pragma once

#include <memory>

#include "client/temporary_folder.hpp"
#include "load/own_daemon.hpp"

namespace orrery::load {

/// Runs two daemons that know each other as the worlds `first` and `second`. Each has a temporary
/// data directory.
class OwnWorlds {
 public:
  /// Both daemons get the environment and the flags.
  OwnWorlds(const client::Arguments& environment, const client::Arguments& flags);

  [[nodiscard]] OwnDaemon& first() { return *first_; }
  [[nodiscard]] OwnDaemon& second() { return *second_; }
  [[nodiscard]] Seconds cpu_time() const { return first_->cpu_time() + second_->cpu_time(); }

 private:
  client::TemporaryFolder data_;
  std::unique_ptr<OwnDaemon> first_;
  std::unique_ptr<OwnDaemon> second_;
};

}  // namespace orrery::load
