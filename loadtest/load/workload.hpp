#pragma once

#include <string>

#include "load/report.hpp"

namespace orrery::load {

/// One part of a run, which loads or watches the daemon from threads of its own. A mode of
/// orrery-load is a list of these. The constructor gets ready; what it does is not measured.
class Workload {
 public:
  virtual ~Workload() = default;

  virtual void start() = 0;
  /// A few words for the progress line. Throws if the workload has failed.
  virtual std::string progress() = 0;
  /// Ends the measurement. Every workload is stopped before any is finished.
  virtual void stop() = 0;
  /// Cleans up, makes its last checks and adds its figures.
  virtual void finish(Report& report) = 0;
};

}  // namespace orrery::load
