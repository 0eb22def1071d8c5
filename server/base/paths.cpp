#include "base/paths.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <orrery/host/quote.hpp>

namespace orrery::server {
namespace {

/// Calls `visit(key, path)` for each setting that is one path, unless it is off.
void for_each_path(auto& settings, const auto& visit) {
  for (const auto& [key, path] : {std::pair{"data_dir", &settings.data_dir},
                                  {"asset_dir", &settings.asset_dir},
                                  {"tls_cert", &settings.access.tls_cert},
                                  {"tls_key", &settings.access.tls_key},
                                  {"tls_client_ca", &settings.access.tls_client_ca},
                                  {"tokens_file", &settings.access.tokens_file},
                                  {"players_tls_cert", &settings.players.tls_cert},
                                  {"players_tls_key", &settings.players.tls_key},
                                  {"players_jwt_secret_file", &settings.players.jwt_secret_file},
                                  {"players_jwt_keys_file", &settings.players.jwt_keys_file},
                                  {"players_page_dir", &settings.players.page_dir},
                                  {"cluster_ca", &settings.cluster.ca},
                                  {"cluster_token_file", &settings.cluster.token_file},
                                  {"cluster_etcd_ca", &settings.cluster.etcd_ca},
                                  {"cluster_etcd_cert", &settings.cluster.etcd_cert},
                                  {"cluster_etcd_key", &settings.cluster.etcd_key},
                                  {"worlds_ca", &settings.worlds.ca},
                                  {"worlds_token_file", &settings.worlds.token_file}}) {
    if (!path->empty()) visit(key, *path);
  }
}

/// Returns the home folder of that user, or of this one if `user` is empty. It is empty if unknown.
std::string home_of(const std::string& user, std::span<const std::string> environment) {
  constexpr std::string_view variable = "HOME=";
  for (const std::string& entry : environment) {
    if (user.empty() && entry.starts_with(variable) && entry != variable) {
      return entry.substr(variable.size());
    }
  }
  std::string buffer(65'536, '\0');
  passwd entry{};
  passwd* found = nullptr;
  if (user.empty()) {
    getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  } else {
    getpwnam_r(user.c_str(), &entry, buffer.data(), buffer.size(), &found);
  }
  return found == nullptr ? "" : found->pw_dir;
}

/// Whether `path`, which need not exist yet, leads to `folder` or to something under it.
bool leads_into(const std::string& path, const std::string& folder) {
  std::error_code unreachable;
  std::filesystem::path at =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
  while (!std::filesystem::equivalent(at, folder, unreachable)) {
    if (!at.has_relative_path()) return false;
    at = at.parent_path();
  }
  return true;
}

}  // namespace

std::string expand_home(const std::string& path, std::span<const std::string> environment) {
  if (!path.starts_with('~')) return path;
  const std::size_t end = std::min(path.find('/'), path.size());
  const std::string home = home_of(path.substr(1, end - 1), environment);
  if (!home.empty()) return home + path.substr(end);
  throw std::runtime_error(
      fmt::format("the home folder in {} is not known; for a name that begins with ~, write ./~",
                  host::quote(path)));
}

void expand_home(Settings& settings, std::span<const std::string> environment) {
  for_each_path(settings,
                [&](const char*, std::string& path) { path = expand_home(path, environment); });
  for (std::string& plugin : settings.plugins) {
    if (is_plugin_path(plugin)) plugin = expand_home(plugin, environment);
  }
}

void resolve_from(Settings& settings, const std::filesystem::path& folder) {
  const auto resolve = [&](std::string& path, bool normalise) {
    if (path.starts_with('~')) return;
    path = normalise ? (folder / path).lexically_normal() : folder / path;
    // This tilde is part of a name, and must not be taken for the home folder later.
    if (path.starts_with('~')) path.insert(0, "./");
  };
  for_each_path(settings, [&](const char*, std::string& path) { resolve(path, true); });
  for (std::string& plugin : settings.plugins) {
    // Without its "./", a plugin's path could read as a name.
    if (is_plugin_path(plugin)) resolve(plugin, false);
  }
}

void require_no_secrets_in_page(const Settings& settings, const std::string& config_file) {
  const PlayerSettings& players = settings.players;
  if (!players.listen || players.page_dir.empty()) return;
  for (const auto& [flag, path] : {std::pair{"--config", &config_file},
                                   {"--data-dir", &settings.data_dir},
                                   {"--tls-key", &settings.access.tls_key},
                                   {"--tokens-file", &settings.access.tokens_file},
                                   {"--players-tls-key", &players.tls_key},
                                   {"--players-jwt-secret-file", &players.jwt_secret_file},
                                   {"--cluster-token-file", &settings.cluster.token_file},
                                   {"--cluster-etcd-key", &settings.cluster.etcd_key},
                                   {"--worlds-token-file", &settings.worlds.token_file}}) {
    if (path->empty() || !leads_into(*path, players.page_dir)) continue;
    throw std::runtime_error(
        fmt::format("--players-page-dir {} would let anybody download {} {}; give the page a "
                    "folder of its own",
                    players.page_dir, flag, *path));
  }
}

std::string describe_paths(const Settings& settings) {
  std::string lines = settings.data_dir.empty() ? "data_dir off\n" : "";
  for_each_path(settings, [&](const char* key, const std::string& path) {
    const auto absolute =
        path == "." ? std::filesystem::current_path() : std::filesystem::absolute(path);
    lines += fmt::format("{} {}\n", key, absolute.string());
  });
  return lines;
}

}  // namespace orrery::server
