#pragma once

#include <functional>
#include <string>

#include "node/asset_loader.hpp"
#include "node/persistence.hpp"

namespace orrery::server {

/// Reloads a plugin by building a whole new game beside the running one, and migrating the world
/// into it. The running game is untouched until nothing can fail. Only the tick thread may use it.
class Reloader {
 public:
  struct Result {
    Status status;
    Stamp stamp;
    std::vector<std::string> notes;
  };
  /// Is called on any thread.
  using Done = std::function<void(const Result&)>;
  /// What the reloader needs of its node.
  struct Host {
    Publish publish;
    /// Throws unless the node may still change the world.
    std::function<void()> require_writable;
    std::function<void(Journal::Waiter)> when_durable;
  };

  /// `persistence` is null for a world in memory.
  Reloader(const Settings& settings, StateMachine& state, Persistence* persistence,
           AssetLoader& assets, const Threads& threads, Metrics& metrics, Host host);

  /// Throws if the plugin is unknown, the journal has failed or another reload is under way.
  /// `discards` names the types and fields whose stored values the migration may lose.
  void reload(const std::string& name, std::vector<std::string> discards, Done done);

 private:
  struct Attempt;

  /// Runs on the background thread.
  void prepare(Attempt& attempt, LoadedPlugin loaded, const WorldStats& world);
  void build(const std::shared_ptr<Attempt>& attempt);
  void load_assets(const std::shared_ptr<Attempt>& attempt);
  void migrate(Attempt& attempt);
  [[nodiscard]] std::unique_ptr<Game> game_for(const Attempt& attempt) const;
  void require_writable() const;
  void fail(Attempt& attempt, const std::exception& error);

  const Settings& settings_;
  StateMachine& state_;
  Persistence* persistence_;
  AssetLoader& assets_;
  const Threads& threads_;
  Metrics& metrics_;
  Host host_;
  std::atomic<bool> busy_ = false;
};

}  // namespace orrery::server
