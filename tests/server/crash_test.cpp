#include "crash_simulation.hpp"

#ifdef __SANITIZE_ADDRESS__
// Protobuf leaks a new element if the array that is to hold it cannot grow.
extern "C" const char* __lsan_default_suppressions() { return "leak:RepeatedPtrField*::Add"; }
#endif

namespace orrery::server {
namespace {

// The whole searches would take minutes under a sanitizer, which gets a sample of each.
#ifdef __SANITIZE_ADDRESS__
constexpr int search_step = 7;
#else
constexpr int search_step = 1;
#endif

}  // namespace

TEST_CASE(
    "a thousand crashes lose no acknowledged write, and each recovery equals an unbroken run") {
  Tally tally;
  // A longer search is a matter of --rng-seed.
  for (std::uint64_t seed = 0; seed < 125; seed += search_step) {
    CAPTURE(seed);
    CrashSimulation simulation(seed + std::uint64_t{test_seed()} * 125, tally);
    for (int crash = 0; crash < 8; ++crash) simulation.run_and_crash();
    simulation.check_final_recovery();
  }
  if (search_step > 1) return;
  CHECK(tally["crashes"] == 1000);
  for (const char* what : {"tails lost", "retries", "reloads", "repairs", "UNAVAILABLE",
                           "upgrades at a start", "stored builds loaded", "blames", "poison failed",
                           "stings accepted", "stings refused", "bites suspended"}) {
    CAPTURE(what);
    CHECK(tally[what] >= 10);
  }
}

TEST_CASE("whichever allocation fails, a change is whole or not made, and the world comes back") {
  Tally tally;
  for (std::int64_t successes = 0;; successes += search_step) {
    CAPTURE(successes);
    CrashSimulation simulation(test_seed(), tally);
    const bool failed = simulation.run_with_failed_allocation(successes);
    simulation.check_final_recovery();
    if (!failed) break;
  }
  CHECK(tally["deaths"] >= 100 / search_step);
  CHECK(tally["failures survived"] >= 100 / search_step);
}

}  // namespace orrery::server
