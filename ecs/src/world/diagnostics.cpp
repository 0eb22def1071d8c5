#include "orrery/diagnostics.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>

#include "world/one_line.hpp"

namespace orrery {
namespace {

using detail::on_one_line;

std::string microseconds(std::chrono::nanoseconds time) {
  return std::to_string(std::chrono::round<std::chrono::microseconds>(time).count());
}

}  // namespace

std::string_view to_string(Phase phase) {
  constexpr std::array names{"pre_startup", "startup",      "post_startup", "handlers",
                             "pre_update",  "fixed_update", "update",       "post_update",
                             "late_update", "pre_render"};
  return names.at(static_cast<std::size_t>(phase));
}

double imbalance(std::span<const std::chrono::nanoseconds> worker_busy) {
  const auto total =
      std::accumulate(worker_busy.begin(), worker_busy.end(), std::chrono::nanoseconds{});
  if (total.count() == 0) return 0;
  const auto [least, most] = std::ranges::minmax(worker_busy);
  return static_cast<double>((most - least).count()) * static_cast<double>(worker_busy.size()) /
         static_cast<double>(total.count());
}

LoggingDiagnostics::LoggingDiagnostics() : LoggingDiagnostics(Options{}) {}

LoggingDiagnostics::LoggingDiagnostics(Options options) : options_(std::move(options)) {
  if (options_.failures) return;
  options_.failures = [](std::string_view line) {
    std::fprintf(stderr, "%.*s\n", static_cast<int>(line.size()), line.data());
  };
}

void LoggingDiagnostics::on_tick(const TickReport& report) {
  if (!options_.timings) return;
  if (report.tick % std::max<std::uint64_t>(options_.timings_every_ticks, 1) != 0) return;
  std::string line =
      "tick " + std::to_string(report.tick) + " took " + microseconds(report.duration) + " us";
  for (const SystemReport& system : report.systems) {
    line += "; " + std::string(system.name) + " from " + microseconds(system.start) + " to " +
            microseconds(system.end) + ", busy " + microseconds(system.busy);
  }
  options_.timings(line);
}

void LoggingDiagnostics::on_failure(const Failure& failure) {
  constexpr std::array sources{"system", "observer", "handler"};
  const auto now = std::chrono::steady_clock::now();
  // Systems and handlers share one set of names.
  auto& logged = logged_[failure.source == Failure::Source::observer ? 1 : 0];
  auto found = logged.find(failure.name);
  if (found == logged.end()) {
    // Observers come and go, so names that have not failed recently are dropped to bound the map.
    constexpr std::size_t names_kept = 4096;
    if (logged.size() >= names_kept) {
      std::erase_if(logged, [&](const auto& entry) {
        return now - entry.second.at >= options_.failure_interval;
      });
    }
    found = logged.emplace(failure.name, Logged{}).first;
  } else if (now - found->second.at < options_.failure_interval) {
    ++found->second.left_out;
    return;
  }

  std::string line = sources.at(static_cast<std::size_t>(failure.source));
  line += " \"" + on_one_line(failure.name) + "\" threw: " + on_one_line(failure.message);
  if (found->second.left_out != 0) {
    line += " (" + std::to_string(found->second.left_out) + " more left out)";
  }
  found->second = {now, 0};
  options_.failures(line);
}

}  // namespace orrery
