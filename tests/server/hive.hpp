// A small game with state of every kind, and the daemon's durable parts with no thread or socket.
#pragma once

#include <array>
#include <deque>
#include <orrery/random.hpp>

#include "node/node.hpp"

namespace orrery::server {

/// Gives a build of a game by its version. The bytes of a build are that version, as text.
using Builds = LoadedPlugin (*)(int version);
LoadedPlugin hive_plugin(int version);

/// A random write to the hive game, which may name dead entities.
std::shared_ptr<const Request> random_hive_request(Random& random, const World& world);

/// This version adds nested types and enums. The others stay small, for the tests that try every
/// byte or allocation.
inline constexpr int nested_hive_version = 3;

/// A random write to that version, with nested values, enums or paths.
std::shared_ptr<const Request> nested_hive_request(Random& random, const World& world);

/// An Emit of one input that changes nothing: a Sting, which a system reads, or with a sender a
/// Bite, which has a handler. A poisonous one makes that code call `on_poison`.
std::shared_ptr<const Request> sting_request(bool poisonous, std::uint64_t id, Entity sender = {});
inline std::function<void()> on_poison;

/// All that a client learns from a write's outcome, as text.
std::string response_to(const Outcome& outcome);

/// How often each thing that a simulation is about has happened.
using Tally = std::map<std::string, int>;

/// What a TestNode must have before its node is built.
struct TestHost {
  /// What a reload loads. Versions 1 and 2 play differently, and each has an upgrade step.
  int version_on_disk;
  Settings settings;
  Builds builds = hive_plugin;
  /// Whether a stored build can be loaded, and how many have been.
  bool stored_builds_load = true;
  int stored_builds_loaded = 0;
  Metrics host_metrics;
  /// The task queues of the journal thread and of the background thread.
  std::array<std::deque<std::function<void()>>, 2> tasks;

  std::unique_ptr<Game> new_game();
  LoadedPlugin load_plugin_on_disk();
  /// Stands for `load_build`.
  LoadedPlugin load_stored_build(const std::string& bytes);
};

/// A node of that game or another, whose threads run only when the test says so.
class TestNode : public TestHost, public Node {
 public:
  explicit TestNode(Settings given, std::unique_ptr<Disk> disk = nullptr, int version = 1,
                    Builds game = hive_plugin);

  void open() { Node::open(std::move(given_disk_)); }
  /// Throws if the tick cannot run.
  void tick();
  [[nodiscard]] Write decode(const std::shared_ptr<const Request>& request) const;
  void submit(const std::shared_ptr<const Request>& request, Acknowledge acknowledge);
  /// Runs the oldest task of the tick thread (0), the journal thread (1) or the background thread
  /// (2), and says whether there was one.
  bool run_task(std::size_t thread);
  void run_all_tasks();
  /// A digest of the world's values and the order of its rows.
  [[nodiscard]] std::uint64_t fingerprint() const;

 private:
  std::unique_ptr<Disk> given_disk_;
};

}  // namespace orrery::server
