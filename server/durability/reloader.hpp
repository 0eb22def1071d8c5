#pragma once

#include <functional>
#include <string>

#include "durability/keeper.hpp"

namespace orrery::server {

/// Reloads a plugin by building a whole new game beside the running one, and migrating the world
/// into it. The running one is not touched until nothing can fail. It is for the tick thread.
class Reloader {
 public:
  struct Result {
    Status status;
    Stamp stamp;
    Simulation::Notes notes;
  };
  /// Is called on any thread.
  using Done = std::function<void(const Result&)>;

  /// `keeper` is null for a world in memory. `on_migration` is called when the new game runs.
  Reloader(const Settings& settings, Simulation& simulation, Keeper* keeper, Threads threads,
           Metrics& metrics, std::function<void()> on_migration);

  /// Throws if it cannot begin.
  void reload(const std::string& name, Done done);

 private:
  struct Attempt;

  /// On the background thread.
  void prepare(Attempt& attempt, LoadedPlugin loaded, std::size_t image_bytes);
  void swap(Attempt& attempt);
  [[nodiscard]] std::unique_ptr<Game> game_with(const LoadedPlugin& plugin) const;
  void give_up(const Attempt& attempt, const std::exception& error);

  const Settings& settings_;
  Simulation& simulation_;
  Keeper* keeper_;
  Threads threads_;
  Metrics& metrics_;
  std::function<void()> on_migration_;
  std::atomic<bool> busy_ = false;
};

}  // namespace orrery::server
