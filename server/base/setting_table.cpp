#include "base/setting_table.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <orrery/host/quote.hpp>

#include "base/agones_settings.hpp"
#include "base/cluster_settings.hpp"
#include "base/origin.hpp"
#include "base/world_settings.hpp"

namespace orrery::server {
namespace {

using Parser = decltype(Setting::parse);

[[noreturn]] void refuse_text(std::string_view text, std::string_view expected) {
  throw std::runtime_error(fmt::format("{} is not {}", host::quote(text), expected));
}

std::string lower_case(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

/// Parses all of `text` as a number. Returns NaN on failure, which fails every range check.
double parse_number(std::string_view text) {
  double value = NAN;
  const char* stop = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  return stop == text.data() + text.size() ? value : NAN;
}

std::uint64_t parse_count(std::string_view text, std::uint64_t min, std::uint64_t max) {
  const double value = parse_number(text);
  if (value != std::floor(value) || value < double(min) || value > double(max)) {
    refuse_text(text, fmt::format("a whole number from {} to {}", min, max));
  }
  return static_cast<std::uint64_t>(value);
}

std::uint64_t parse_bytes(std::string_view text, std::uint64_t min, std::uint64_t max) {
  std::string_view digits = text;
  double unit = 1;
  for (const auto& [suffix, bytes] : {std::pair{"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}}) {
    if (!text.ends_with(suffix)) continue;
    digits.remove_suffix(3);
    if (digits.ends_with(' ')) digits.remove_suffix(1);
    unit = bytes;
  }
  const double value = parse_number(digits) * unit;
  if (value != std::floor(value) || value < double(min) || value > double(max)) {
    refuse_text(
        text, fmt::format("a size from {} to {} bytes; its unit may be KiB, MiB or GiB", min, max));
  }
  return static_cast<std::uint64_t>(value);
}

std::uint64_t parse_chunk_bytes(std::string_view text) {
  const std::uint64_t bytes = parse_bytes(text, 16 << 10, 64 * mebibyte);
  if (!std::has_single_bit(bytes)) refuse_text(text, "a power of two");
  return bytes;
}

double parse_rate(std::string_view text) {
  const double rate = parse_number(text);
  if (std::isnan(rate) || rate < 0.001 || rate > 10'000) {
    refuse_text(text, "a rate from 0.001 to 10000");
  }
  return rate;
}

double parse_timeout(std::string_view text) {
  const double seconds = parse_number(text);
  if (std::isnan(seconds) || seconds < 1 || seconds > 600) {
    refuse_text(text, "a number of seconds from 1 to 600");
  }
  return seconds;
}

bool parse_switch(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  refuse_text(text, "true or false");
}

/// TOML's `false` arrives as this word too, and so does an `off` that has passed through YAML.
bool is_off(std::string_view text) {
  return lower_case(text) == "off" || lower_case(text) == "false";
}

std::optional<Address> parse_optional_address(std::string_view text) {
  if (is_off(text)) return std::nullopt;
  return Address::parse(text);
}

std::optional<std::uint16_t> parse_optional_port(std::string_view text) {
  if (is_off(text)) return std::nullopt;
  return static_cast<std::uint16_t>(parse_count(text, 1, 65'535));
}

std::optional<ClusterUrl> parse_cluster(std::string_view text) {
  if (is_off(text)) return std::nullopt;
  return parse_cluster_url(text);
}

/// Makes a parser take `off` too, for an empty string.
auto or_off(std::string (*parse)(std::string_view)) {
  return [=](std::string_view text) { return is_off(text) ? "" : parse(text); };
}

std::string parse_path(std::string_view text) {
  if (text.empty() || lower_case(text) == "true") refuse_text(text, "a path, or off");
  return is_off(text) ? "" : std::string(text);
}

std::string parse_folder(std::string_view text) {
  if (is_off(text)) refuse_text(text, "a folder");
  return parse_path(text);
}

std::vector<std::string> parse_names(std::string_view text) {
  std::vector<std::string> names;
  const std::string list(text);
  for (const auto name : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    names.emplace_back(absl::StripAsciiWhitespace(name));
  }
  return names;
}

std::string parse_text(std::string_view text) { return std::string(text); }

std::vector<std::string> parse_origins(std::string_view text) {
  std::vector<std::string> origins = parse_names(text);
  for (std::string& origin : origins) {
    if (origin == "*") continue;
    const std::optional<Origin> parsed = Origin::parse(origin);
    if (!parsed) refuse_text(origin, "an origin, such as https://play.example.com, or *");
    origin = parsed->text();
  }
  return origins;
}

std::vector<WorldSettings::Entry> parse_worlds(std::string_view text) {
  std::vector<WorldSettings::Entry> entries;
  if (is_off(text)) return entries;
  for (const std::string& entry : parse_names(text)) entries.push_back(parse_world_entry(entry));
  return entries;
}

log::Level parse_level(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "debug") return log::Level::debug;
  if (word == "info") return log::Level::info;
  if (word == "warn" || word == "warning") return log::Level::warn;
  if (word == "error") return log::Level::error;
  refuse_text(text, "debug, info, warn or error");
}

log::Format parse_format(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "text") return log::Format::text;
  if (word == "json") return log::Format::json;
  refuse_text(text, "text or json");
}

template <class Member, class Parse, class... Bounds>
Parser into(Member Settings::* member, Parse parse, Bounds... bounds) {
  return
      [=](Settings& settings, std::string_view text) { settings.*member = parse(text, bounds...); };
}

template <class Member, class Parse, class... Bounds>
Parser into(Member PlayerSettings::* member, Parse parse, Bounds... bounds) {
  return [=](Settings& settings, std::string_view text) {
    settings.players.*member = parse(text, bounds...);
  };
}

template <class Member, class Parse, class... Bounds>
Parser into(Member ClusterSettings::* member, Parse parse, Bounds... bounds) {
  return [=](Settings& settings, std::string_view text) {
    settings.cluster.*member = parse(text, bounds...);
  };
}

template <class Member, class Parse>
Parser into(Member WorldSettings::* member, Parse parse) {
  return [=](Settings& settings, std::string_view text) { settings.worlds.*member = parse(text); };
}

template <class Member, class Parse>
Parser into(Member AgonesSettings::* member, Parse parse) {
  return [=](Settings& settings, std::string_view text) { settings.agones.*member = parse(text); };
}

Parser into(std::string AccessFiles::* member) {
  return [=](Settings& settings, std::string_view text) {
    settings.access.*member = parse_path(text);
  };
}

Setting limit(std::string_view name, std::uint64_t Limits::* member, std::uint64_t min,
              std::uint64_t max) {
  const auto parse = name.ends_with("_bytes") ? parse_bytes : parse_count;
  return {.key = fmt::format("limits.{}", name),
          .parse = [=](Settings& settings, std::string_view text) {
            settings.limits.*member = parse(text, min, max);
          }};
}

}  // namespace

std::string Setting::flag() const { return "--" + absl::StrReplaceAll(key, {{"_", "-"}}); }

std::string Setting::variable() const {
  return "ORRERY_" + absl::AsciiStrToUpper(absl::StrReplaceAll(key, {{".", "_"}}));
}

void Setting::apply(Settings& settings, std::string_view text, std::string_view origin) const {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  text.remove_suffix(text.size() - (text.find_last_not_of(" \t\r\n") + 1));
  try {
    parse(settings, text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", origin, error.what()));
  }
}

std::span<const Setting> setting_table() {
  constexpr std::uint64_t tebibyte = mebibyte * mebibyte;
  constexpr std::uint64_t day_seconds = 86'400;
  static const std::vector<Setting> table{
      {"listen", "HOST:PORT", "Serve gRPC here (default 127.0.0.1:7460)",
       into(&Settings::listen, Address::parse)},
      {"metrics_listen", "HOST:PORT|off", "Serve /metrics here (default 127.0.0.1:7461)",
       into(&Settings::metrics_listen, parse_optional_address)},
      {"health_listen", "HOST:PORT|off", "Also serve gRPC health alone here (default off)",
       into(&Settings::health_listen, parse_optional_address)},
      {"tls_cert", "FILE|off", "Serve gRPC over TLS, with this PEM certificate chain",
       into(&AccessFiles::tls_cert)},
      {"tls_key", "FILE|off", "The key of that certificate", into(&AccessFiles::tls_key)},
      {"tls_client_ca", "FILE|off", "Require client certificates, signed by these authorities",
       into(&AccessFiles::tls_client_ca)},
      {"tokens_file", "FILE|off",
       "Require tokens: lines of ROLE TOKEN, for reader, gateway, admin, standby or world",
       into(&AccessFiles::tokens_file)},
      {"insecure", "", "Allow listening beyond loopback without TLS or access control",
       into(&Settings::insecure, parse_switch)},
      {"players_listen", "HOST:PORT|off", "Serve players over WebSocket here (default off)",
       into(&PlayerSettings::listen, parse_optional_address)},
      {"players_tls_cert", "FILE|off", "Serve players over TLS, with this PEM certificate chain",
       into(&PlayerSettings::tls_cert, parse_path)},
      {"players_tls_key", "FILE|off", "The key of that certificate",
       into(&PlayerSettings::tls_key, parse_path)},
      {"players_behind_proxy", "", "Trust a proxy in front for TLS and for X-Forwarded-For",
       into(&PlayerSettings::behind_proxy, parse_switch)},
      {"players_jwt_secret_file", "FILE|off", "Accept HS256 tokens that this secret has signed",
       into(&PlayerSettings::jwt_secret_file, parse_path)},
      {"players_jwt_keys_file", "FILE|off",
       "Accept RS256 and ES256 tokens by these PEM or JWKS keys",
       into(&PlayerSettings::jwt_keys_file, parse_path)},
      {"players_jwt_issuer", "TEXT", "The iss that a token must have",
       into(&PlayerSettings::jwt_issuer, parse_text)},
      {"players_jwt_audience", "TEXT", "The aud that a token must have",
       into(&PlayerSettings::jwt_audience, parse_text)},
      {"players_guests", "", "Admit guests (default: only on loopback, with no proxy or keys)",
       into(&PlayerSettings::guests, parse_switch)},
      {"players_origins", "ORIGIN,...", "Let pages from these origins connect, or * for any",
       into(&PlayerSettings::origins, parse_origins)},
      {"players_page_dir", "DIR|off", "Also serve this folder's files on the players' port",
       into(&PlayerSettings::page_dir, parse_path)},
      {"players_grace_seconds", "N", "Time that a player has to reconnect (default 30)",
       into(&PlayerSettings::grace_seconds, parse_count, 0, day_seconds)},
      {"players_frame_rate", "HZ", "Frames a second for each player (default 20)",
       into(&PlayerSettings::frame_rate, parse_rate)},
      {"players_bandwidth_bytes", "SIZE", "Each player's frames, in bytes a second (default 64KiB)",
       into(&PlayerSettings::bandwidth_bytes, parse_bytes, 256, 1024 * mebibyte)},
      {"workers", "N", "Threads that run systems (default 0: the CPUs allowed)",
       into(&Settings::workers, parse_count, 0, 256)},
      {"tick_rate", "HZ", "Ticks a second (default 60)", into(&Settings::tick_rate, parse_rate)},
      {"paused", "", "Start paused", into(&Settings::paused, parse_switch)},
      {"asset_dir", "DIR", "Read assets from here (default: the config file's folder, or .)",
       into(&Settings::asset_dir, parse_folder)},
      {"data_dir", "DIR|off", "Keep the world here (default off: in memory only)",
       into(&Settings::data_dir, parse_path)},
      {"snapshot_seconds", "N", "Time between snapshots (default 120)",
       into(&Settings::snapshot_seconds, parse_count, 1, day_seconds)},
      {"snapshot_journal_bytes", "SIZE", "Journal growth that also starts one (default 256MiB)",
       into(&Settings::snapshot_journal_bytes, parse_bytes, 1024, tebibyte)},
      {"snapshots_kept", "N", "Snapshots to keep, with the journal since the oldest (default 5)",
       into(&Settings::snapshots_kept, parse_count, 1, 10'000)},
      {"replay_to", "TICK", "Serve the stored world as that tick ended, and write nothing",
       into(&Settings::replay_to, parse_count, 0, std::uint64_t{1} << 53)},
      {"accept_divergence", "", "Replay under the configured plugins, whatever comes of it",
       into(&Settings::accept_divergence, parse_switch)},
      {"discard", "NAME,...",
       "Let this start lose these stored types or fields, if they do not fit",
       into(&Settings::discard, parse_names)},
      {"cluster", "URL|off", "Join etcd://HOST:PORT/NAME or kubernetes://NAMESPACE/NAME",
       into(&ClusterSettings::url, parse_cluster)},
      {"advertise", "HOST:PORT|off", "Where members and clients reach this one (default: --listen)",
       into(&ClusterSettings::advertise, or_off(parse_advertised_address))},
      {"players_advertise", "URL|off", "Where standbys and other worlds send players to this one",
       into(&PlayerSettings::advertise, or_off(parse_players_url_pattern))},
      {"cluster_ca", "FILE|off", "Follow only a leader whose certificate this authority signed",
       into(&ClusterSettings::ca, parse_path)},
      {"cluster_token_file", "FILE|off", "Show the leader this token, of the role standby",
       into(&ClusterSettings::token_file, parse_path)},
      {"cluster_etcd_ca", "FILE|off", "Reach etcd over TLS, and verify it against this authority",
       into(&ClusterSettings::etcd_ca, parse_path)},
      {"cluster_etcd_cert", "FILE|off", "Show etcd this PEM certificate chain",
       into(&ClusterSettings::etcd_cert, parse_path)},
      {"cluster_etcd_key", "FILE|off", "The key of that certificate",
       into(&ClusterSettings::etcd_key, parse_path)},
      {"cluster_kubernetes_service", "NAME|off", "Point this Service at the leader's pod",
       into(&ClusterSettings::kubernetes_service, or_off(parse_service_name))},
      {"cluster_timeout_seconds", "N", "A leader's silence before a takeover (default 2)",
       into(&ClusterSettings::timeout_seconds, parse_timeout)},
      {"cluster_require_standby", "", "Refuse writes while no standby is in sync",
       into(&ClusterSettings::require_standby, parse_switch)},
      {"cluster_force_epoch", "N", "Take over from this epoch though not in sync, and lose writes",
       into(&ClusterSettings::force_epoch, parse_count, 0, std::uint64_t{1} << 53)},
      {"world_name", "NAME|off", "Exchange messages with other worlds under this name",
       into(&WorldSettings::name, or_off(parse_world_name))},
      {"worlds", "NAME=HOST:PORT,...", "The worlds to send to; also PREFIX*={name}.DOMAIN:PORT",
       into(&WorldSettings::others, parse_worlds)},
      {"worlds_ca", "FILE|off", "Reach them over TLS, and verify them against this authority",
       into(&WorldSettings::ca, parse_path)},
      {"worlds_token_file", "FILE|off", "Show them this token, of the role world",
       into(&WorldSettings::token_file, parse_path)},
      {"agones_port", "PORT|off", "Report to Agones's sidecar here (default: AGONES_SDK_HTTP_PORT)",
       into(&AgonesSettings::http_port, parse_optional_port)},
      {"agones_counter", "NAME|off", "Keep the number of players in this counter (default players)",
       into(&AgonesSettings::players_counter, or_off(parse_counter_name))},
      {"log_level", "LEVEL", "debug, info, warn or error (default info)",
       into(&Settings::log_level, parse_level)},
      {"log_format", "FORMAT", "text or json (default text)",
       into(&Settings::log_format, parse_format)},
      {"chunk_bytes", "", "", into(&Settings::chunk_bytes, parse_chunk_bytes)},
      limit("request_bytes", &Limits::request_bytes, 1024, 1024 * mebibyte),
      limit("decoded_bytes", &Limits::decoded_bytes, 1024, tebibyte),
      limit("write_bytes", &Limits::write_bytes, 1024, tebibyte),
      limit("inbox_bytes", &Limits::inbox_bytes, 1024, tebibyte),
      limit("response_bytes", &Limits::response_bytes, 1024, tebibyte),
      limit("input_bytes", &Limits::input_bytes, 1024, tebibyte),
      limit("history_bytes", &Limits::history_bytes, 1024, tebibyte),
      limit("history_seconds", &Limits::history_seconds, 1, day_seconds),
      limit("stall_seconds", &Limits::stall_seconds, 1, day_seconds),
      limit("unsynced_bytes", &Limits::unsynced_bytes, 4096, tebibyte),
      limit("backlog_bytes", &Limits::backlog_bytes, 1024, tebibyte),
      limit("outbox_bytes", &Limits::outbox_bytes, 1024, 1024 * mebibyte),
      // A snapshot holds the ids in one protocol buffer, which must stay under 2 GiB.
      limit("request_id_bytes", &Limits::request_id_bytes, 1024, 1536 * mebibyte),
      limit("request_id_seconds", &Limits::request_id_seconds, 1, day_seconds),
      limit("calls", &Limits::calls, 1, 1'000'000),
      limit("streams", &Limits::streams, 1, 1'000'000),
      limit("views", &Limits::views, 1, 1'000'000),
      limit("frame_bytes", &Limits::frame_bytes, 1024, tebibyte),
      limit("entities", &Limits::entities, 1, std::uint64_t{1} << 31),
      limit("types", &Limits::types, 1, 65'535),
      limit("fields", &Limits::fields, 1, 65'535),
      limit("string_bytes", &Limits::string_bytes, 1, 1024 * mebibyte),
      limit("elements", &Limits::elements, 1, std::uint64_t{1} << 30),
      limit("value_bytes", &Limits::value_bytes, 1, 1024 * mebibyte),
      limit("depth", &Limits::depth, 1, Limits{}.depth),
      limit("asset_bytes", &Limits::asset_bytes, 1, max_total_asset_bytes),
      limit("stuck_seconds", &Limits::stuck_seconds, 1, day_seconds),
      limit("game_log_lines", &Limits::game_log_lines, 1, 1'000'000),
      limit("players", &Limits::players, 1, 1'000'000),
      limit("players_per_address", &Limits::players_per_address, 1, 1'000'000),
      limit("player_handshake_seconds", &Limits::player_handshake_seconds, 1, 3600),
      limit("player_stall_seconds", &Limits::player_stall_seconds, 1, 3600),
      limit("player_message_bytes", &Limits::player_message_bytes, 256, mebibyte),
      limit("player_queued_bytes", &Limits::player_queued_bytes, 1024, 1024 * mebibyte),
      limit("player_inputs_per_second", &Limits::player_inputs_per_second, 1, 1'000'000),
  };
  return table;
}

}  // namespace orrery::server
