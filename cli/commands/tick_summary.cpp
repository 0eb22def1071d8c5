#include "cli/commands/tick_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/terminal/table.hpp"
#include "cli/terminal/text.hpp"

namespace orrery::cli {
namespace {

std::string percent_bar(double fraction) {
  constexpr int width = 24;
  const auto filled = static_cast<std::size_t>(std::lround(std::min(fraction, 1.0) * width));
  return fmt::format("{:5.1f}% [{:{}}]", fraction * 100, std::string(filled, '|'), width);
}

Table::Row times_header(const char* subject) {
  return {subject, " MEAN ms", "  MAX ms", "MEAN OF BUDGET"};
}

}  // namespace

void TickSummary::Times::add(std::uint64_t nanoseconds) {
  const double milliseconds = static_cast<double>(nanoseconds) / 1e6;
  total_ms += milliseconds;
  max_ms = std::max(max_ms, milliseconds);
}

void TickSummary::add(const v1::TickReport& report) {
  ++ticks_;
  if (static_cast<double>(report.duration_ns()) > budget_ms_ * 1e6) ++overruns_;
  tick_.add(report.duration_ns());
  snapshot_pause_.add(report.snapshot_pause_ns());
  workers_.resize(std::max<std::size_t>(workers_.size(), report.worker_busy_ns_size()));
  for (int i = 0; i < report.worker_busy_ns_size(); ++i) workers_[i].add(report.worker_busy_ns(i));
  for (const auto& [name, busy] : report.system_ns()) systems_[name].add(busy);
}

Table::Row TickSummary::row(const std::string& name, const Times& times) const {
  const double mean_ms = times.total_ms / static_cast<double>(ticks_);
  return {name, fmt::format("{:8.3f}", mean_ms), fmt::format("{:8.3f}", times.max_ms),
          percent_bar(mean_ms / budget_ms_)};
}

std::string TickSummary::text(const v1::GetStatusResponse& status,
                              std::chrono::duration<double> interval) const {
  std::string lines = fmt::format(
      "{} at tick {}, {}, {}\n{:.1f} of {} ticks a second, {} over the budget of {:.2f} ms\n",
      status.paused() ? "paused" : "running", status.stamp().tick(),
      format_count(status.entities(), "entity", "entities"), format_bytes(status.resident_bytes()),
      static_cast<double>(ticks_) / interval.count(), status.tick_rate(), overruns_, budget_ms_);
  const std::string& failure = status.data_directory().journal_failure();
  if (!failure.empty()) lines += "JOURNAL FAILED: " + printable(failure) + '\n';
  if (ticks_ == 0) return lines;

  Table table(times_header(""));
  table.add(row("tick", tick_));
  if (snapshot_pause_.total_ms > 0) table.add(row("snapshot pause", snapshot_pause_));
  for (std::size_t i = 0; i < workers_.size(); ++i) {
    table.add(row(fmt::format("worker {}", i), workers_[i]));
  }
  table.add({});
  table.add(times_header("SYSTEM"));
  std::vector<std::pair<std::string, Times>> systems(systems_.begin(), systems_.end());
  std::ranges::sort(systems, {}, [](const auto& system) {
    return std::pair(-system.second.total_ms, system.first);
  });
  for (const auto& [name, times] : systems) table.add(row(name, times));
  return lines + '\n' + table.take_text();
}

}  // namespace orrery::cli
