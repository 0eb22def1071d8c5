#include "cli/project/dev_loop.hpp"

#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "cli/project/installation.hpp"
#include "cli/project/project_lock.hpp"
#include "cli/terminal/interrupt_handler.hpp"

namespace orrery::cli {
namespace {

using client::operator+;

/// Enough for the daemon to blame an input until it shuts that input out, or to come up paused.
constexpr int max_crashes = 10;
constexpr std::chrono::minutes call_timeout(5);

void announce(std::string_view text) { print_line(fmt::format("==> {}", text)); }

/// Returns the HOST:PORT that the log gives for a service, or an empty string.
std::string address_in(const std::string& log, std::string_view service) {
  const std::string label = fmt::format("service={} address=", service);
  const std::size_t found = log.find(label);
  if (found == std::string::npos) return {};
  const std::size_t start = found + label.size();
  return log.substr(start, log.find_first_of(" \n", start) - start);
}

}  // namespace

DevLoop::DevLoop(std::string config, client::Arguments daemon_flags, client::Endpoint endpoint)
    : config_(std::move(config)),
      daemon_flags_(std::move(daemon_flags)),
      endpoint_(std::move(endpoint)) {}

bool DevLoop::pause() const {
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return !interrupted_;
}

// Polling needs no watch for each folder, and works on shared folders that give no notifications.
void DevLoop::run() {
  const InterruptHandler interrupt_handler([this] { interrupted_ = true; });
  std::optional<std::filesystem::file_time_type> config_time;
  do {
    tend_daemon();
    std::error_code missing;
    const auto time = std::filesystem::last_write_time(config_, missing);
    FileTimes sources = times_of_sources(assets_);
    if (time == config_time && sources == sources_) continue;
    // An editor may save in several steps.
    if (!pause() || times_of_sources(assets_) != sources) continue;
    const ProjectLock lock;
    if (!lock.try_lock()) continue;
    sources_ = std::move(sources);
    on_save(std::exchange(config_time, time) != time);
  } while (pause());
  stop_daemon();
}

void DevLoop::on_save(bool config_changed) {
  crashes_ = 0;
  restart_due_ = restart_due_ || config_changed;
  if (!build()) {
    if (interrupted_) return;
    return announce(daemon_ ? "The build failed, so the old one runs on."
                            : "The build failed. Waiting for a save.");
  }
  if (std::exchange(restart_due_, false)) stop_daemon();
  daemon_ ? reload() : start_daemon();
}

bool DevLoop::build() {
  announce("Building...");
  // A first configuration that fails leaves a cache, but none of these.
  if (!std::filesystem::exists("build/Makefile") && !std::filesystem::exists("build/build.ninja") &&
      !run_tool({"cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=RelWithDebInfo",
                 "-DCMAKE_PREFIX_PATH=" + program_folder().parent_path().string()})) {
    return false;
  }
  const std::string jobs = std::to_string(std::max(std::thread::hardware_concurrency(), 1U));
  return run_tool({"cmake", "--build", "build", "--parallel", jobs, "--target", "orrery_plugins"});
}

bool DevLoop::run_tool(const client::Arguments& command) {
  ShownProcess tool(command);
  while (!tool.exit_code()) {
    tend_daemon();
    if (pause()) continue;
    // The compilers are in its process group.
    kill(-tool.pid(), SIGTERM);
    return false;
  }
  // Ninja writes the compiler's errors among its progress.
  const bool failed = tool.exit_code() != 0;
  if (tool.show_errors().empty() && failed) print_lines(tool.output());
  return !failed;
}

void DevLoop::start_daemon() {
  // The log's lines are read below, so the config may not turn them off.
  daemon_.emplace(
      client::Arguments{program_folder() / "orreryd", "--config", config_, "--log-level", "info"} +
      daemon_flags_ + client::Arguments{"--log-format", "text"});
  std::string log;
  for (bool ended = false; log.find(" info  ready ") == std::string::npos;) {
    if (ended) {
      daemon_.reset();
      return announce("The daemon did not start. Waiting for a save.");
    }
    if (!pause()) return;
    ended = daemon_->exit_code().has_value();
    log += daemon_->show_errors();
  }
  endpoint_.target = address_in(log, "grpc");
  learn_assets();
  const std::string players = address_in(log, "players");
  announce(players.empty()
               ? "Running (each save reloads, and Ctrl-C stops)"
               : fmt::format("Play at http://{} (each save reloads, and Ctrl-C stops)", players));
}

void DevLoop::stop_daemon() {
  if (!daemon_) return;
  daemon_->signal(SIGTERM);
  daemon_->wait(call_timeout);
  daemon_->show_errors();
  daemon_.reset();
}

void DevLoop::tend_daemon() {
  if (!daemon_) return;
  const bool ended = daemon_->exit_code().has_value();
  daemon_->show_errors();
  if (!ended) return;
  daemon_.reset();
  if (++crashes_ > max_crashes) return announce("The daemon keeps ending. Waiting for a save.");
  announce("The daemon has ended, so it is started again.");
  start_daemon();
}

void DevLoop::reload() try {
  const client::Client daemon(endpoint_, call_timeout);
  const auto status = daemon.call(v1::GetStatusRequest());
  for (const v1::PluginInfo& plugin : status.plugins()) {
    v1::ReloadPluginRequest request;
    request.set_name(plugin.name());
    std::ignore = daemon.call(request);
  }
  // The save may have mended what paused the world.
  if (!status.crash().empty()) std::ignore = daemon.call(v1::ResumeRequest());
  learn_assets();
  daemon_->show_errors();
  announce("Reloaded.");
} catch (const client::CallError& error) {
  daemon_->show_errors();
  announce(fmt::format("The reload failed, so the old build runs on. {}", error.what()));
}

// An asset that is new to the list has not changed, and must not look as if it had.
void DevLoop::learn_assets() try {
  const auto listed = client::Client(endpoint_, call_timeout).call(v1::ListAssetsRequest());
  const FileTimes before = times_of_sources(assets_);
  for (const auto& asset : listed.assets()) assets_.insert(asset.name());
  for (const auto& [path, time] : times_of_sources(assets_)) {
    if (!before.contains(path)) sources_.emplace(path, time);
  }
} catch (const client::CallError& error) {
  announce(fmt::format("Assets are not watched. {}", error.what()));
}

}  // namespace orrery::cli
