#include "state/game_logger.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <orrery/host/game_code.hpp>
#include <orrery/host/log_sink.hpp>
#include <string>
#include <vector>

#include "base/log.hpp"

namespace orrery::server::game_logger {
namespace {

constexpr std::size_t max_text_bytes = 1024;
constexpr std::size_t max_fields = 16;
constexpr std::size_t max_name_bytes = 64;
constexpr std::size_t max_value_bytes = 256;

/// Limits the lines of one level. A line past the limit takes no lock and reads no clock.
class RateLimit {
 public:
  [[nodiscard]] bool admit(std::uint64_t allowance) {
    if (taken_.load(std::memory_order_relaxed) < allowance && taken_.fetch_add(1) < allowance &&
        !log::is_backed_up()) {
      return true;
    }
    static std::atomic<std::size_t> threads = 0;
    thread_local const std::size_t thread = threads++;
    left_out_[thread % left_out_.size()].lines.fetch_add(1, std::memory_order_relaxed);
    return false;
  }

  void renew() { taken_ = 0; }

  [[nodiscard]] std::uint64_t take_left_out() {
    std::uint64_t total = 0;
    for (Tally& tally : left_out_) total += tally.lines.exchange(0);
    return total;
  }

 private:
  /// Each has a cache line, so that workers in a flood do not slow each other.
  struct alignas(64) Tally {
    std::atomic<std::uint64_t> lines = 0;
  };

  std::atomic<std::uint64_t> taken_ = 0;
  std::array<Tally, 64> left_out_;
};

std::atomic<std::uint64_t> allowed_lines = 0;
/// One limit for each level, so that many debug or info lines cannot crowd out an error.
std::array<RateLimit, 4> rate_limits;
std::atomic<int> mutes = 0;
std::atomic<const Activity*> tick_source = nullptr;
thread_local std::string_view building_plugin;

std::string shortened(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  // The cut never falls inside a UTF-8 sequence.
  while (max_bytes > 0 && (text[max_bytes] & 0xC0) == 0x80) --max_bytes;
  return std::string(text.substr(0, max_bytes)) + "...";
}

/// The prefix keeps a game's fields apart from the daemon's own.
std::string key_of(const game_log::Field& field) {
  std::string name(field.name.substr(0, max_name_bytes));
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return "game." + name;
}

std::string text_of(const game_log::Field& field) {
  const auto* const text = std::get_if<std::string_view>(&field.value);
  return text == nullptr ? field.text() : shortened(*text, max_value_bytes);
}

using OwnedFields = std::vector<std::pair<std::string, std::string>>;

OwnedFields origin_of(const host::GameLogLine& line) {
  const std::optional<host::GameCodeSite> site = host::current_game_code();
  if (!site) {
    if (building_plugin.empty()) return {};
    return {{"plugin", std::string(building_plugin)}, {"source", "build"}};
  }
  const bool upgrades = site->kind == host::GameCodeSite::Kind::upgrade_step;
  OwnedFields fields{{"plugin", std::string(line.plugin)},
                     {"source", upgrades ? "on_upgrade" : shortened(line.source, max_value_bytes)}};
  const Activity* const activity = tick_source;
  if (activity != nullptr && site->kind != host::GameCodeSite::Kind::asset_parser) {
    // As in Tick::number, what runs between two ticks has the number of the earlier.
    const bool between = activity->kind() != Activity::Kind::tick && activity->tick() != 0;
    fields.emplace_back("tick", std::to_string(activity->tick() - (between ? 1 : 0)));
  }
  return fields;
}

// The game's message is a field, so that it can pass neither for the daemon's nor for other fields.
void write_admitted(log::Level level, const host::GameLogLine& line) {
  OwnedFields fields = origin_of(line);
  fields.emplace_back("text", shortened(line.message, max_text_bytes));
  const std::size_t kept = std::min(line.fields.size(), max_fields);
  for (const game_log::Field& field : line.fields.first(kept)) {
    fields.emplace_back(key_of(field), text_of(field));
  }
  if (kept < line.fields.size()) {
    fields.emplace_back("fields_left_out", std::to_string(line.fields.size() - kept));
  }
  log::write(level, "game", std::vector<log::Field>(fields.begin(), fields.end()));
}

void receive(const host::GameLogLine& line) {
  const auto level = static_cast<log::Level>(std::min(line.level, game_log::Level::error));
  if (mutes != 0 || !log::enabled(level)) return;
  if (rate_limits[static_cast<std::size_t>(level)].admit(allowed_lines)) {
    write_admitted(level, line);
  }
}

}  // namespace

void start(std::uint64_t lines_per_second) {
  allowed_lines = lines_per_second;
  host::set_log_sink(receive);
}

void on_second() {
  // While the log is backed up, the counts of omitted lines are kept for a later call.
  if (log::is_backed_up()) return;
  for (std::size_t level = 0; level < rate_limits.size(); ++level) {
    if (const std::uint64_t lines = rate_limits[level].take_left_out(); lines != 0) {
      log::write(static_cast<log::Level>(level), "lines of the game were left out",
                 {{"lines", std::to_string(lines)}, {"limit", "limits.game_log_lines"}});
    }
    rate_limits[level].renew();
  }
}

Mute::Mute() { ++mutes; }
Mute::~Mute() { --mutes; }

TickSource::TickSource(const Activity& activity) { tick_source = &activity; }
TickSource::~TickSource() { tick_source = nullptr; }

BuildScope::BuildScope(std::string_view plugin) { building_plugin = plugin; }
BuildScope::~BuildScope() { building_plugin = {}; }

}  // namespace orrery::server::game_logger
