#include "serve.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <optional>

#include "base/metrics_exporter.hpp"
#include "daemon.hpp"
#include "grpc/grpc_server.hpp"
#include "journal/local_disk.hpp"

namespace orrery::server {
namespace {

constexpr std::chrono::seconds tick_timeout{5};
constexpr std::chrono::seconds client_timeout{2};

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
    return settings.replay_to ? open_folder_to_read(settings.data_dir)
                              : open_folder_to_write(settings.data_dir);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("cannot use {} (--data-dir): {}", settings.data_dir, error.what()));
  }
}

void announce(std::string_view service, const Address& address) {
  log::write(log::Level::info, "listening", {{"service", service}, {"address", address.text()}});
}

/// For when the tick thread is still in game code, so that nothing that it uses may be destroyed.
[[noreturn]] void leave_without_tick_thread(Daemon::Stop state) {
  if (state == Daemon::Stop::stuck) {
    log::write(log::Level::error, "the tick thread is stuck; leaving without it");
  }
  log::flush();
  std::_Exit(state == Daemon::Stop::stuck ? EXIT_FAILURE : EXIT_SUCCESS);
}

}  // namespace

void serve(const Invocation& invocation, StopSignal& stop) {
  const Settings& settings = invocation.settings;
  Metrics metrics;
  AccessControl access(settings.access, metrics);
  const AccessControl open_access({}, metrics);
  Daemon daemon(settings, load_plugins(settings), metrics);

  // Nothing is logged until all are bound, so that a port that is taken is one line of output.
  GrpcServer server(settings.listen, "--listen", daemon.routes(), settings.limits, access, metrics);
  std::optional<MetricsExporter> exporter;
  if (settings.metrics_listen) exporter.emplace(metrics, *settings.metrics_listen);
  std::optional<GrpcServer> health;
  if (settings.health_listen) {
    health.emplace(*settings.health_listen, "--health-listen", daemon.health_routes(),
                   Limits{.request_bytes = 1024}, open_access, metrics);
  }
  std::unique_ptr<Disk> disk = open_data_dir(settings);
  for (const std::string& warning : invocation.warnings) log::write(log::Level::warn, warning);
  access.log_warnings();
  announce("grpc", server.address());
  if (exporter) announce("metrics", exporter->address());
  if (health) announce("health", health->address());

  daemon.start(std::move(disk), [&stop] { stop.raise(); });
  Executor reloads("orrery-access");
  reloads.repeat(std::chrono::seconds(1), [&] {
    if (access.reload()) server.review_streams();
  });
  stop.wait();
  reloads.stop();

  const Daemon::Stop state = daemon.stop(tick_timeout);
  log::write(log::Level::info, "stopping");
  const auto deadline = std::chrono::system_clock::now() + client_timeout;
  server.stop(deadline);
  if (health) health->stop(deadline);
  if (state != Daemon::Stop::stopped) leave_without_tick_thread(state);
  daemon.close();
}

std::string check(const Settings& settings) {
  Metrics unused;
  AccessControl(settings.access, unused).log_warnings();
  Game game(settings, load_plugins(settings));
  std::string summary =
      fmt::format("ok: {} types and {} systems at {} Hz\n", game.app.world().types().size(),
                  game.app.schedule().size(), settings.tick_rate);
  for (const std::string& plugin : settings.plugins) summary += fmt::format("plugin {}\n", plugin);
  for (const auto& [plugin, given] : settings.plugin_settings) {
    for (const auto& [key, value] : given.values) {
      summary += fmt::format("set {}.{}={}\n", plugin, key, value);
    }
  }
  return summary;
}

}  // namespace orrery::server
