#include "durability/reloader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <orrery/host/suggestion.hpp>
#include "durability/notes.hpp"

namespace orrery::server {

struct Reloader::Attempt {
  std::string name;
  Done done;
  LoadedPlugin plugin;
  std::shared_ptr<WorldCopy> copy = std::make_shared<WorldCopy>();
};

Reloader::Reloader(const Settings& settings, Simulation& simulation, Keeper* keeper,
                   Threads threads, Metrics& metrics, std::function<void()> on_migration)
    : settings_(settings),
      simulation_(simulation),
      keeper_(keeper),
      threads_(std::move(threads)),
      metrics_(metrics),
      on_migration_(std::move(on_migration)) {
  for (const char* outcome : {"done", "failed"}) metrics.reloads.with({outcome});
}

void Reloader::reload(const std::string& name, Done done) {
  const std::vector<LoadedPlugin>& plugins = simulation_.game().plugins;
  const auto running = std::ranges::find(plugins, name, &LoadedPlugin::name);
  if (running == plugins.end()) {
    std::vector<std::string> known;
    known.reserve(plugins.size());
    for (const LoadedPlugin& plugin : plugins) known.emplace_back(plugin.name());
    throw Refusal(Code::invalid_argument, fmt::format("no plugin {} is loaded{}", host::quote(name),
                                                      host::suggestion(name, known)));
  }
  if (keeper_ != nullptr) keeper_->journal().require_room_for_tick();
  if (busy_.exchange(true)) throw Refusal(Code::failed_precondition, "a reload is under way");

  const auto attempt = std::make_shared<Attempt>(Attempt{name, std::move(done)});
  threads_.background(
      [this, attempt, load = running->load_again, bytes = simulation_.estimate_image_bytes()] {
        try {
          prepare(*attempt, load(), bytes);
        } catch (const std::exception& error) {
          return give_up(*attempt, error);
        }
        threads_.tick([this, attempt] { swap(*attempt); });
      });
}

void Reloader::prepare(Attempt& attempt, LoadedPlugin loaded, std::size_t image_bytes) {
  if (loaded.name() != attempt.name) {
    throw std::runtime_error("its file now holds the plugin " + host::quote(loaded.name()));
  }
  attempt.plugin = std::move(loaded);
  if (keeper_ != nullptr) keeper_->require_room_for_snapshot();
  attempt.copy->image.reserve(image_bytes);
}

void Reloader::swap(Attempt& attempt) {
  Result result;
  try {
    if (keeper_ != nullptr) keeper_->journal().require_room_for_tick();
    std::unique_ptr<Game> game = game_with(attempt.plugin);
    attempt.copy->checkpoint = simulation_.save(attempt.copy->image);
    result.notes = simulation_.move_to(std::move(game), attempt.copy->image);
  } catch (const std::exception& error) {
    return give_up(attempt, error);
  }
  if (keeper_ != nullptr) keeper_->bar_until_written(std::move(attempt.copy));
  simulation_.note_rules();
  on_migration_();
  result.stamp = simulation_.stamp();
  ++metrics_.reloads.with({"done"});
  log::write(log::Level::info, "plugin reloaded",
             {{"plugin", attempt.name},
              {"version", attempt.plugin.entry.version},
              {"digest", attempt.plugin.digest}});
  log_notes(result.notes);

  const Journal::Waiter finish = [this, done = attempt.done, result](const Status& status) mutable {
    busy_ = false;
    if (status.code != Code::ok) {
      result.status = {status.code, "the new version runs, but " + status.message};
    }
    done(result);
  };
  if (keeper_ == nullptr) return finish({});
  keeper_->journal().when_synced(result.stamp.revision, finish);
  // So that the one before the newest needs no other code either.
  keeper_->snapshotter().request([](const Status&, const SnapshotInfo&) {});
}

std::unique_ptr<Game> Reloader::game_with(const LoadedPlugin& plugin) const {
  std::vector<LoadedPlugin> plugins = simulation_.game().plugins;
  Rules rules = simulation_.game().rules;
  const auto place =
      std::ranges::find(plugins, plugin.name(), &LoadedPlugin::name) - plugins.begin();
  plugins[place] = plugin;
  rules.plugins[place].version = plugin.entry.version;
  rules.plugins[place].digest = plugin.digest;
  return std::make_unique<Game>(std::move(rules), plugins, settings_);
}

void Reloader::give_up(const Attempt& attempt, const std::exception& error) {
  const auto* const refusal = dynamic_cast<const Refusal*>(&error);
  const std::string why = with_setting_name(error.what());
  ++metrics_.reloads.with({"failed"});
  log::write(log::Level::error, "a reload failed, and the running version stays",
             {{"plugin", attempt.name}, {"error", why}});
  busy_ = false;
  attempt.done({{refusal == nullptr ? Code::failed_precondition : refusal->code(),
                 fmt::format("{}; the running version of {} stays", why, attempt.name)}});
}

}  // namespace orrery::server
