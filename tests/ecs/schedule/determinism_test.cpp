#include "busy_game.hpp"
#include "sim.hpp"

namespace orrery::test {

TEST_CASE("a busy game has the same hash and row order at 1, 2 and 8 workers") {
  const std::size_t chunk_bytes = GENERATE(16 << 10, 1 << 20);
  const auto play = [&](std::size_t workers) {
    Sim sim(workers, {.chunk_bytes = chunk_bytes});
    build_busy_game(sim.app, several_chunks);
    std::vector<std::uint64_t> hashes;
    for (int number = 1; number <= 30; ++number) {
      sim.tick();
      if (number % 10 == 0) hashes.push_back(sim.world.hash());
    }
    const Entities entities = sim.world.query().entities();
    CHECK(std::ranges::max(entities).generation() > 1);
    CHECK(sim.world.stats().events_cancelled > 0);
    CHECK(sim.world.stats().relations > 0);
    return std::pair(hashes, entities);
  };
  const auto alone = play(1);
  CHECK(play(2) == alone);
  CHECK(play(8) == alone);
}

}  // namespace orrery::test
