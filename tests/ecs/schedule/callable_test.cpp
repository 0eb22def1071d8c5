#include <cstdint>
#include <memory>

#include "sim.hpp"

namespace orrery::test {

TEST_CASE("a callable's captures live as long as its system or query, and are destroyed once") {
  const auto calls = std::make_shared<int>(0);
  {
    Sim sim;
    sim.spawn_numbered(1);
    sim.app.system("moved").run([owned = std::make_unique<int>(10), calls] { *calls += *owned; });
    auto query = sim.world.query().where([calls](const Health&) { return ++*calls > 0; });
    CHECK(calls.use_count() == 3);
    sim.tick();
    CHECK(query.count() == 1);
    CHECK(*calls == 11);
  }
  CHECK(calls.use_count() == 1);
}

TEST_CASE_METHOD(Sim, "a callable's captures keep their values and their alignment") {
  struct alignas(256) Aligned {
    int value = 7;
  };
  std::uintptr_t address = 1;
  int seen = 0;
  app.system("aligned").run([aligned = Aligned{}, &address, &seen] {
    address = reinterpret_cast<std::uintptr_t>(&aligned);
    seen = aligned.value;
  });
  tick();
  CHECK(address % 256 == 0);
  CHECK(seen == 7);
}

}  // namespace orrery::test
