// Game code that meets the faults which a journal of format 1 replays with. It wrote
// stored/v1-mishaps, so its rules and names are fixed. Each fault needs an input or a tick that
// only that journal holds, so the ticks after the journal meet none.

#include <cstdint>
#include <orrery/orrery.hpp>
#include <stdexcept>

namespace mishaps {

using namespace orrery;

constexpr std::uint32_t unlucky = 13;

// A row that throws ends its job, so the job's later rows miss their turn.

struct Gear {
  std::uint32_t number = 0;
  std::uint32_t turns = 0;
};
ORRERY_COMPONENT(Gear, number, turns);

struct Mill {
  std::uint32_t turned = 0;
  std::uint64_t all_turns = 0;
};
ORRERY_RESOURCE(Mill, turned, all_turns);

struct Scratched {};
ORRERY_COMPONENT(Scratched);

void add_throwing_rows(App& app) {
  // The first job has 1,024 rows, so there are two.
  app.system("cut_gears", Phase::startup).run([](Commands commands) {
    for (std::uint32_t number = 0; number < 1100; ++number) commands.spawn(Gear{number});
  });
  app.system("turn_gears")
      .every_ticks(10)
      .each([](const Tick& tick, Entity entity, Gear& gear, Count<&Mill::turned> turned,
               Commands commands) {
        ++gear.turns;
        turned.add();
        const bool jams = (tick.number == 100 && gear.number % 400 == 300) ||
                          (tick.number == 110 && gear.number == 1050);
        if (!jams) return;
        commands.set(entity, Scratched{});
        throw std::runtime_error("jammed");
      });
  app.system("count_turns", Phase::post_update).every_ticks(10).run([](Mill& mill) {
    mill.all_turns += mill.turned;
  });
}

// A placeholder that a second system copies stays a placeholder. Once it is back in a component
// that the first system writes, it becomes that system's next spawn.

struct Summoner {
  std::uint64_t summons_in_tick = 0;
  Entity pet;
  Entity heirloom;
};
ORRERY_COMPONENT(Summoner, summons_in_tick, pet, heirloom);

struct Portrait {
  Entity pet;
};
ORRERY_COMPONENT(Portrait, pet);

struct Pet {
  Entity owner;
};
ORRERY_COMPONENT(Pet, owner);

void add_copied_placeholders(App& app) {
  app.system("summon").each(
      [](const Tick& tick, Entity entity, Summoner& summoner, Commands commands) {
        if (tick.number == summoner.summons_in_tick) summoner.pet = commands.spawn(Pet{entity});
      });
  app.system("paint").each([](const Tick& tick, const Summoner& summoner, Portrait& portrait) {
    if (tick.number == summoner.summons_in_tick) portrait.pet = summoner.pet;
  });
  app.system("bequeath", Phase::post_update)
      .each([](const Tick& tick, Summoner& summoner, const Portrait& portrait) {
        if (tick.number == summoner.summons_in_tick) summoner.heirloom = portrait.pet;
      });
}

// A plain reader that throws accepts the input in hand, and reads the unread rest a tick later. A
// deciding reader that throws fails the rest with the culprit's message.

struct Tip {
  std::uint32_t coins = 0;
};
ORRERY_INPUT(Tip, coins);

struct Bid {
  std::uint32_t coins = 0;
};
ORRERY_INPUT(Bid, coins);

struct Till {
  std::uint32_t tips = 0;
  std::uint64_t last_tip_tick = 0;
  std::uint32_t bids = 0;
};
ORRERY_RESOURCE(Till, tips, last_tip_tick, bids);

void add_throwing_readers(App& app) {
  app.system("take_tips", Phase::pre_update)
      .run([](Events<const Tip> tips, const Tick& tick, Till& till) {
        for (const Tip& tip : tips) {
          if (tip.coins == unlucky) throw std::runtime_error("an unlucky tip");
          till.tips += tip.coins;
          till.last_tip_tick = tick.number;
        }
      });
  app.system("take_bids").run([](Events<Bid> bids, Till& till) {
    for (const auto& bid : bids) {
      if (bid->coins == unlucky) throw std::runtime_error("an unlucky bid");
      till.bids += bid->coins;
    }
  });
}

// At the entity limit, a purchase is accepted and paid for, and its spawn is dropped.

struct Buy {
  std::uint32_t price = 0;
};
ORRERY_INPUT(Buy, price);

struct Purse {
  std::uint32_t gold = 1000;
};
ORRERY_RESOURCE(Purse, gold);

struct Sword {
  std::uint32_t price = 0;
};
ORRERY_COMPONENT(Sword, price);

void add_shop(App& app) {
  app.system("sell_swords").run([](Events<Buy> buys, Purse& purse, Commands commands) {
    for (const auto& buy : buys) {
      purse.gold -= buy->price;
      commands.spawn(Sword{buy->price});
    }
  });
  // The new sword's id shows what the dropped spawns left on the free list.
  app.system("reforge_swords")
      .every_ticks(250)
      .each([](Entity entity, const Sword& sword, Commands commands) {
        commands.despawn(entity);
        commands.spawn(sword);
      });
}

// A write may hold 2^53 as a number, which 2^53 + 1 rounds to, and an enum value that has no name.

enum class Metal : std::uint8_t { tin, iron, gold };

struct Token {
  std::uint64_t serial = 0;
  Metal metal = Metal::tin;
};
ORRERY_COMPONENT(Token, serial, metal);

struct Mint {
  std::uint64_t serial = 0;
};
ORRERY_INPUT(Mint, serial);

void add_mint(App& app) {
  app.system("mint_tokens").run([](Events<const Mint> mints, Commands commands) {
    for (const Mint& mint : mints) commands.spawn(Token{mint.serial});
  });
}

void build(App& app) {
  add_throwing_rows(app);
  add_copied_placeholders(app);
  add_throwing_readers(app);
  add_shop(app);
  add_mint(app);
}

}  // namespace mishaps

ORRERY_PLUGIN("mishaps", mishaps::build);
