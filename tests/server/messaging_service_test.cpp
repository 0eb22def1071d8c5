#include <orrery/v1/worlds.pb.h>

#include "../catch.hpp"
#include "running_daemon.hpp"

namespace orrery::server {
namespace {

/// Knows 3,000 worlds, whose errors are long and not UTF-8. Only the last two need an operator.
class CrowdedHost final : public MessageHost {
 public:
  [[nodiscard]] std::vector<WorldInfo> worlds() const override {
    std::vector<WorldInfo> all;
    for (int number = 1000; number < 4000; ++number) {
      all.push_back({.name = fmt::format("w{}", number),
                     .address = std::string(300, '\xFF'),
                     .waiting = number == 3998 ? 1U : 0U,
                     .mismatched = number == 3999,
                     .error = std::string(2000, '\xFF')});
    }
    return all;
  }

  void on_lead() override {}
  void on_step_down() override {}
  std::shared_ptr<const MessageBatch> take_batch() override { return nullptr; }
  void on_commit(const Commit& /*commit*/) override {}
  void on_second() override {}
  [[nodiscard]] std::string players_url_of(const std::string& /*world*/) const override {
    return {};
  }
  Resolution resolve(Decision /*decision*/, const std::string& /*world*/) override { return {}; }
};

TEST_CASE("ListWorlds fits one response, and keeps the worlds that need an operator") {
  CrowdedHost host;
  RunningDaemon running([](App&) {});
  Node& node = running.daemon.node();
  node.inbox().push([&] { node.serve_messages(host); });

  const auto listed = next_from<v1::ListWorldsResponse>(*running.send("ListWorlds"));
  REQUIRE(listed.worlds_size() == 1000);
  CHECK(listed.omitted() == 2000);
  CHECK(listed.worlds(998).name() == "w3998");
  CHECK(listed.worlds(999).name() == "w3999");
}

TEST_CASE("ResolveWorld needs a decision, and a name that a world could have") {
  RunningDaemon running([](App&) {});
  const auto code_of = [&](const char* request) {
    return running.send("ResolveWorld", encoded<v1::ResolveWorldRequest>(request))->status().code;
  };
  for (const char* request : {"", "claim: false", "forget: ''", "abandon: 'South'"}) {
    CHECK(code_of(request) == Code::invalid_argument);
  }
  CHECK(code_of("abandon: 'south'") == Code::failed_precondition);
}

}  // namespace
}  // namespace orrery::server
