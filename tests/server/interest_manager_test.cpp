#include "views/interest_manager.hpp"

#include <orrery/orrery.hpp>

#include "../catch.hpp"

namespace orrery::server {

struct Tenant {
  std::int32_t indexed = 0;
  std::int32_t plain = 0;
};
ORRERY_COMPONENT(Tenant, indexed, plain);

struct Seat {
  float x = 0;
  float y = 0;
};
ORRERY_COMPONENT(Seat, x, y);

namespace {

void build_tenants(App& app) {
  app.index<&Tenant::indexed>();
  for (std::int32_t i = 0; i < 2000; ++i) app.world().spawn(Tenant{std::min(i, 100), i});
}

void build_seats(App& app) {
  app.world().spawn_many(40'000, [](std::size_t i) {
    const std::size_t row = i / 200;
    return Seat{static_cast<float>(i % 200), static_cast<float>(row)};
  });
}

/// Tells which plan the interest manager takes for a view. It has no room for a region's copy.
class PlanSpy final : InterestManager::Listener {
 public:
  explicit PlanSpy(void (*build)(App&)) : plugin_{.entry = {.name = "game", .build = build}} {}

  [[nodiscard]] FieldRef field(const char* name) const { return state_.world().field(name); }

  std::string plan_for(const View& view) {
    const std::array<const View*, 1> views{&view};
    manager_.find(views, *this);
    return std::exchange(plan_, {});
  }

  /// The entities that the latest sweep found.
  std::size_t hits = 0;

 private:
  [[nodiscard]] bool wants(std::size_t /*view*/) const override { return true; }
  void spent(std::size_t /*view*/, Duration /*time*/) override {}
  void found(std::size_t /*view*/, std::vector<Entity> entities) override {
    plan_ += "selected " + std::to_string(entities.size());
  }
  void swept(std::size_t /*view*/, const SweepResult& result, std::size_t query) override {
    plan_ += "swept";
    hits = result.hits(query);
  }
  void deferred(std::size_t view, const std::shared_ptr<const SweepResult>& result,
                std::size_t query) override {
    swept(view, *result, query);
  }
  void matched(std::span<const std::size_t> /*views*/, const Matches& matches) override {
    plan_ += "copied " + std::to_string(matches.total);
  }
  bool matched_around(std::span<const std::size_t> /*views*/, std::span<const Sphere> /*spheres*/,
                      std::span<const FieldRef> /*axes*/, const Matches& /*matches*/) override {
    plan_ = "no copy, ";
    return false;
  }

  const Settings settings_{.workers = 1};
  const LoadedPlugin plugin_;
  StateMachine state_{std::make_unique<Game>(settings_, std::span(&plugin_, 1)), {}};
  Count gauge_ = 0;
  Budget budget_{gauge_, 64 * mebibyte, "responses", "limits.response_bytes"};
  InterestManager manager_{state_, budget_};
  std::string plan_;
};

TEST_CASE("a view takes its entities from an index if they are few, and else from a sweep") {
  PlanSpy spy(build_tenants);
  const auto plan_for = [&](const char* field, std::int32_t value) {
    View view;
    view.read.selector.where = {{spy.field(field), Comparison::Op::equal, value}};
    return spy.plan_for(view);
  };
  CHECK(plan_for("Tenant.indexed", 7) == "selected 1");
  CHECK(plan_for("Tenant.plain", 7) == "swept");
  CHECK(plan_for("Tenant.indexed", 100) == "swept");
}

TEST_CASE("a view of much of a large world is left to a copy") {
  PlanSpy spy(build_seats);
  View view;
  CHECK(spy.plan_for(view) == "copied 40000");
  view.read.selector.where = {{spy.field("Seat.x"), Comparison::Op::greater_equal, 0.0F},
                              {spy.field("Seat.x"), Comparison::Op::less, 100.0F}};
  CHECK(spy.plan_for(view) == "copied 20000");
}

TEST_CASE("a view of the nearest sweeps little more than it keeps, once it has had a frame") {
  PlanSpy spy(build_seats);
  View view;
  Region& region = view.region.emplace(Region{.axes = {spy.field("Seat.x"), spy.field("Seat.y")},
                                              .sphere = {{100, 100}, 1000},
                                              .nearest = 100});
  CHECK(spy.plan_for(view) == "no copy, selected 100");
  CHECK(spy.plan_for(view) == "swept");
  CHECK((spy.hits >= 100 && spy.hits < 200));

  // In a corner the same radius holds too few, and from far outside it holds none.
  region.sphere.center = {0, 0};
  CHECK(spy.plan_for(view) == "swept");
  CHECK(spy.hits >= 100);
  region.sphere.center = {-500, 0};
  CHECK(spy.plan_for(view) == "no copy, selected 100");
}

}  // namespace
}  // namespace orrery::server
