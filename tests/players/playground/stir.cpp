// Seeded changes to everything that decides what a player sees.

#include "types.hpp"

namespace playground {
namespace {

/// Nothing that moves, and no player, comes within range of this.
constexpr float far_away = 1000;

/// Favours the ends of each range, where differences wrap.
std::uint64_t random_bits(Random& random) {
  const std::uint64_t bit = std::uint64_t{1} << ((8U << random.below(4)) - 1);
  const std::array<std::uint64_t, 5> choices{0, ~std::uint64_t{0}, bit, bit - 1, random.next()};
  return choices.at(random.below(choices.size()));
}

std::string random_text(Random& random) {
  const std::array<const char*, 6> pieces{"a", "bc", "é", "😀", "\xEF\xBB\xBF", "__proto__"};
  std::string text;
  for (std::uint32_t left = random.below(6); left > 0; --left) {
    text += pieces.at(random.below(pieces.size()));
  }
  return text;
}

Stack random_stack(Random& random) {
  return {static_cast<Item>(1 + random.below(3)), static_cast<std::uint16_t>(random.next())};
}

void change_scalars(Scalars& scalars, Entity other, Random& random) {
  const auto change = [&]<class T>(T& field) {
    if (random.chance(0.4F)) field = static_cast<T>(random_bits(random));
  };
  std::apply([&](auto&... fields) { (change(fields), ...); },
             std::tie(scalars.flag, scalars.i8, scalars.i16, scalars.i32, scalars.i64, scalars.u8,
                      scalars.u16, scalars.u32, scalars.u64, scalars.f64, scalars.status));
  scalars.f32 = random.uniform(-1e6F, 1e6F);
  scalars.rounded = random.uniform(-1e6F, 1e6F);
  scalars.entity = random.chance(0.5F) ? other : Entity{};
  scalars.text = random_text(random);
  scalars.bytes.resize(random.below(5), static_cast<std::byte>(random.next()));
  scalars.mood = static_cast<Mood>(static_cast<int>(random.below(3)) - 1);
}

void change_bag(Bag& bag, Random& random) {
  const auto place = random.below(static_cast<std::uint32_t>(bag.stacks.size()));
  if (bag.stacks.size() > random.below(8)) {
    bag.stacks.erase(bag.stacks.begin() + place);
  } else {
    bag.stacks.insert(bag.stacks.begin() + place, random_stack(random));
  }
  if (bag.prices.size() > random.below(5)) bag.prices.erase(bag.prices.begin());
  const std::string key = random_text(random);
  bag.prices[key] = static_cast<std::int64_t>(random_bits(random));
  bag.held = random.chance(0.5F) ? std::optional(random_stack(random)) : std::nullopt;
  const Stack stack = random_stack(random);
  bag.belt.at(random.below(2)) = stack;
}

class Stirrer {
 public:
  Stirrer(World& world, std::uint32_t seed) : world_(world), random_(seed) {
    world.query().each([&](Entity entity, const Team&) {
      (world.has<Account>(entity) ? players_ : creatures_).push_back(entity);
    });
  }

  void change() {
    if (creatures_.size() < 20 + random_.below(40)) spawn();
    const Entity entity = pick(random_.chance(0.2F) ? players_ : creatures_);
    if (!world_.alive(entity)) return;
    if (random_.chance(0.5F)) {
      change_values(entity);
    } else if (world_.has<Account>(entity)) {
      change_player(entity);
    } else {
      change_creature(entity);
    }
    if (world_.alive(entity)) mark_secrets(world_, entity);
  }

 private:
  Entity pick(const std::vector<Entity>& entities) {
    return entities.at(random_.below(static_cast<std::uint32_t>(entities.size())));
  }

  Vec2 point(float reach) {
    return {random_.uniform(-reach, reach), random_.uniform(-reach, reach)};
  }

  template <class T>
  void toggle(Entity entity, const T& value) {
    if (world_.has<T>(entity)) return world_.remove<T>(entity);
    world_.set(entity, value);
  }

