#pragma once

#include <array>
#include <optional>
#include <span>

#include "journal/crash_report.hpp"

namespace orrery::server {

/// A crash, as its own process sees it.
struct Crash {
  static constexpr int max_frames = 64;

  CrashReport report;
  /// It points into the world, which the crashed thread holds still.
  std::optional<host::GameCodeSite> site;
  std::array<void*, max_frames> frame_buffer{};
  std::span<void* const> frames;
};

/// Fills in what the cause and the site say. A signal handler may call it.
CrashReport report_of(std::string_view cause, const std::optional<host::GameCodeSite>& site);

/// These two wait for the log to be written.
void log_crash(const Crash& crash);
void log_backtrace(const Crash& crash);

}  // namespace orrery::server
