#include "node/reloader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <orrery/host/suggestion.hpp>

#include "base/log.hpp"
#include "base/memory.hpp"

namespace orrery::server {

struct Reloader::Attempt {
  std::string name;
  std::vector<std::string> discards;
  Done done;
  LoadedPlugin plugin;
  host::WorldMemory memory{};
  std::unique_ptr<Game> game{};
  std::vector<std::string> unused_asset_files{};
};

Reloader::Reloader(const Settings& settings, StateMachine& state, Persistence* persistence,
                   AssetLoader& assets, const Threads& threads, Metrics& metrics, Host host)
    : settings_(settings),
      state_(state),
      persistence_(persistence),
      assets_(assets),
      threads_(threads),
      metrics_(metrics),
      host_(std::move(host)) {
  for (const char* outcome : {"done", "failed"}) metrics.reloads.with({outcome});
}

void Reloader::reload(const std::string& name, std::vector<std::string> discards, Done done) {
  const std::vector<LoadedPlugin>& plugins = state_.game().plugins;
  const auto running = std::ranges::find(plugins, name, &LoadedPlugin::name);
  if (running == plugins.end()) {
    std::vector<std::string> known;
    known.reserve(plugins.size());
    for (const LoadedPlugin& plugin : plugins) known.emplace_back(plugin.name());
    throw StatusError(
        Code::invalid_argument,
        fmt::format("no plugin {} is loaded{}", host::quote(name), host::suggestion(name, known)));
  }
  if (!running->load_again) {
    throw StatusError(Code::failed_precondition,
                      fmt::format("this daemon was not started with the plugin {}, so it has no "
                                  "file to reload",
                                  name));
  }
  require_writable();
  if (busy_.exchange(true)) throw StatusError(Code::failed_precondition, "a reload is under way");

  const auto attempt =
      std::make_shared<Attempt>(Attempt{name, std::move(discards), std::move(done)});
  threads_.background([this, attempt, load = running->load_again, world = state_.world().stats()] {
    try {
      prepare(*attempt, load(), world);
    } catch (const std::exception& error) {
      return fail(*attempt, error);
    }
    threads_.tick([this, attempt] { build(attempt); });
  });
}

void Reloader::prepare(Attempt& attempt, LoadedPlugin loaded, const WorldStats& world) {
  if (loaded.name() != attempt.name) {
    throw std::runtime_error("its file now holds the plugin " + host::quote(loaded.name()));
  }
  attempt.plugin = std::move(loaded);
  // The record of the migration will need the build, so the build reaches the disk first.
  if (persistence_ != nullptr) persistence_->store_build(attempt.plugin);
  attempt.memory = host::WorldMemory(world.entities, world.chunk_memory_bytes);
}

void Reloader::build(const std::shared_ptr<Attempt>& attempt) {
  try {
    require_writable();
    const FailStopScope fail_stop;
    attempt->game = game_for(*attempt);
  } catch (const std::exception& error) {
    return fail(*attempt, error);
  }
  host::asset_parsers(attempt->game->app).empty() ? migrate(*attempt) : load_assets(attempt);
}

void Reloader::load_assets(const std::shared_ptr<Attempt>& attempt) {
  threads_.background([this, attempt, stored = state_.game().config.assets] {
    std::optional<std::runtime_error> failure;
    try {
      attempt->unused_asset_files = assets_.load(*attempt->game, stored);
    } catch (const std::exception& error) {
      failure.emplace(error.what());
    }
    threads_.tick([this, attempt, stored, failure] {
      // A push that came meanwhile must not be lost.
      if (stored != state_.game().config.assets) return load_assets(attempt);
      failure ? fail(*attempt, *failure) : migrate(*attempt);
    });
  });
}

void Reloader::migrate(Attempt& attempt) {
  Commit commit;
  try {
    require_writable();
    const host::BorrowedImage image = state_.borrow_image();
    require_memory_for(host::stream_of(image).size, "a second copy of the world");
    const FailStopScope fail_stop;
    host::give_memory(attempt.game->app, std::move(attempt.memory));
    commit = state_.apply(MigrateCommand{std::move(attempt.game), &image, wall_time_now()});
  } catch (const std::exception& error) {
    return fail(attempt, error);
  }
  const FailStopScope fail_stop;
  Result result{.stamp = state_.stamp(), .notes = commit.notes};
  std::ranges::move(attempt.unused_asset_files, std::back_inserter(result.notes));
  ++metrics_.reloads.with({"done"});
  log::write(log::Level::info, "plugin reloaded",
             {{"plugin", attempt.name},
              {"version", attempt.plugin.entry.version},
              {"digest", attempt.plugin.digest}});
  host_.publish(std::move(commit));

  const Journal::Waiter finish = [this, done = attempt.done, result](const Status& status) mutable {
    busy_ = false;
    if (!status.ok()) {
      result.status = {status.code, "the new version runs, but " + status.message};
    }
    done(result);
  };
  host_.when_durable(finish);
  // With a snapshot of the result, a recovery runs neither the old code nor the upgrade steps.
  if (persistence_ != nullptr) persistence_->snapshotter().request();
}

std::unique_ptr<Game> Reloader::game_for(const Attempt& attempt) const {
  const LoadedPlugin& plugin = attempt.plugin;
  std::vector<LoadedPlugin> plugins = state_.game().plugins;
  SimulationConfig config = state_.game().config;
  const auto index =
      std::ranges::find(plugins, plugin.name(), &LoadedPlugin::name) - plugins.begin();
  plugins[index] = plugin;
  config.plugins[index].version = plugin.entry.version;
  config.plugins[index].digest = plugin.digest;
  config.discards = attempt.discards;
  config.assets.clear();
  auto game = std::make_unique<Game>(std::move(config), plugins, settings_);
  game->mark_new_builds(state_.game().config, game->config);
  return game;
}

void Reloader::require_writable() const {
  host_.require_writable();
  const Status status = persistence_ == nullptr ? Status() : persistence_->journal().admit_tick();
  if (!status.ok()) throw StatusError(status);
}

void Reloader::fail(Attempt& attempt, const std::exception& error) {
  const auto* const status_error = dynamic_cast<const StatusError*>(&error);
  std::string why = with_setting_name(error.what());
  if (const auto* const loss = dynamic_cast<const host::DataLoss*>(&error)) {
    why += fmt::format("; or let it go in this reload, with `orreryctl reload {} {}`", attempt.name,
                       discard_flag(*loss, attempt.discards));
  }
  attempt.game.reset();
  ++metrics_.reloads.with({"failed"});
  const auto* const schedule = dynamic_cast<const ScheduleError*>(&error);
  if (schedule != nullptr) why = schedule->summary;
  log::write(log::Level::error, "a reload failed, and the running version stays",
             {{"plugin", attempt.name}, {"error", why}});
  // The list comes last, since a client gets only the start of a long message.
  std::string message = fmt::format("{}; the running version of {} stays", why, attempt.name);
  for (std::size_t i = 0; schedule != nullptr && i < schedule->listed.size(); ++i) {
    log::write(log::Level::error, "the new schedule has an error",
               {{"error", schedule->listed[i]}});
    message.append("\n  ").append(schedule->listed[i]);
  }
  busy_ = false;
  attempt.done(
      {{status_error == nullptr ? Code::failed_precondition : status_error->code(), message}});
}

}  // namespace orrery::server
