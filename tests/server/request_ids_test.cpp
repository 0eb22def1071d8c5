#include "state/request_ids.hpp"

#include "../catch.hpp"

namespace orrery::server {
namespace {

void remember(RequestIds& ids, const std::string& id, std::size_t spawned = 0) {
  ids.open(id, {}, 1);
  ids.complete(id, std::make_shared<Outcome>(Outcome{.spawned = std::vector<Entity>(spawned)}));
}

bool knows(RequestIds& ids, const std::string& id) {
  return ids.find({.request_id = id}) != nullptr;
}

TEST_CASE("the oldest request ids go first, by count and by the size of their responses") {
  RequestIds ids({.count = 2, .outcome_bytes = 10'000});
  for (const char* id : {"a", "b", "c"}) remember(ids, id);
  CHECK_FALSE(knows(ids, "a"));
  CHECK(knows(ids, "b"));

  remember(ids, "large", 1000);
  remember(ids, "larger", 1001);
  CHECK_FALSE(knows(ids, "large"));
  CHECK(knows(ids, "larger"));
}

TEST_CASE("a request id that waits for a tick is never forgotten") {
  RequestIds ids({.count = 1});
  ids.open("pending", {}, 1);
  for (const char* id : {"a", "b", "c"}) remember(ids, id);
  REQUIRE(knows(ids, "pending"));

  ids.complete("pending", std::make_shared<Outcome>(Outcome{.despawned = 7}));
  CHECK(ids.find({.request_id = "pending"})->outcome->despawned == 7);
}

}  // namespace
}  // namespace orrery::server
