#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/command_line.hpp"
#include "base/metrics_exporter.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "base/world_settings.hpp"
#include "cluster/coordinators/make_coordinator.hpp"
#include "cluster/member_file.hpp"
#include "daemon.hpp"
#include "grpc/grpc_server.hpp"
#include "grpc/health_service.hpp"
#include "journal/local_disk.hpp"
#include "node/crash_handler.hpp"
#include "node/save_past.hpp"
#include "players/player_warnings.hpp"
#include "port/page_folder.hpp"
#include "port/player_port.hpp"
#include "state/game_logger.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::seconds tick_timeout{5};
constexpr std::chrono::milliseconds client_timeout{2000};
constexpr std::chrono::milliseconds reopening_timeout{200};

std::vector<LoadedPlugin> load_plugins(const Settings& settings) {
  std::vector<LoadedPlugin> plugins;
  plugins.reserve(settings.plugins.size());
  for (const std::string& name : settings.plugins) {
    plugins.push_back(load_plugin(name, plugin_folder()));
  }
  return plugins;
}

std::unique_ptr<Disk> open_data_dir(const Settings& settings) {
  if (settings.data_dir.empty()) return nullptr;
  try {
    if (settings.replay_to) return open_folder_to_read(settings.data_dir);
    std::unique_ptr<Disk> disk = open_folder_to_write(settings.data_dir);
    if (!settings.cluster.url && disk->list().contains(MemberFile::name)) {
      throw std::runtime_error(
          "it belongs to a cluster, whose other members may be running; give --cluster, or "
          "remove " +
          disk->path_of(MemberFile::name) +
          " to run it alone. Only the last leader's directory is sure to have every write");
    }
    return disk;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("cannot use {} (--data-dir): {}", settings.data_dir, error.what()));
  }
}

Address announce(std::string_view service, const Address& address) {
  log::write(log::Level::info, "listening", {{"service", service}, {"address", address.text()}});
  return address;
}

/// Exits without running destructors, because the tick thread is still in game code.
[[noreturn]] void leave_without_tick_thread(Daemon::Stop state) {
  if (state == Daemon::Stop::stuck) {
    log::write(log::Level::error, "the tick thread is stuck; leaving without it");
  }
  log::flush();
  std::_Exit(state == Daemon::Stop::stuck ? EXIT_FAILURE : EXIT_SUCCESS);
}

AcceptPlayer player_acceptor(Daemon& daemon, const PlayerAccess& access) {
  return [&](const std::shared_ptr<PlayerSocket>& socket) {
    return daemon.accept_player(socket, [&access](const Credential& credential) {
      return access.authenticate(credential);
    });
  };
}

/// A standby's own certificate is not used until it leads, which is too late to learn that it is
/// wrong.
void require_certificate_for_cluster(const Settings& settings, const AccessControl& access) {
  const ClusterSettings& cluster = settings.cluster;
  if (!cluster.url || !access.certificates()) return;
  require_certificate_for(access.certificates()->chain,
                          cluster.advertise.empty() ? settings.listen.text() : cluster.advertise);
}

/// What a daemon keeps when it opens its node anew, so that it then reads none of these files
/// again.
struct ProcessState {
  explicit ProcessState(Settings given)
      : settings(std::move(given)), access(settings.access, metrics) {
    if (settings.players.listen) player_access.emplace(settings.players, metrics);
    require_certificate_for_cluster(settings, access);
    plugins = load_plugins(settings);
  }

  /// It is given the ports that were bound, in place of any that were 0.
  Settings settings;
  Metrics metrics;
  AccessControl access;
  std::optional<PlayerAccess> player_access;
  std::vector<LoadedPlugin> plugins;
};

/// Serves until `stop` fires. Returns what the next round needs, if the node must be opened anew.
std::optional<Rejoin> serve(ProcessState& process, std::span<const std::string> warnings,
                            const Rejoin& rejoin, StopSignal& stop) {
  Settings& settings = process.settings;
  Metrics& metrics = process.metrics;
  AccessControl& access = process.access;
  std::optional<PlayerAccess>& player_access = process.player_access;
  const AccessControl open_access({}, metrics);
  Daemon daemon(settings, process.plugins, metrics);
  // Without a cluster there is no next round, so a reload can unload these.
  if (!settings.cluster.url) process.plugins.clear();
  const CrashWatch crash_watch(daemon.node(), std::chrono::seconds(settings.limits.stuck_seconds));

  // Nothing is logged until all are bound, so that a port that is taken is one line of output.
  GrpcServer server(settings.listen, player_access ? Port::grpc_beside_players : Port::grpc,
                    daemon.routes(), settings.limits, access, metrics);
  std::optional<MetricsExporter> exporter;
  if (settings.metrics_listen) exporter.emplace(metrics, *settings.metrics_listen);
  std::optional<GrpcServer> health;
  if (settings.health_listen) {
    health.emplace(*settings.health_listen, Port::health, daemon.health_routes(),
                   Limits{.request_bytes = 1024}, open_access, metrics);
  }
  std::optional<PlayerPort> players;
  if (player_access) players.emplace(settings, *player_access, metrics);
  std::unique_ptr<Disk> disk = open_data_dir(settings);
  if (settings.cluster.url) {
    daemon.join_cluster(server.address(), *disk, rejoin, [&stop] { stop.raise(); });
  }
  for (const std::string& warning : warnings) log::write(log::Level::warn, warning);
  access.log_warnings();
  settings.listen = announce("grpc", server.address());
  if (exporter) settings.metrics_listen = announce("metrics", exporter->address());
  if (health) settings.health_listen = announce("health", health->address());
  if (players) {
    settings.players.listen = announce("players", players->address());
    daemon.set_players_url(players_url(settings.players));
    players->start(player_acceptor(daemon, *player_access));
  }

  daemon.start(std::move(disk), [&stop] { stop.raise(); });
  Executor reloads("orrery-access");
  reloads.repeat(std::chrono::seconds(1), [&] {
    if (access.reload()) server.review_streams();
    if (player_access) player_access->reload();
  });
  stop.wait();
  reloads.stop();

  const Daemon::Stop state = daemon.stop(tick_timeout);
  const std::optional<Rejoin> next = daemon.rejoin();
  log::write(log::Level::info, next ? "reopening" : "stopping");
  const std::chrono::milliseconds patience = next ? reopening_timeout : client_timeout;
  const auto deadline = std::chrono::system_clock::now() + patience;
  if (players) players->stop(Time::clock::now() + patience / 2);
  server.stop(deadline);
  if (health) health->stop(deadline);
  if (state != Daemon::Stop::stopped) leave_without_tick_thread(state);
  if (!next) daemon.close();
  return next;
}

