#include "base/world_settings.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <orrery/host/quote.hpp>
#include <orrery/host/world_names.hpp>

#include "base/cluster_settings.hpp"
#include "base/link.hpp"

namespace orrery::server {
namespace {

constexpr const char* name_placeholder = "{name}";

std::string trimmed(std::string_view text) {
  return std::string(absl::StripAsciiWhitespace(std::string(text)));
}

std::string with_name(const std::string& address, const std::string& name) {
  return absl::StrReplaceAll(address, {{name_placeholder, name}});
}

/// Reads the address of all the worlds whose names have a prefix.
std::string parse_address_template(const std::string& address) {
  const std::string example = with_name(address, "name");
  if (example == address) return parse_advertised_address(address);
  parse_advertised_address(example);
  return absl::AsciiStrToLower(address);
}

WorldSettings::Entry parse_entry_parts(const std::string& pattern, const std::string& address) {
  const std::size_t colon = address.rfind(':');
  if (with_name(address, "").find_first_of("{}") != std::string::npos ||
      (colon != std::string::npos && address.find('{', colon) != std::string::npos)) {
    throw std::runtime_error("the only placeholder is {name}, and it goes in the host");
  }
  const std::size_t star = pattern.find('*');
  if (star == std::string::npos) {
    return {parse_world_name(pattern), parse_advertised_address(with_name(address, pattern))};
  }
  if (star + 1 != pattern.size()) throw std::runtime_error("a * may only end the name");
  if (!host::is_world_name(pattern.substr(0, star) + "0")) {
    throw std::runtime_error("no world's name starts so: it has small letters, digits and hyphens");
  }
  return {pattern, parse_address_template(address)};
}

}  // namespace

std::string parse_world_name(std::string_view text) {
  if (host::is_world_name(text)) return std::string(text);
  throw std::runtime_error(
      fmt::format("{} is not a world's name: up to 63 small letters, digits and inner hyphens",
                  host::quote(text)));
}

WorldSettings::Entry parse_world_entry(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw std::runtime_error(fmt::format(
        "{} is not NAME=HOST:PORT, such as south=10.0.0.7:7460; for a world with standbys, repeat "
        "the name",
        host::quote(text)));
  }
  try {
    return parse_entry_parts(trimmed(text.substr(0, equals)), trimmed(text.substr(equals + 1)));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("in {}, {}", host::quote(text), error.what()));
  }
}

void check_world_settings(const Settings& settings) {
  const WorldSettings& worlds = settings.worlds;
  if (worlds.name.empty()) {
    if (worlds.others.empty()) return;
    throw std::runtime_error("--worlds needs --world-name, by which the others know this world");
  }
  // A frame that was refused for its size would be sent again for ever, ahead of all the others.
  if (settings.limits.request_bytes < max_link_message_bytes) {
    throw std::runtime_error(
        fmt::format("--world-name needs a limits.request_bytes of at least {}MiB, for the largest "
                    "messages of other worlds",
                    max_link_message_bytes / mebibyte));
  }
  if (!worlds.ca.empty() || settings.insecure) return;
  for (const auto& [pattern, address] : worlds.others) {
    if (is_loopback_endpoint(address)) continue;
    throw std::runtime_error(
        fmt::format("--worlds {}={} is beyond loopback, which needs --worlds-ca; or, if the "
                    "network is private, add --insecure",
                    pattern, address));
  }
}

void drop_own_entries(WorldSettings& worlds) {
  std::erase_if(worlds.others,
                [&](const WorldSettings::Entry& entry) { return entry.pattern == worlds.name; });
}

std::string describe_worlds(const WorldSettings& worlds) {
  std::string lines = worlds.name.empty() ? "" : fmt::format("world_name {}\n", worlds.name);
  for (const auto& [pattern, address] : worlds.others) {
    lines += fmt::format("world {}={}\n", pattern, address);
  }
  return lines;
}

std::string players_url(const PlayerSettings& players) {
  if (!players.advertise.empty()) return players.advertise;
  if (!players.listen || !players.listen->is_loopback() || players.behind_proxy) return "";
  return (players.tls_cert.empty() ? "ws://" : "wss://") + players.listen->text();
}

}  // namespace orrery::server