  template <class R>
  void toggle(Entity source, Entity target, const R& value) {
    const auto targets = world_.targets<R>(source);
    if (targets.size() > random_.below(3)) return world_.unrelate<R>(source, targets.front());
    if (world_.alive(target)) world_.relate(source, target, value);
  }

  void spawn() {
    const Entity creature =
        world_.spawn(Team{random_.below(4)}, Health{}, Orders{}, Label{}, Bag{});
    world_.set(creature, Position{point(35)});
    if (random_.chance(0.5F)) world_.set(creature, Velocity{point(0.3F)});
    mark_secrets(world_, creature);
    creatures_.push_back(creature);
  }

  void change_values(Entity entity) {
    const Entity other = pick(creatures_);
    auto scalars = world_.try_get<Scalars>(entity).value_or(Scalars{});
    auto& weather = world_.resource<Weather>();
    switch (random_.below(9)) {
      case 0:
        change_scalars(scalars, other, random_);
        return world_.set(entity, scalars);
      case 1:
        return toggle(entity, scalars);
      case 2:
        return world_.modify<Bag>(entity, [&](Bag& bag) { change_bag(bag, random_); });
      case 3:
        return world_.set(entity, Health{static_cast<std::int32_t>(random_bits(random_))});
      case 4:
        return toggle(entity, Flying{});
      case 5:
        return toggle(entity, Beacon{random_.below(100)});
      case 6:
        return toggle(entity, other, Likes{static_cast<std::int32_t>(random_.next())});
      case 7:
        return toggle(entity, other, Follows{});
      default:
        weather.wind = random_.uniform();
        weather.clouds.at(random_.below(weather.clouds.size())) += 1;
    }
  }

  /// A player is only ever in its first team or in team 3.
  void change_player(Entity player) {
    const std::uint32_t first_team = world_.get<Account>(player).seat % 3;
    switch (random_.below(3)) {
      case 0:
        return world_.set(player, Team{random_.chance(0.5F) ? 3 : first_team});
      case 1:
        return toggle(player, Stealth{});
      default:
        world_.set(player, Position{point(30)});
    }
  }

  void change_creature(Entity creature) {
    switch (random_.below(8)) {
      case 0:
        world_.despawn(creature);
        return;
      case 1:
        return world_.set(creature, Team{random_.below(4)});
      case 2:
        return toggle(creature, Stealth{});
      case 3:
        return toggle(creature, Position{point(35)});
      case 4:
        world_.remove<Velocity>(creature);
        return world_.set(creature, Position{{far_away, 0}});
      case 5:
        for (const Entity owner : world_.targets<OwnedBy>(creature)) {
          world_.unrelate<OwnedBy>(creature, owner);
        }
        if (random_.chance(0.7F)) world_.relate<OwnedBy>(creature, pick(players_));
        return;
      default:
        world_.set(creature, Position{point(35)});
    }
  }

  World& world_;
  Random random_;
  std::vector<Entity> players_;
  std::vector<Entity> creatures_;
};

}  // namespace

void mark_secrets(World& world, Entity entity) {
  const auto owners = world.targets<OwnedBy>(entity);
  const auto account = world.try_get<Account>(owners.empty() ? entity : owners.front());
  const std::string owner = account ? std::to_string(account->seat) : "x";
  const std::string team = std::to_string(world.get<Team>(entity).id);
  const auto position = world.try_get<Position>(entity);

  std::string label = "in plain sight";
  if (world.has<Stealth>(entity)) label = "cloak-" + team + "-" + owner;
  if (!position || position->at.x == far_away) label = "far-away-" + owner;
  world.set(entity, Label{label + " only"}, Orders{"orders-of-" + team + " only"});
  world.modify<Bag>(entity, [&](Bag& bag) { bag.note = "bag-of-" + owner + " only"; });
}

void stir(Transaction& tx, const Stir& input) {
  Stirrer stirrer(tx, input.seed);
  for (std::uint32_t done = 0; done < input.changes; ++done) stirrer.change();
}

}  // namespace playground
