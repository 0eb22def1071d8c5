// Pays one entity among many. Each flavour is another build of it. The flavour "fast_math" wrote
// tests/e2e/stored/v1-payroll, so what that one computes must never change.

#include <cstdio>
#include <optional>
#include <orrery/orrery.hpp>

#include "flavour.hpp"

/// Null unless the plugin is linked with its library.
extern "C" [[gnu::weak, gnu::visibility("default")]] int payroll_bonus();

namespace payroll {

using namespace orrery;

struct Purse {
  std::int32_t gold = 0;
};
ORRERY_COMPONENT(Purse, gold);

struct Badge {
  std::int32_t rank = 0;
};
ORRERY_COMPONENT(Badge, rank);

struct Drift {
  float speed = 2e-38F;
};
ORRERY_COMPONENT(Drift, speed);

/// How many changes each query has seen.
struct Audit {
  std::uint32_t purses = 0;
  std::uint32_t badges = 0;
};
ORRERY_RESOURCE(Audit, purses, badges);

struct Pay {
  Entity payee;
};
ORRERY_INPUT(Pay, payee);

void add_audit(App& app) {
  std::optional<Query<>> badges;
  if (flavour_is("badges")) badges = app.world().query().changed<Badge>();
  app.system("audit", Phase::post_update)
      .run([badges, purses = app.world().query().changed<Purse>()](World& world) {
        Audit& audit = world.resource<Audit>();
        audit.purses += Query(purses).entities().size();
        if (badges) audit.badges += Query(*badges).entities().size();
      });
}

void build(App& app) {
  if (flavour_is("fast_build")) flush_tiny_numbers();
  const int staff = app.setting("staff", 3);
  const int wage =
      (flavour_is("generous") ? 200 : 100) + (payroll_bonus == nullptr ? 0 : payroll_bonus());
  app.system("hire", Phase::startup).run([staff](World& world) {
    for (int i = 0; i < staff; ++i) world.spawn(Purse{}, Badge{}, Drift{});
  });
  app.system("pay", Phase::pre_update).run([wage](Events<Pay> payments, Lookup<Purse> purses) {
    for (const auto& pay : payments) {
      purses.modify(pay->payee, [&](Purse& purse) { purse.gold += wage; });
      if (flavour_is("verbose")) std::fputs("paid a wage\n", stderr);
    }
  });
  app.system("slow_down").each([](Drift& drift) { drift.speed *= 0.9F; });
  app.system("remember").run([](World& /*world*/) {
    if (!flavour_is("thread_local")) return;
    thread_local std::string last_words;
    last_words = "a destructor keeps the library loaded";
  });
  add_audit(app);
}

}  // namespace payroll

ORRERY_PLUGIN("payroll", payroll::build);
