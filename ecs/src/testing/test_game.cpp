// The calls of orrery/testing.hpp.
#include <cmath>
#include <ostream>

#include "orrery/testing.hpp"
#include "schema/errors.hpp"
#include "testing/difference.hpp"
#include "testing/test_runner.hpp"

namespace orrery {
namespace {

double forward_seconds(std::chrono::duration<double> time) {
  constexpr double max_seconds = 1e10;
  if (time.count() >= 0 && time.count() <= max_seconds) return time.count();
  throw detail::invalid_argument("a test's clock moves on by 0 to 10^10 seconds, and not by " +
                                 std::to_string(time.count()));
}

}  // namespace

Verdict TestVerdict::get() const {
  if (std::optional<Verdict> verdict = receipt_->verdict()) return *std::move(verdict);
  throw TestFailure(input_ + " has no verdict yet; run a tick");
}

std::string TestVerdict::text() const { return detail::verdict_text(*receipt_); }

Value TestVerdict::reply() const {
  Verdict verdict = get();
  if (verdict.reply && accepted()) return *std::move(verdict.reply);
  throw TestFailure(input_ + " has no reply; its verdict is " + text());
}

std::ostream& operator<<(std::ostream& out, const TestVerdict& verdict) {
  return out << verdict.text();
}

TestGame::TestGame(const TestPlugin& plugin, const TestOptions& options)
    : runner_(std::make_unique<detail::TestRunner>(plugin, options)) {}
TestGame::~TestGame() = default;

App& TestGame::app() { return runner_->app(); }

TestVerdict TestGame::queue(const Value& input, Entity sender) {
  return runner_->queue(input, sender);
}

void TestGame::tick(std::uint64_t count) { runner_->tick(count); }

void TestGame::advance(std::chrono::duration<double> time) {
  tick(static_cast<std::uint64_t>(std::round(forward_seconds(time) * app().tick_rate())));
}

void TestGame::skip_wall_time(std::chrono::duration<double> time) {
  runner_->skip_wall_time(forward_seconds(time));
}

void TestGame::restart() { runner_->restart(); }

void TestGame::set_asset(const std::string& name, std::string bytes) {
  runner_->set_asset(name, std::move(bytes));
}

std::size_t TestGame::deliver_to(TestGame& other) { return runner_->deliver_to(*other.runner_); }

std::size_t TestGame::take_verdicts_from(TestGame& other) {
  return runner_->take_verdicts_from(*other.runner_);
}

std::span<const std::string> TestGame::failures() const { return runner_->failures(); }

void settle(std::initializer_list<std::reference_wrapper<TestGame>> games) {
  const auto each_pair = [&](const auto& visit) {
    for (TestGame& from : games) {
      for (TestGame& to : games) visit(from, to);
    }
  };
  constexpr int max_ticks = 1000;
  for (int ticks = 0; ticks < max_ticks; ++ticks) {
    each_pair([](TestGame& from, TestGame& to) { from.take_verdicts_from(to); });
    each_pair([](TestGame& from, TestGame& to) { from.deliver_to(to); });
    for (TestGame& game : games) game.tick();
    std::size_t waiting = 0;
    each_pair([&](TestGame& from, TestGame& to) {
      waiting += from.world().unanswered(to.world().name());
    });
    if (waiting == 0) return;
  }
  throw TestFailure("the games still send each other messages after " + std::to_string(max_ticks) +
                    " ticks; move them with deliver_to and take_verdicts_from instead");
}

void check_determinism(const TestPlugin& plugin, const std::function<void(TestGame&)>& script,
                       TestOptions options) {
  if (options.replicas.empty()) options.replicas = {1, 2, 8};
  TestGame game(plugin, options);
  script(game);
  // This call reports an observer that threw at the script's last write.
  game.tick(0);
}

}  // namespace orrery
