#include <set>

#include "town.hpp"

namespace orrery::test {
namespace {

/// Returns the first number that each of two inputs gets, in two ticks, after a restore.
template <class Generator>
std::vector<std::uint64_t> draws_after_restore(std::optional<WorldSecret> secret) {
  App first({.workers = 1, .secret = secret});
  App second({.workers = 1});
  std::vector<std::uint64_t> draws;
  second.on<Bell>(
      [&](Transaction&, const Bell&, Generator random) { draws.push_back(random.next()); });
  restore(second, image_of(first));
  for (int tick = 0; tick < 2; ++tick) {
    second.world().emit_many(std::vector<Bell>(2));
    second.tick();
  }
  return draws;
}

}  // namespace

TEST_CASE("SecureRandom gives the block of ChaCha20 that RFC 8439 lists") {
  WorldSecret key;
  for (std::uint32_t i = 0; i < key.size(); ++i) key[i] = 0x03020100 + i * 0x04040404;
  SecureRandom random(key, 0x4A000000, 0x09000000);
  for (int i = 0; i < 8; ++i) random.next();
  CHECK(random.next() == 0x15593BD1E4E7F110);
  for (int i = 0; i < 6; ++i) random.next();
  CHECK(random.next() == 0x4E3C50A2E883D0CB);
}

TEST_CASE("each input gets its own random numbers, and only the secure ones depend on the secret") {
  const auto plain = draws_after_restore<Random>({});
  CHECK(std::set(plain.begin(), plain.end()).size() == 4);
  CHECK(draws_after_restore<Random>({}) == plain);

  const auto secure = draws_after_restore<SecureRandom>(WorldSecret{1});
  CHECK(std::set(secure.begin(), secure.end()).size() == 4);
  CHECK(draws_after_restore<SecureRandom>(WorldSecret{1}) == secure);
  CHECK(draws_after_restore<SecureRandom>({}) != draws_after_restore<SecureRandom>({}));
}

TEST_CASE("each row of a system gets its own secure numbers") {
  Sim sim(2);
  sim.spawn_numbered(several_chunks);
  sim.app.system("roll").each(
      [](Entity entity, const Health&, SecureRandom random, Commands commands) {
        commands.set(entity, Purse{static_cast<std::int64_t>(random.next())});
      });
  sim.tick();
  std::set<std::int64_t> rolls;
  sim.world.query().each([&](const Purse& purse) { rolls.insert(purse.gold); });
  CHECK(rolls.size() == several_chunks);
}

TEST_CASE("a shuffle makes every order about as often") {
  Random random(1);
  std::map<Numbers, int> counts;
  for (int i = 0; i < 6000; ++i) {
    Numbers cards{1, 2, 3};
    random.shuffle(cards);
    ++counts[cards];
  }
  CHECK(counts.size() == 6);
  for (const auto& [order, count] : counts) CHECK(std::abs(count - 1000) < 100);
}

}  // namespace orrery::test
