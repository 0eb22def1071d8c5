// A small game with state of every kind, and the daemon's durable parts with no thread or socket.
#pragma once

#include <array>
#include <deque>
#include <orrery/random.hpp>

#include "durability/steward.hpp"

namespace orrery::server {

/// Some write to that game, which may name entities that are dead.
std::shared_ptr<const Request> random_hive_request(Random& random, const World& world);

class Node {
 public:
  explicit Node(Settings given, std::unique_ptr<Disk> disk = nullptr, int version = 1);

  /// Runs the oldest task of one of the three threads, and says whether there was one.
  bool run_task(std::size_t thread);
  void run_all_tasks();
  void commit(const std::shared_ptr<const Request>& request, Steward::Acknowledge acknowledge);
  /// Of the world's values and the order of its rows.
  [[nodiscard]] std::uint64_t fingerprint() const;

  /// What a reload loads. Versions 1 and 2 play differently, and each has an upgrade step.
  int version_on_disk;
  Settings settings;
  Metrics metrics;
  ChangeLog log{settings.limits, Time::clock::now, metrics};
  Simulation simulation;
  Steward steward;

 private:
  std::unique_ptr<Game> first_game();
  LoadedPlugin load_plugin_on_disk();

  std::array<std::deque<std::function<void()>>, 3> tasks_;
};

}  // namespace orrery::server
