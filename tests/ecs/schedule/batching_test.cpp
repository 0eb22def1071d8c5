// Commands that nothing observes are applied in batches, and the others one by one. No result may
// tell the two apart.
#include <orrery/host/checksum.hpp>

#include "../image/restore.hpp"

namespace orrery::test {
namespace {

struct Diary {
  std::string text;
};
ORRERY_COMPONENT(Diary, text);

struct Shelves {
  std::array<std::int32_t, 9> counts{};
};
ORRERY_COMPONENT(Shelves, counts);

void queue_step(Commands commands, Entity entity, std::uint32_t step, int value) {
  const auto real = static_cast<float>(value);
  switch (step) {
    case 0:
      return commands.set(entity, Frozen{});
    case 1:
      return commands.remove<Frozen>(entity);
    case 2:
      return commands.set(entity, Gear{.weight = real, .owner = entity});
    case 3:
      return commands.remove<Gear>(entity);
    case 4:
      return commands.set(entity, Diary{long_text(value)}, Shelves{{value}});
    case 5:
      return commands.remove<Diary>(entity);
    case 6:
      return commands.set(entity, Body{{{real, 1}}, {{2, real}}});
    case 7:
      return commands.remove<Body>(entity);
    default:
      return commands.set(entity, Health{value % 2});
  }
}

/// In each tick, gives some of its entities the same few commands, which a seed chooses.
class RestlessWorld : public Sim {
 public:
  RestlessWorld(std::uint64_t seed, bool tracks_changes) : all_(spawn_numbered(several_chunks)) {
    host::set_secret(app, {});
    app.set_wall_time(0);
    world.define<Frozen, Gear, Diary, Shelves, Body>();
    app.system("stir").run([this, seed](const Tick& tick, Commands commands) {
      stir(Random(seed, tick.number), commands);
    });
    if (!tracks_changes) return;
    app.system("changed", Phase::late_update).changed<Health>().each([this](Entity entity) {
      seen.push_back(entity);
    });
    app.system("added", Phase::pre_render).added<Gear>().each([this](Entity entity) {
      seen.push_back(entity);
    });
  }

  void observe_everything() {
    for (const Type* type : world.types()) {
      for (const Trigger::On on : {Trigger::On::added, Trigger::On::removed}) {
        world.observe("host", {on, type}, [](const Notification&) {});
      }
    }
  }

  std::uint64_t checked_tick(bool digests) {
    seen.clear();
    const auto run = [this] {
      tick();
      order = world.select({});
    };
    if (digests) return host::checksum_of_changes(app, run).total;
    run();
    return 0;
  }

  /// The entities in the order of their rows, and those that the change filters saw in this tick.
  Entities order;
  Entities seen;

 private:
  void stir(Random random, Commands commands) {
    std::vector<std::uint32_t> steps(1 + random.below(3));
    for (std::uint32_t& step : steps) step = random.below(9);
    // The order of rows gives long batches, and any other order short ones.
    Entities chosen = random.chance(0.7F) ? order : all_;
    if (random.chance(0.2F)) random.shuffle(chosen);
    const float share = std::array{0.02F, 0.3F, 1.0F}[random.below(3)];
    for (const Entity entity : chosen) {
      if (!random.chance(share)) continue;
      if (random.chance(0.002F)) commands.despawn(entity);
      const auto value = static_cast<int>(random.below(1000));
      for (const std::uint32_t step : steps) queue_step(commands, entity, step, value);
      if (random.chance(0.01F)) queue_step(commands, entity, random.below(9), value);
    }
  }

  Entities all_;
};

}  // namespace

TEST_CASE("commands in batches leave the rows, changes and checksum that they do one by one") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    RestlessWorld batched(seed, seed % 2 == 0);
    RestlessWorld one_by_one(seed, seed % 2 == 0);
    one_by_one.observe_everything();
    for (int tick = 0; tick < 20; ++tick) {
      CAPTURE(seed, tick);
      REQUIRE(batched.checked_tick(tick % 2 == 0) == one_by_one.checked_tick(tick % 2 == 0));
      REQUIRE((batched.order == one_by_one.order));
      REQUIRE((batched.seen == one_by_one.seen));
      // An image also has the change ticks, and the bounds on them that decide how jobs are
      // numbered.
      REQUIRE((image_of(batched.app) == image_of(one_by_one.app)));
      for (std::size_t i = 0; i < batched.order.size(); i += 17) {
        const Entity entity = batched.order[i];
        REQUIRE(batched.world.get<Health>(entity).current ==
                one_by_one.world.get<Health>(entity).current);
      }
    }
  }
}

}  // namespace orrery::test
