#pragma once

#include <orrery/orrery.hpp>

#include "../catch.hpp"
#include "bench/plugin_file.hpp"

namespace orrery::test {

/// Unoptimised builds, which the sanitizers use, get smaller worlds.
#ifdef NDEBUG
inline constexpr bool optimised = true;
#else
inline constexpr bool optimised = false;
#endif

/// Selects the smallest chunks, so that even a small world is cut into many jobs.
inline AppOptions in_small_chunks(std::size_t workers) {
  return {.workers = workers, .world = {.chunk_bytes = 16 << 10}};
}

/// Runs a built plugin in an App. A system that throws fails the test.
class Game {
 public:
  Game(const char* file, const Settings& settings, const AppOptions& options = {.workers = 2})
      : app(options) {
    app.add_plugin(bench::load_plugin(file), settings);
    app.start();
  }

  void run(int ticks) {
    for (int i = 0; i < ticks; ++i) {
      for (const SystemReport& system : app.tick().systems) {
        if (!system.failure.empty()) FAIL(system.name << ": " << system.failure);
      }
    }
  }

  /// Emits an input, and runs the tick that reads it.
  template <class Input>
  Verdict send(const Input& input) {
    const Receipt receipt = world.emit_tracked(input);
    run(1);
    return receipt.verdict().value();
  }

  /// Sends an input, and returns "accepted" or the reason why it was cancelled.
  template <class Input>
  std::string verdict_of(const Input& input) {
    const Verdict verdict = send(input);
    return verdict.outcome == Verdict::Outcome::accepted ? "accepted" : verdict.reason;
  }

  template <class Input>
  typename Input::Reply reply_to(const Input& input) {
    const Verdict verdict = send(input);
    INFO(verdict.reason);
    REQUIRE(verdict.reply);
    return verdict.reply->as<typename Input::Reply>();
  }

  template <class... T>
  std::size_t count() {
    return world.query().with<T...>().count();
  }

  App app;
  World& world = app.world();
};

}  // namespace orrery::test
