#include <exception>
#include <string>
#include <thread>

#include "../../../catch.hpp"
#include "allocation_counter.hpp"
#include "model/nested/nested_model.hpp"

namespace orrery::test {
namespace {

/// Returns the first disagreement, or an empty string. The model runs on a thread of its own, whose
/// end frees the buffers that the library keeps for each thread.
std::string play_nested_model(std::uint64_t seed, int rounds) {
  std::string failure;
  std::thread([&] {
    int round = 0;
    try {
      NestedModel model(seed);
      for (; round < rounds; ++round) model.play_round();
      model.compare_everything();
    } catch (const std::exception& error) {
      failure = "round " + std::to_string(round) + ": " + error.what();
    }
  }).join();
  return failure;
}

}  // namespace

TEST_CASE("random nested values agree with naive trees, and all that is constructed is destroyed") {
  const std::uint64_t seed = GENERATE(range(0, 6)) + std::uint64_t{6} * test_seed();
  CAPTURE(seed);
  // This first run makes what the library keeps for the life of the program.
  static const std::string first_failure = play_nested_model(0, 40);
  CAPTURE(first_failure);
  REQUIRE(first_failure.empty());

  const std::size_t before = live_bytes();
  const std::string failure = play_nested_model(seed, 250);
  const std::size_t after = live_bytes();
  CAPTURE(failure);
  REQUIRE(failure.empty());
  REQUIRE(after == before);
}

}  // namespace orrery::test
