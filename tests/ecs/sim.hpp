#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <ostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <orrery/app.hpp>
#include <orrery/chunk.hpp>
#include <orrery/commands.hpp>
#include <orrery/events.hpp>
#include <orrery/lookup.hpp>
#include <orrery/query.hpp>
#include <orrery/reductions.hpp>
#include <orrery/relations.hpp>
#include <orrery/select.hpp>

#include "../catch.hpp"
#include "sample_game.hpp"

template <>
struct Catch::StringMaker<orrery::Entity> {
  static std::string convert(orrery::Entity entity) {
    return std::to_string(entity.index()) + "v" + std::to_string(entity.generation());
  }
};

namespace orrery::test {

using Entities = std::vector<Entity>;
using Numbers = std::vector<int>;
using Lines = std::vector<std::string>;

/// Enough rows to fill a few of the smallest chunks.
inline constexpr std::size_t several_chunks = 3000;

/// The test fixture: an app with the smallest chunks. An app catches the exceptions of systems and
/// observers, so the fixture fails the test for any that the test did not collect with
/// `take_faults`.
class Sim {
 public:
  explicit Sim(std::size_t workers = 1, const WorldOptions& options = {.chunk_bytes = 16 << 10})
      : app({.workers = workers, .world = options}), world(app.world()) {
    app.set_diagnostics(log_);
  }
  Sim(const Sim&) = delete;
  Sim& operator=(const Sim&) = delete;
  ~Sim() {
    for (const std::string& fault : log_->faults) FAIL_CHECK("unexpected fault of " << fault);
  }

  void tick(int ticks = 1) {
    for (int done = 0; done < ticks; ++done) app.tick();
  }

  /// Spawns entities of which the k-th has k as its current health.
  Entities spawn_numbered(std::size_t count) {
    return world.spawn_many(count, [](std::size_t k) { return Health{static_cast<int>(k)}; });
  }

  /// Returns and clears the faults so far, each as "system NAME: MESSAGE" or "observer NAME:
  /// MESSAGE".
  Lines take_faults() { return std::exchange(log_->faults, {}); }

  App app;
  World& world;

 private:
  struct FaultLog final : Diagnostics {
    void on_failure(const Failure& fault) override {
      faults.push_back((fault.source == Failure::Source::observer ? "observer " : "system ") +
                       std::string(fault.name) + ": " + std::string(fault.message));
    }

    Lines faults;
  };

  std::shared_ptr<FaultLog> log_ = std::make_shared<FaultLog>();
};

template <class T>
std::vector<T> sorted(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values;
}

/// Matches an Error that has the code, and whose message contains each of the space-separated
/// words.
class ErrorMatcher final : public MatcherBase<Error> {
 public:
  ErrorMatcher(Error::Code code, std::string words) : code_(code), words_(std::move(words)) {}

  bool match(const Error& error) const override {
    seen_code_ = error.code();
    std::istringstream words(words_);
    for (std::string word; words >> word;) {
      if (std::string_view(error.what()).find(word) == std::string_view::npos) return false;
    }
    return error.code() == code_;
  }
  std::string describe() const override {
    return "of code " + std::to_string(static_cast<int>(seen_code_)) + " has code " +
           std::to_string(static_cast<int>(code_)) + " and the words: " + words_;
  }

 private:
  Error::Code code_;
  mutable Error::Code seen_code_{};
  std::string words_;
};

}  // namespace orrery::test

#define CHECK_REFUSED(code, words, ...)                                 \
  CHECK_THROWS_MATCHES(static_cast<void>(__VA_ARGS__), ::orrery::Error, \
                       ::orrery::test::ErrorMatcher(::orrery::Error::Code::code, words))
