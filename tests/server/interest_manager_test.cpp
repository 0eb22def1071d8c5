#include "views/interest_manager.hpp"

#include <orrery/orrery.hpp>

#include "../catch.hpp"

namespace orrery::server {

struct Tenant {
  std::int32_t indexed = 0;
  std::int32_t plain = 0;
};
ORRERY_COMPONENT(Tenant, indexed, plain);

namespace {

void build_tenants(App& app) {
  app.index<&Tenant::indexed>();
  for (std::int32_t i = 0; i < 2000; ++i) app.world().spawn(Tenant{std::min(i, 100), i});
}

TEST_CASE("a view takes its entities from an index if they are few, and else from a sweep") {
  const Settings settings{.workers = 1};
  const LoadedPlugin plugin{.entry = {.name = "game", .build = build_tenants}};
  StateMachine state(std::make_unique<Game>(settings, std::span(&plugin, 1)), {});
  Count gauge = 0;
  Budget budget(gauge, 64 * mebibyte, "responses", "limits.response_bytes");
  InterestManager manager(state, budget);

  const auto plan_for = [&](const char* field, std::int32_t value) {
    View view;
    view.read.selector.where = {{state.world().field(field), Comparison::Op::equal, value}};
    std::string plan;
    const auto swept = [&](auto&&...) { plan = "swept"; };
    const auto found = [&](std::size_t /*view*/, const std::vector<Entity>& entities) {
      plan = "selected " + std::to_string(entities.size());
    };
    const std::array<const View*, 1> views{&view};
    manager.find(views, {[](std::size_t /*view*/) { return true; }, found, swept, swept});
    return plan;
  };
  CHECK(plan_for("Tenant.indexed", 7) == "selected 1");
  CHECK(plan_for("Tenant.plain", 7) == "swept");
  CHECK(plan_for("Tenant.indexed", 100) == "swept");
}

}  // namespace
}  // namespace orrery::server
