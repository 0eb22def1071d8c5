// Defines a small world that does not move, with every type of field, and with HTML markup wherever
// a string can appear.

#include <chrono>
#include <cstdlib>
#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>
#include <thread>

namespace oddities {

using namespace orrery;

constexpr const char* markup = "<img src=x onerror=alert(1)>";

/// The map must not take this for the position, although it sorts first and has an x and a y.
struct Acceleration {
  Vec2 linear;
};
ORRERY_COMPONENT(Acceleration, linear);

struct Location {
  Vec2 at;
};
ORRERY_COMPONENT(Location, at);

struct Heat {
  float degrees = 0;
};
ORRERY_COMPONENT(Heat, degrees);

struct Marked {};
ORRERY_COMPONENT(Marked);

/// Has a field of every type, with values that are easy to round or to escape wrongly.
struct Sampler {
  bool flag = false;
  std::int8_t tiny = 0;
  std::int64_t big = INT64_MIN + 1;
  std::uint64_t huge = UINT64_MAX - 1;
  float single = 0.1F;
  double precise = 0.1 + 0.2;
  Entity link;
  std::string text = markup;
  Bytes blob;
};
ORRERY_SPARSE_COMPONENT(Sampler, flag, tiny, big, huge, single, precise, link, text, blob);

struct Owes {
  std::int32_t amount = 7;
  std::string why = "lunch";
};
ORRERY_RELATION(Owes, amount, why);

/// Lets a test make a tick slow or make a system throw.
struct Mischief {
  std::uint32_t delay_ms = 0;
  bool fail = false;
};
ORRERY_RESOURCE(Mischief, delay_ms, fail);

struct Reminder {
  std::string text = markup;
};
ORRERY_EVENT(Reminder, text);

/// Lets a test crash the daemon.
struct Doom {
  bool now = false;
};
ORRERY_RESOURCE(Doom, now);

struct Knock {
  bool polite = false;
};
ORRERY_INPUT(Knock, polite);

void populate(World& world) {
  const Entity middle = world.spawn(Location{{0, 0}}, Heat{10}, Acceleration{}, Sampler{});
  const Entity east = world.spawn(Location{{100, 50}}, Heat{90}, Marked{});
  world.spawn(Location{{-100, -50}});
  world.relate(middle, east, Owes{});
  world.every(std::chrono::minutes(1), Reminder{}, east);
  world.after(std::chrono::seconds(30), Reminder{"tea"});
}

void build(App& app) {
  app.system("populate", Phase::startup).run([](World& world) { populate(world); });
  app.on<Reminder>([](Transaction& /*tx*/, const Reminder& /*reminder*/) {});
  app.on<Knock>([](Transaction& tx, const Knock& knock) {
    if (!knock.polite) tx.refuse(markup);
  });
  app.system("stall", Phase::pre_update).run([](const Mischief& mischief) {
    std::this_thread::sleep_for(std::chrono::milliseconds(mischief.delay_ms));
  });
  app.system("warm").each([](Heat& /*heat*/) {});
  app.system("feel").each([](const Heat& /*heat*/) {});
  app.system("trip").run([](const Mischief& mischief) {
    if (mischief.fail) throw std::runtime_error(markup);
  });
  app.system("doom").run([](const Doom& doom) {
    if (doom.now) std::abort();
  });
  app.system("lock", Phase::post_update).run([](const Mischief& /*mischief*/) {});
  app.system("leave", Phase::post_update).after("lock").run([](const Mischief& /*mischief*/) {});
  app.system("sweep", Phase::post_update).run([](World& /*world*/) {});
}

}  // namespace oddities

ORRERY_PLUGIN("oddities", oddities::build, oddities::markup);
