#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <orrery/host/game_code.hpp>
#include <string>
#include <string_view>

#include "journal/disk.hpp"
#include "state/activity.hpp"

namespace orrery::server {

/// What a dying process tells the next start. It has a fixed size, since a signal handler fills it
/// in and writes it, and may not allocate.
struct CrashReport {
  /// Text that is cut short where it does not fit. Every type's name fits.
  class Text {
   public:
    Text() = default;
    Text(std::string_view text) { text.copy(bytes_.data(), bytes_.size()); }
    [[nodiscard]] std::string_view view() const {
      return {bytes_.begin(), std::ranges::find(bytes_, '\0')};
    }

   private:
    std::array<char, 256> bytes_{};
  };

  /// The timeline of the run that crashed.
  std::uint64_t timeline = 0;
  /// The tick that was running, or that the write came before.
  std::uint64_t tick = 0;
  /// The input in hand, if `input_type` is not empty.
  std::uint64_t input_arrival = 0;
  std::uint64_t input_digest = 0;
  TimerId input_timer{};
  Entity input_sender;
  /// For a migration, what it led to, as `Activity::builds` has it.
  std::uint64_t builds = 0;
  /// How many starts in a row have died in this tick.
  std::uint32_t deaths = 1;
  Activity::Kind activity = Activity::Kind::idle;
  /// The kind of game code at fault, if `name` is not empty.
  host::GameCodeSite::Kind kind = host::GameCodeSite::Kind::system;
  /// Nonzero if the journal already had the command whole.
  std::uint16_t replaying = 0;
  /// What happened, such as "SIGSEGV".
  Text cause;
  Text plugin;
  Text name;
  Text input_type;

  /// One sentence that says what crashed, and where.
  [[nodiscard]] std::string describe() const;
};

/// Replaces the directory's report, if the disk allows. A signal handler may call it.
void write_crash_report(Disk& disk, const CrashReport& report) noexcept;
/// Returns nothing if the report is missing or torn. The crash then happens once more.
std::optional<CrashReport> read_crash_report(Disk& disk);
void remove_crash_report(Disk& disk);

}  // namespace orrery::server
