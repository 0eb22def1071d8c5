#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "orrery/host/messages.hpp"
#include "testing/game_instance.hpp"

namespace orrery::detail {

/// Runs a TestGame, and its replicas in lockstep with it.
///
/// A test may write to the world between any two calls, so replicas last for one call of `tick`,
/// and start from an image of the game. The game itself is never restored for them, so the test's
/// references stay valid. State outside the world shows either way: a replica that shares it draws
/// on it after the game has, and one that has its own has lost it.
class TestRunner {
 public:
  TestRunner(TestPlugin plugin, TestOptions options);
  TestRunner(const TestRunner&) = delete;
  TestRunner& operator=(const TestRunner&) = delete;
  ~TestRunner();

  [[nodiscard]] App& app();
  [[nodiscard]] TestVerdict queue(const Value& input, Entity sender);
  void tick(std::uint64_t count);
  void skip_wall_time(double seconds) { options_.wall_time += seconds; }
  void restart();
  void set_asset(const std::string& name, std::string bytes);
  std::size_t deliver_to(TestRunner& other);
  std::size_t take_verdicts_from(TestRunner& other);
  [[nodiscard]] std::span<const std::string> failures();

 private:
  using Instances = std::vector<std::unique_ptr<GameInstance>>;
  /// The messages that another game has been given, and whose verdicts this one has yet to take.
  using Delivered = std::deque<std::pair<host::MessageId, TestVerdict>>;

  /// Keeps the receipt through restarts, and compares its verdict with the replicas'.
  [[nodiscard]] TestVerdict track(std::string input, Receipt receipt);
  /// Throws TestFailure if the world has no name.
  [[nodiscard]] std::string world_name();
  [[nodiscard]] double wall_time_of(std::uint64_t tick) const;
  /// Returns a restored copy of the game for each worker count.
  [[nodiscard]] Instances restore(std::span<const std::size_t> workers);
  void require_same(GameInstance& replica, const std::string& origin);
  /// Whether some code has just run, or written, for the 1st, 2nd, 4th, 8th... time. Replicas are
  /// restored again after such a tick, so that even code which runs rarely does so on both sides of
  /// a restore.
  [[nodiscard]] bool count_writers();
  void drop_final_receipts(const Instances& replicas);
  /// Throws for the game's new failures, unless the options allow them.
  void take_failures();

  TestPlugin plugin_;
  TestOptions options_;
  std::unique_ptr<GameInstance> game_;
  std::vector<std::string> failures_;
  /// For each of the game's receipts: the input's type, and the copy that its TestVerdict reads.
  std::vector<std::string> inputs_;
  std::vector<std::shared_ptr<Receipt>> handed_out_;
  /// By the other world's name.
  std::map<std::string, Delivered> delivered_;
  /// The ticks in which each writer ran, by its name and by whether it wrote.
  std::map<std::pair<std::string, bool>, std::uint64_t> runs_;
};

}  // namespace orrery::detail
