#pragma once

#include <filesystem>
#include <string>

#include <orrery/app.hpp>

#include "bench/timings.hpp"

namespace orrery::bench {

/// Returns the folder that holds this program and orreryd.
std::filesystem::path program_folder();

/// Runs one of the built plugins in this process.
class Simulation {
 public:
  Simulation(const std::string& plugin, const Settings& settings, unsigned workers);

  [[nodiscard]] App& app() { return app_; }
  /// Both overloads throw if a system fails, because the tick would have skipped work.
  void run(unsigned ticks);
  void run(unsigned ticks, Timings& timings);

 private:
  const TickReport& tick();

  App app_;
};

}  // namespace orrery::bench
