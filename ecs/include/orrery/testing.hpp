// Runs a game in a unit test, with no daemon and under any test framework.
//
//   TestGame game("build/bank.so");
//   const Entity ada = game.send(Join{"ada"}).reply().account;
//   CHECK(game.send(Pay{"bob", -1}, ada) == "cancelled: pay a positive amount");
//   game.advance(30s);
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iosfwd>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "orrery/orrery.hpp"

namespace orrery {

namespace detail {
class TestRunner;
}

/// What a TestGame throws if the game does not load, throws, or is not deterministic.
class TestFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A plugin for a TestGame: the path of its shared library, or code that is linked into the test.
struct TestPlugin {
  TestPlugin(std::string path) : file(std::move(path)) {}
  TestPlugin(const char* path) : file(path) {}
  TestPlugin(const Plugin& plugin) : linked(plugin) {}
  /// The plugin is named "game".
  template <std::invocable<App&> Build>
  TestPlugin(Build function) : build(std::move(function)) {}

  std::string file;
  Plugin linked;
  std::function<void(App&)> build;
};

struct TestOptions {
  Settings settings{};
  /// The contents of assets, by name. Any other asset is read from `app.asset_dir`.
  std::map<std::string, std::string> assets{};
  /// Without a `secret`, every game gets the same one.
  AppOptions app{.workers = 1};
  /// These are loaded after the first plugin, each with its settings.
  std::vector<std::pair<TestPlugin, Settings>> more_plugins{};
  /// `Tick::wall_time` at the start, which is 2030-01-01 00:00 UTC by default.
  double wall_time = 1'893'456'000;
  /// Whether game code may throw without failing the test. See TestGame::failures.
  bool allow_throws = false;
  /// The worker counts of the replicas that repeat every tick. See check_determinism.
  std::vector<std::size_t> replicas{};
  /// Names the world, for a test of several. It may then send to any other, unless
  /// `app.world.other_worlds` lists some.
  std::string world_name{};
};

/// The verdict of an input that a test has sent or queued. It may outlive its game.
class TestVerdict {
 public:
  /// Throws TestFailure while the verdict is pending.
  [[nodiscard]] Verdict get() const;
  [[nodiscard]] bool accepted() const { return text() == "accepted"; }
  /// Returns "pending", or the outcome with any reason: "accepted", "cancelled: not enough gold".
  [[nodiscard]] std::string text() const;
  /// Throws TestFailure, with the verdict, unless the input was accepted with a reply.
  [[nodiscard]] Value reply() const;

  explicit operator bool() const { return accepted(); }
  friend bool operator==(const TestVerdict& verdict, std::string_view expected) {
    return verdict.text() == expected;
  }
  friend std::ostream& operator<<(std::ostream& out, const TestVerdict& verdict);

 private:
  friend class detail::TestRunner;

  TestVerdict(std::string input, std::shared_ptr<const Receipt> receipt)
      : input_(std::move(input)), receipt_(std::move(receipt)) {}

  std::string input_;
  /// A restart replaces the receipt that this points to.
  std::shared_ptr<const Receipt> receipt_;
};

/// A TestVerdict whose reply is the input's own struct.
template <class Input>
class TestVerdictOf : public TestVerdict {
 public:
  explicit TestVerdictOf(TestVerdict verdict) : TestVerdict(std::move(verdict)) {}

  template <class Same = Input>
  [[nodiscard]] typename Same::Reply reply() const {
    return TestVerdict::reply().template as<typename Same::Reply>();
  }
};

/// A started game whose ticks and clock a test controls. If a system, a handler or an observer
/// throws, the call that ran it throws TestFailure. If the test's own write to the world set off
/// the observer, the next call throws, and with no next call the destructor aborts.
class TestGame {
 public:
  explicit TestGame(const TestPlugin& plugin, const TestOptions& options = {});
  TestGame(const TestGame&) = delete;
  TestGame& operator=(const TestGame&) = delete;
  ~TestGame();

  /// These references, and the queries made from them, last until a restart. Tick through the
  /// TestGame, and not through the App.
  [[nodiscard]] World& world() { return app().world(); }
  [[nodiscard]] App& app();

  /// Queues an input or an event for the next tick.
  template <detail::Message Input>
  TestVerdictOf<Input> queue(const Input& input, Entity sender = {}) {
    return TestVerdictOf<Input>(queue(Value(world().type<Input>(), &input), sender));
  }
  TestVerdict queue(const Value& input, Entity sender = {});
  /// Queues an input or an event, and runs one tick.
  template <class Input>
  auto send(const Input& input, Entity sender = {}) {
    auto verdict = queue(input, sender);
    tick();
    return verdict;
  }

  /// Each tick moves the wall clock on by its own length.
  void tick(std::uint64_t count = 1);
  /// Runs the whole number of ticks that is nearest to `time`.
  void advance(std::chrono::duration<double> time);
  /// Moves the wall clock on with no tick, as while a daemon is down. The next tick sees it.
  void skip_wall_time(std::chrono::duration<double> time);

  /// Saves the game, and restores it into a new app. A plugin's file is loaded afresh, so its
  /// statics start again. Queued inputs and their verdicts carry over.
  void restart();
  void set_asset(const std::string& name, std::string bytes);

  // Messages between named games move only by these two calls, or by `settle`. Each returns how
  // many it moved, and runs no tick.

  /// Queues this game's new messages for the other game's next tick.
  std::size_t deliver_to(TestGame& other);
  /// Takes the verdicts that the other game has given. Hand-offs that it did not accept come back
  /// now, and the next tick handles the answers.
  std::size_t take_verdicts_from(TestGame& other);

  /// What game code has thrown so far, as in `tick 3: system "burn" threw: no fuel`.
  [[nodiscard]] std::span<const std::string> failures() const;

 private:
  std::unique_ptr<detail::TestRunner> runner_;
};

/// Carries messages and verdicts among the games, and ticks them all, until every message between
/// them has been answered. It runs at least one tick, and throws TestFailure after 1,000.
void settle(std::initializer_list<std::reference_wrapper<TestGame>> games);

/// Calls `script` once, with a game whose every tick is repeated by replicas. These have 1, 2 and 8
/// workers unless the options give others, and are restored from saves of the game along the way.
/// At the first difference it throws TestFailure, which names the tick and the code that differed.
void check_determinism(const TestPlugin& plugin, const std::function<void(TestGame&)>& script,
                       TestOptions options = {});

}  // namespace orrery
