#include "node/crash_history.hpp"

#include "base/log.hpp"
#include "base/text.hpp"

namespace orrery::server {
namespace {

constexpr std::uint32_t deaths_before_pause = 2;

CrashReport unexplained_death(std::uint64_t tick) {
  return {.tick = tick, .activity = Activity::Kind::tick, .cause = {"it was killed, or exited"}};
}

Blame blame_for(const CrashReport& report, const CrashHistory::Recovery& recovery) {
  // If the input was lost with the journal's tail, the crash still counts against the type and the
  // sender.
  return {.crash = report.timeline,
          .type = std::string(report.input_type.view()),
          .arrival = report.input_arrival,
          .digest = report.input_digest,
          .timer = report.input_timer,
          .sender = report.input_sender,
          .reason = report.describe(),
          .counts = !recovery.migrated};
}

}  // namespace

CrashHistory::CrashHistory(Metrics& metrics)
    : metrics_(metrics), pause_gauge_(&metrics.paused_by_crash.with({"", "", ""})) {}

void CrashHistory::open(Disk& disk) {
  last_ = read_crash_report(disk);
  disk_ = &disk;
}

std::optional<std::uint64_t> CrashHistory::pause_if_replay_crashes() {
  if (!last_ || last_->replaying == 0 || last_->deaths < deaths_before_pause) return std::nullopt;
  pause(*last_, "it is read-only at the tick before; remove the cause, and restart the daemon");
  remove_report();
  return last_->tick;
}

bool CrashHistory::died_migrating_to(std::uint64_t builds) const {
  return last_ && last_->activity == Activity::Kind::migration && last_->builds == builds;
}

std::optional<Blame> CrashHistory::review(const Recovery& recovery) {
  std::optional<CrashReport> report = std::exchange(last_, std::nullopt);
  if (report && report->activity == Activity::Kind::migration) {
    if (recovery.stayed)
      pause(*report, "it has its old build and assets; reload or push mended ones, or call Resume");
    return std::nullopt;
  }
  // A tick that is in the journal ran to its end, so nothing in it can be at fault.
  if (report && (report->replaying != 0 || report->tick <= recovery.tick)) report.reset();
  if (report) log::write(log::Level::warn, "in the last run, " + report->describe());

  if (report && !report->input_type.view().empty()) {
    if (report->timeline == recovery.last_blamed) return std::nullopt;
    return blame_for(*report, recovery);
  }
  if (recovery.migrated) return std::nullopt;
  last_ = report;
  if (!last_ && recovery.unclean) last_ = unexplained_death(recovery.tick + 1);
  if (last_ && (!last_->name.view().empty() || last_->deaths >= deaths_before_pause)) {
    pause(*last_, "change the data, disable the system or reload the plugin, then call Resume");
  }
  return std::nullopt;
}

void CrashHistory::pause(const CrashReport& report, std::string_view next) {
  pause_reason_ = report.describe();
  log::write(log::Level::error, "the world is paused, as " + pause_reason_, {{"next", next}});
  pause_gauge_ = &metrics_.paused_by_crash.with({valid_utf8(report.plugin.view()),
                                                 valid_utf8(report.name.view()),
                                                 valid_utf8(report.cause.view())});
  *pause_gauge_ = 1;
}

void CrashHistory::presume_death(std::uint64_t tick) const { record(unexplained_death(tick)); }

void CrashHistory::record(CrashReport report) const noexcept {
  Disk* const disk = disk_;
  if (disk == nullptr) return;
  if (last_ && last_->tick == report.tick && last_->replaying == report.replaying) {
    report.deaths = last_->deaths + 1;
  }
  write_crash_report(*disk, report);
}

void CrashHistory::forget() {
  last_.reset();
  pause_reason_.clear();
  *pause_gauge_ = 0;
}

void CrashHistory::remove_report() const {
  if (Disk* const disk = disk_) remove_crash_report(*disk);
}

}  // namespace orrery::server
