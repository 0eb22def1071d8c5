// A herd simulation whose values depend on every order that a replay must keep: of rows, jobs,
// commands, events, links and ids. It wrote stored/v1-meadow, so its rules and names are fixed.

#include <array>
#include <bit>
#include <cstdint>
#include <orrery/orrery.hpp>
#include <string>

namespace meadow {

using namespace orrery;

struct Body {
  Vec2 at;
  Vec2 velocity;
};
ORRERY_COMPONENT(Body, at, velocity);

struct Energy {
  float left = 50;
};
ORRERY_COMPONENT(Energy, left);

/// Makes an animal's row 227 bytes, so that a chunk of 128 KiB holds 576 animals, or 448 that are
/// asleep. A capacity that counted this struct's padding would differ.
struct Genes {
  std::uint8_t generation = 0;
  std::array<std::uint64_t, 24> alleles{};
  std::uint32_t born = 0;
  std::uint16_t herd = 0;
};
ORRERY_COMPONENT(Genes, generation, alleles, born, herd);

struct Hungry {};
ORRERY_COMPONENT(Hungry);

struct Asleep {
  std::uint16_t naps_left = 0;
};
ORRERY_COMPONENT(Asleep, naps_left);

struct Pollen {
  float weight = 0;
};
ORRERY_COMPONENT(Pollen, weight);

struct Name {
  std::string text;
};
ORRERY_SPARSE_COMPONENT(Name, text);

struct Herd {
  std::string name;
  Entity founder;
};
ORRERY_SPARSE_COMPONENT(Herd, name, founder);

struct MemberOf {};
ORRERY_CASCADING_RELATION(MemberOf);

struct Follows {
  float trust = 0;
};
ORRERY_RELATION(Follows, trust);

struct Totals {
  float energy = 0;
  float pollen = 0;
  std::uint32_t animals = 0;
};
ORRERY_RESOURCE(Totals, energy, pollen, animals);

struct Climate {
  float growth = 1;
};
ORRERY_RESOURCE(Climate, growth);

/// Each field digests a sequence, so a difference in any tick lasts, and its field names the cause.
struct History {
  std::uint64_t energy_sums = 0;
  std::uint64_t pollen_sums = 0;
  std::uint64_t bites = 0;
  std::uint64_t links = 0;
  std::uint64_t renames = 0;
  std::uint64_t deaths = 0;
};
ORRERY_RESOURCE(History, energy_sums, pollen_sums, bites, links, renames, deaths);

struct Bite {
  Entity biter;
  Entity victim;
  float amount = 0;
};
ORRERY_EVENT(Bite, biter, victim, amount);

struct Released {
  Entity herd;
};
ORRERY_STRUCT(Released, herd);

struct Release {
  using Reply = Released;
  std::string name;
  std::uint32_t animals = 0;
};
ORRERY_INPUT(Release, name, animals);

constexpr std::uint32_t herd_size = 50;
constexpr std::uint32_t population = 1500;
/// Enough rows for jobs of every size, and for systems to be fused.
constexpr std::uint32_t pollen_grains = 87'000;
constexpr std::uint64_t ticks_between_blooms = 500;

void append(std::uint64_t& digest, std::uint64_t value) {
  digest = (std::rotl(digest, 5) ^ value) * 0x100000001B3 + 1;
}

Entity found_herd(const std::string& name, std::uint32_t animals, const Tick& tick,
                  Commands commands, Random& random) {
  const Entity herd = commands.spawn();
  Genes genes{.born = static_cast<std::uint32_t>(tick.number),
              .herd = static_cast<std::uint16_t>(random.below(1000))};
  Entity founder;
  for (std::uint32_t i = 0; i < animals; ++i) {
    const Body body{{random.uniform(-100, 100), random.uniform(-100, 100)}, {}};
    const Energy energy{random.uniform(20, 80)};
    genes.alleles.at(i % genes.alleles.size()) = random.below(4);
    const Entity animal = commands.spawn(body, energy, genes);
    commands.relate<MemberOf>(animal, herd);
    if (i == 0) founder = animal;
    if (i % 3 == 1) commands.relate(animal, founder, Follows{random.uniform()});
    if (i % 8 == 0) commands.set(animal, Name{name + " " + std::to_string(i)});
  }
  commands.set(herd, Herd{name, founder});
  return herd;
}

void settle(const Tick& tick, Commands commands, Random random) {
  for (std::uint32_t i = 0; i < population / herd_size; ++i) {
    found_herd("first " + std::to_string(i), herd_size, tick, commands, random);
  }
}

void release_herds(Events<Release> releases, const Tick& tick, Commands commands, Random random) {
  for (const auto& release : releases) {
    if (release->animals == 0) {
      release.cancel("a herd needs an animal");
    } else {
      release.reply({found_herd(release->name, release->animals, tick, commands, random)});
    }
  }
}

void roam(const Tick& tick, const Climate& climate, Body& body, Energy& energy, Random random,
          Sum<&Totals::energy> total, Count<&Totals::animals> animals) {
  body.velocity = body.velocity * 0.9F + Vec2{random.uniform(-1, 1), random.uniform(-1, 1)};
  body.at += body.velocity * tick.dt;
  energy.left += random.uniform(-2, 2 * climate.growth);
  total.add(energy.left);
  animals.add();
}

void change_state(Row animal, const Energy& energy, const Asleep* asleep, Commands commands,
                  Random random) {
  if (energy.left <= 0 || random.chance(0.004F)) animal.despawn();
  if (energy.left < 25) {
    commands.set(animal, Hungry{});
  } else if (energy.left > 30) {
    commands.remove<Hungry>(animal);
  }
  if (asleep == nullptr) {
    if (random.chance(0.1F))
      commands.set(animal, Asleep{static_cast<std::uint16_t>(random.below(14))});
  } else if (asleep->naps_left == 0) {
    commands.remove<Asleep>(animal);
  } else {
    commands.set(animal, Asleep{static_cast<std::uint16_t>(asleep->naps_left - 1)});
  }
}

void breed(Entity parent, const Tick& tick, const Totals& totals, const Body& body,
           const Genes& genes, const Name* name, Relations<const MemberOf> herds, Commands commands,
           Random random) {
  if (totals.animals >= population || !random.chance(0.05F)) return;
  Genes inherited = genes;
  ++inherited.generation;
  inherited.born = static_cast<std::uint32_t>(tick.number);
  const std::uint32_t mutated = random.below(inherited.alleles.size());
  inherited.alleles.at(mutated) = random.below(4);

  const Entity child = commands.spawn(body, Energy{}, inherited);
  commands.relate<MemberOf>(child, herds.target(parent));
  commands.relate(child, parent, Follows{random.uniform()});
  commands.relate(parent, child, Follows{1});
  if (name != nullptr) commands.set(child, Name{name->text + " the younger"});
}

void bite(Entity animal, Relations<const Follows> follows, Emitter<Bite> bites, Commands commands,
          Random random) {
  for (const auto link : follows.from(animal)) {
    if (random.chance(0.2F)) bites.emit({animal, link.target, 5 * link.value.trust});
    if (random.chance(0.01F)) commands.unrelate<Follows>(animal, link.target);
  }
}

void suffer_bites(Events<Bite> bites, Lookup<Energy> energies, Lookup<const Asleep> sleepers,
                  Commands commands) {
  for (const auto& event : bites) {
    if (sleepers.has(event->victim)) {
      event.cancel("asleep");
      continue;
    }
    energies.try_modify(event->victim,
                        [&](Energy& energy) { energy.left = energy.left * 0.99F - event->amount; });
    if (event->amount > 4.9F) {
      commands.set(event->victim, Name{"bitten by " + std::to_string(event->biter.id())});
    }
  }
}

void scatter_herds(Row row, const Herd& /*herd*/, Random random) {
  if (random.chance(0.02F)) row.despawn();
}

void bloom(const Tick& tick, Commands commands, Random random) {
  if (tick.number % ticks_between_blooms != 0) return;
  for (std::uint32_t i = 0; i < pollen_grains; ++i) commands.spawn(Pollen{random.uniform(1, 9)});
}

/// The signs alternate, so that the total stays small enough to show each job's rounding.
void blow_pollen(Row grain, Pollen& pollen, Sum<&Totals::pollen> total) {
  total.add(grain.entity().index() % 2 == 0 ? pollen.weight : -pollen.weight);
  pollen.weight *= 0.3F;
  if (pollen.weight < 0.5F) grain.despawn();
}

void add_history(App& app) {
  app.system("note_sums", Phase::post_update).run([](const Totals& totals, History& history) {
    append(history.energy_sums, std::bit_cast<std::uint32_t>(totals.energy));
    append(history.pollen_sums, std::bit_cast<std::uint32_t>(totals.pollen));
  });
  // Throttled, so that the snapshot holds events that it has yet to read.
  app.system("note_bites", Phase::post_update)
      .after("note_sums")
      .every_ticks(7)
      .run([](Events<const Bite> bites, History& history) {
        for (const Bite& event : bites) append(history.bites, event.biter.id());
      });
  app.system("note_links", Phase::late_update)
      .every_ticks(45)
      .each([](Entity entity, const Herd& /*herd*/, Relations<const MemberOf> members,
               History& history) {
        for (const auto link : members.to(entity)) append(history.links, link.source.id());
      });
  app.system("note_renames", Phase::pre_render)
      .every_ticks(11)
      .changed<Name>()
      .each([](Entity animal, History& history) { append(history.renames, animal.id()); });
  app.world().on_remove<Name>("note_deaths", [](World& world, const Change<Name>& change) {
    append(world.resource<History>().deaths, change.entity.id());
  });
}

void build(App& app) {
  app.set_seed(2718);
  app.system("settle", Phase::startup).run<settle>();
  app.system("release_herds", Phase::pre_update).run<release_herds>();
  app.system("suffer_bites", Phase::pre_update).run<suffer_bites>();
  app.system("roam", Phase::fixed_update).every_ticks(3).each<roam>();
  app.system("blow_pollen", Phase::fixed_update).each<blow_pollen>();
  app.system("change_state").every_ticks(10).each<change_state>();
  app.system("breed").every_ticks(20).without<Asleep, Hungry>().each<breed>();
  app.system("bite").every_ticks(4).with<Follows>().without<Asleep>().each<bite>();
  app.system("scatter_herds").every_ticks(60).each<scatter_herds>();
  app.system("bloom").run<bloom>();
  add_history(app);
}

}  // namespace meadow

ORRERY_PLUGIN("meadow", meadow::build);
