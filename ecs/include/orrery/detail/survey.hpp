// How a host reads much of a world between two ticks, on all workers. While nothing changes the
// world, any number of threads may use these and World's untyped reads.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "orrery/detail/run_visitor.hpp"

namespace orrery {
class App;
}

namespace orrery::detail {

class Matcher;

/// Calls `job(index)` for each index, on the app's workers. If jobs throw, it throws one of those
/// exceptions when all are done.
void spread(App& app, std::size_t jobs, const std::function<void(std::size_t)>& job);

/// A selector, made ready to test many entities.
class Sieve {
 public:
  Sieve(const World& world, const Selector& selector);
  ~Sieve();

  [[nodiscard]] bool matches(Entity entity) const;
  [[nodiscard]] bool matches(const Block& chunk, std::uint32_t row) const;
  /// Those that may hold matches.
  [[nodiscard]] std::vector<const Block*> chunks() const;
  void each_run(const Block& chunk, RunVisitor visitor) const;

 private:
  std::unique_ptr<Matcher> matcher_;
  Scratch* scratch_;
};

[[nodiscard]] std::size_t count_sources(const World& world, Entity target, const Type& relation);

/// A table component's field in the first row of the run, which has that component.
[[nodiscard]] const void* cells_of(const Job& run, FieldRef field);

}  // namespace orrery::detail
