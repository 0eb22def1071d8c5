#include "journal/crash_report.hpp"

#include <fmt/core.h>

#include <orrery/host/quote.hpp>
#include <system_error>

#include "journal/directory_listing.hpp"
#include "journal/framing.hpp"

namespace orrery::server {
namespace {

constexpr const char* crash_report_name = "crash";

struct CrashReportFile {
  CrashReport report;
  std::uint64_t checksum = 0;
};
static_assert(std::has_unique_object_representations_v<CrashReportFile>, "it must have no padding");

template <class T>
std::string_view bytes_in(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

/// The format is the seed, so that a report of another format is ignored.
std::uint64_t checksum_of_report(const CrashReport& report) {
  return checksum_of(bytes_in(report), static_cast<std::uint64_t>(host::Format::current));
}

std::string culprit_of(const CrashReport& report) {
  if (report.name.view().empty()) return "the process";
  using Kind = host::GameCodeSite::Kind;
  const char* const kind = report.kind == Kind::system            ? "system"
                           : report.kind == Kind::handler         ? "handler"
                           : report.kind == Kind::observer        ? "observer"
                           : report.kind == Kind::asset_parser    ? "parser of the asset"
                           : report.kind == Kind::visibility_rule ? "visibility rule of"
                                                                  : "upgrade step to version";
  std::string culprit = fmt::format("the {} {}", kind, host::quote(report.name.view()));
  if (report.plugin.view().empty()) return culprit;
  return fmt::format("{} of the plugin {}", culprit, host::quote(report.plugin.view()));
}

std::string moment_of(const CrashReport& report) {
  switch (report.activity) {
    case Activity::Kind::tick:
      return fmt::format(" in tick {}", report.tick);
    case Activity::Kind::write:
      return fmt::format(" in a write before tick {}", report.tick);
    case Activity::Kind::migration:
      return fmt::format(" in a migration before tick {}", report.tick);
    case Activity::Kind::idle:
      break;
  }
  return "";
}

std::string input_of(const CrashReport& report) {
  if (report.input_type.view().empty()) return "";
  const auto timer = static_cast<std::uint64_t>(report.input_timer);
  std::string text = timer == 0
                         ? fmt::format(", on an input {}", report.input_type.view())
                         : fmt::format(", on timer {} ({})", timer, report.input_type.view());
  if (!report.input_sender) return text;
  return fmt::format("{} {} entity {}", text, timer == 0 ? "from" : "of", report.input_sender.id());
}

}  // namespace

std::string CrashReport::describe() const {
  std::string text =
      fmt::format("{} crashed ({}){}", culprit_of(*this), cause.view(), moment_of(*this));
  if (replaying != 0 && activity != Activity::Kind::idle) text += " of a replay";
  return text + input_of(*this);
}

void write_crash_report(Disk& disk, const CrashReport& report) noexcept {
  const CrashReportFile file{report, checksum_of_report(report)};
  disk.put_in_signal_handler(crash_report_name, bytes_in(file));
}

std::optional<CrashReport> read_crash_report(Disk& disk) try {
  const std::string bytes = disk.read(crash_report_name, 0);
  if (bytes.size() != sizeof(CrashReportFile)) return std::nullopt;
  const auto file = number_at<CrashReportFile>(bytes, 0);
  if (file.checksum != checksum_of_report(file.report)) return std::nullopt;
  return file.report;
} catch (const std::system_error&) {
  return std::nullopt;
}

void remove_crash_report(Disk& disk) { remove_if_possible(disk, crash_report_name); }

}  // namespace orrery::server
