#include "../catch.hpp"
#include "hive.hpp"
#include "simulated_disk.hpp"

namespace orrery::server {

TEST_CASE("the nested writes that seed the fuzzers are accepted, and replay") {
  SimulatedFolder folder;
  std::optional<TestNode> node(std::in_place, Settings{.workers = 1}, folder.open(),
                               nested_hive_version);
  node->open();
  Random random(1);
  int accepted = 0;
  for (int round = 0; round < 30; ++round) {
    node->submit(nested_hive_request(random, node->state().world()),
                 [&](const Status& status, const auto&) { accepted += status.ok() ? 1 : 0; });
    node->tick();
    node->run_all_tasks();
  }
  node->persistence()->journal().flush();
  node->run_all_tasks();
  CHECK(accepted == 30);

  const std::uint64_t fingerprint = node->fingerprint();
  node.emplace(Settings{.workers = 1}, folder.open(), nested_hive_version);
  node->open();
  CHECK(node->fingerprint() == fingerprint);
}

}  // namespace orrery::server
