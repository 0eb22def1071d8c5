#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/address.hpp"
#include "base/limits.hpp"
#include "base/log.hpp"

namespace orrery::server {

/// An edge that the config file adds to the schedule. Each end names a system or a set.
struct OrderEdge {
  std::string first;
  std::string then;

  friend bool operator==(const OrderEdge&, const OrderEdge&) = default;
};

/// The settings that the operator gave for one plugin.
struct PluginSettings {
  std::map<std::string, std::string> values;
  /// Whether it is an error if the plugin is not loaded. It is cleared when a later source replaces
  /// the list of plugins that these settings were written for.
  bool plugin_required = true;
};

/// Whether an entry in the list of plugins is a path and not a name.
inline bool is_plugin_path(std::string_view plugin) {
  return plugin.find('/') != std::string_view::npos || plugin.ends_with(".so");
}

/// The paths of the TLS and token files. A path that was not given is empty.
struct AccessFiles {
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string tokens_file;
};

/// How players connect, and what they are sent. A path that was not given is empty.
struct PlayerSettings {
  std::optional<Address> listen;
  /// The URL at which players reach this daemon, or an empty string.
  std::string advertise;
  std::string tls_cert;
  std::string tls_key;
  /// Whether a proxy in front does TLS, and gives the client's address.
  bool behind_proxy = false;
  /// The key for HS256, and a PEM or JWKS file of those for RS256 and ES256.
  std::string jwt_secret_file;
  std::string jwt_keys_file;
  std::string jwt_issuer;
  std::string jwt_audience;
  /// Unless it is set, guests are allowed only on loopback.
  std::optional<bool> guests;
  std::vector<std::string> origins;
  /// A folder of files that the port serves as well.
  std::string page_dir;
  std::uint64_t grace_seconds = 30;
  double frame_rate = 20;
  /// Each player's budget for frames, in bytes a second.
  std::uint64_t bandwidth_bytes = 64 << 10;
};

/// Where a cluster keeps its record.
struct ClusterUrl {
  enum class Scheme { etcd, kubernetes };

  Scheme scheme = Scheme::etcd;
  /// For etcd, each HOST:PORT.
  std::vector<std::string> endpoints;
  std::string kubernetes_namespace;
  std::string name;
};

/// How a daemon joins the others that run its world. A path that was not given is empty.
struct ClusterSettings {
  /// Without it, the daemon runs alone.
  std::optional<ClusterUrl> url;
  /// The HOST:PORT at which others reach this daemon's gRPC port. The daemon fills it in once it
  /// listens, unless it was given.
  std::string advertise;
  /// The authority that a standby verifies its leader against, and the token that it shows.
  std::string ca;
  std::string token_file;
  std::string etcd_ca;
  std::string etcd_cert;
  std::string etcd_key;
  /// A Service that the leader points at its own pod.
  std::string kubernetes_service;
  /// How long a leader may be silent. A standby gets half of it.
  double timeout_seconds = 2;
  bool require_standby = false;
  /// Take over without being listed, if the record is of this epoch, or without one the directory.
  std::optional<std::uint64_t> force_epoch;
};

/// How a daemon reaches other worlds. A path that was not given is empty.
struct WorldSettings {
  struct Entry {
    /// A name, or the start of one followed by `*`.
    std::string pattern;
    /// HOST:PORT, in which `{name}` stands for the world's name.
    std::string address;
  };

  /// Without it, the world exchanges no messages.
  std::string name;
  /// A world with standbys has an entry for each member.
  std::vector<Entry> others;
  /// The authority that other worlds are verified against, and the token that they are shown.
  std::string ca;
  std::string token_file;
};

/// How a daemon reports to the sidecar of Agones.
struct AgonesSettings {
  /// The sidecar's HTTP port on loopback. Without it, the daemon does not run under Agones.
  std::optional<std::uint16_t> http_port;
  /// The counter that holds the number of players, or an empty string.
  std::string players_counter = "players";
};

/// The daemon's configuration, merged from the file, the environment and the flags.
struct Settings {
  Address listen{"127.0.0.1", 7460};
  std::optional<Address> metrics_listen = Address{"127.0.0.1", 7461};
  std::optional<Address> health_listen;
  AccessFiles access;
  bool insecure = false;
  PlayerSettings players;
  ClusterSettings cluster;
  WorldSettings worlds;
  AgonesSettings agones;

  /// 0 means one for each CPU that the process may use.
  std::uint64_t workers = 0;
  double tick_rate = 60;
  bool paused = false;
  std::uint64_t chunk_bytes = mebibyte;

  /// Each entry is a plugin's name or its path.
  std::vector<std::string> plugins;
  std::map<std::string, PluginSettings> plugin_settings;
  std::vector<OrderEdge> order;
  /// The folder that the names of assets start from. A config file makes it that file's folder.
  std::string asset_dir = ".";

  /// Empty for a world in memory.
  std::string data_dir;
  std::uint64_t snapshot_seconds = 120;
  std::uint64_t snapshot_journal_bytes = 256 * mebibyte;
  std::uint64_t snapshots_kept = 5;
  std::optional<std::uint64_t> replay_to;
  bool accept_divergence = false;
  /// The types and fields whose stored values this start may lose.
  std::vector<std::string> discard;

  log::Level log_level = log::Level::info;
  log::Format log_format = log::Format::text;
  Limits limits;
};

}  // namespace orrery::server
