#pragma once

#include <string>

#include "load/report.hpp"

namespace orrery::load {

/// Loads or measures the daemon from its own threads, as one part of a run. Each mode of
/// orrery-load is a list of workloads. Set-up belongs in the constructor, which is not measured.
class Workload {
 public:
  virtual ~Workload() = default;

  virtual void start() = 0;
  /// Returns a few words for the progress line. Throws if the workload has failed.
  virtual std::string progress() = 0;
  /// Ends the measurement. Every workload is stopped before any is finished.
  virtual void stop() = 0;
  /// Cleans up, makes its last checks and adds its figures.
  virtual void finish(Report& report) = 0;
};

}  // namespace orrery::load