void serve(const Invocation& invocation, StopSignal& stop) {
  ProcessState process(invocation.settings);
  std::optional<Rejoin> rejoin = serve(process, invocation.warnings, {}, stop);
  while (rejoin && stop.lower()) rejoin = serve(process, {}, *rejoin, stop);
}

/// Does every step of a start that binds no port and runs no system. Returns a summary.
std::string check(const Settings& settings) {
  Metrics unused;
  const AccessControl access(settings.access, unused);
  access.log_warnings();
  require_certificate_for_cluster(settings, access);
  if (settings.players.listen) {
    const PlayerAccess player_access(settings.players, unused);
    if (!settings.players.page_dir.empty()) const PageFolder page(settings.players.page_dir);
  }
  if (settings.cluster.url) {
    make_coordinator(settings.cluster);
    const Dialer dialer(DialerOptions::for_leader(settings));
  }
  if (!settings.worlds.name.empty()) const Dialer dialer(DialerOptions::for_worlds(settings));
  Game game(settings, load_plugins(settings));
  game.take_assets(AssetFiles(settings, host::asset_parsers(game.app)), {});
  game.parse_assets();
  warn_of_player_mistakes(game.app, game.app.schedule(), settings);
  std::string summary =
      fmt::format("ok: {} types and {} systems at {} Hz\n", game.app.world().types().size(),
                  game.app.schedule().size(), settings.tick_rate);
  summary += describe_paths(settings);
  summary += describe_worlds(settings.worlds);
  for (const std::string& plugin : settings.plugins) summary += fmt::format("plugin {}\n", plugin);
  for (const Asset& asset : game.config.assets) {
    summary += fmt::format("asset {} ({} bytes)\n", asset_path(settings, asset.name),
                           asset.content->size());
  }
  for (const auto& [plugin, given] : settings.plugin_settings) {
    for (const auto& [key, value] : given.values) {
      summary += fmt::format("set {}.{}={}\n", plugin, key, value);
    }
  }
  return summary;
}

void run(const std::vector<std::string>& arguments) {
  // Made before anything slow and never destroyed, so that a signal at any moment is a clean stop.
  static StopSignal& stop = *new StopSignal;
  // With these signals ignored, the write that would raise one fails with an error instead.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Tools that renew certificates send SIGHUP, but the daemon notices new files by itself.
  std::signal(SIGHUP, SIG_IGN);

  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  const Invocation invocation = read_invocation(arguments, environment);
  const Settings& settings = invocation.settings;
  log::start(settings.log_level, settings.log_format);
  game_logger::start(settings.limits.game_log_lines);
  install_crash_handler();

  switch (invocation.action) {
    case Invocation::Action::serve:
      serve(invocation, stop);
      break;
    case Invocation::Action::check:
      std::fputs(check(settings).c_str(), stdout);
      for (const std::string& warning : invocation.warnings) log::write(log::Level::warn, warning);
      break;
    case Invocation::Action::probe:
      if (!settings.health_listen && !settings.access.tls_cert.empty()) {
        throw std::runtime_error("--probe speaks plain text, so with TLS it needs --health-listen");
      }
      probe(settings.health_listen.value_or(settings.listen).as_target());
      break;
    case Invocation::Action::save:
      // Nothing waits for `stop` here, and a file appears whole or not at all.
      for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
      save_past(settings, std::make_unique<Game>(settings, load_plugins(settings)), wire_codec,
                invocation.save_to);
      break;
    case Invocation::Action::print:
      std::fputs(invocation.text.c_str(), stdout);
      break;
  }
}

void flush_logs() {
  game_logger::on_second();
  log::flush();
}

void print_error(const std::exception& error) {
  std::string text = one_line(with_setting_name(error.what()));
  if (const auto* const schedule = dynamic_cast<const ScheduleError*>(&error)) {
    text = one_line(schedule->summary) + (schedule->listed.empty() ? "" : ":");
    for (const std::string& line : schedule->listed) text.append("\n  ").append(one_line(line));
  }
  std::fprintf(stderr, "orreryd: %s\n", text.c_str());
}

}  // namespace
}  // namespace orrery::server

int main(int argc, char** argv) {
  using namespace orrery::server;
  try {
    run({argv + 1, argv + argc});
    flush_logs();
    return 0;
  } catch (const std::exception& error) {
    flush_logs();
    print_error(error);
    return dynamic_cast<const UsageError*>(&error) == nullptr ? 1 : 2;
  }
}
