#include "lobby.hpp"

#include <orrery/enum.hpp>
#include <orrery/orrery.hpp>
#include <orrery/players.hpp>

#include "state/packed_value.hpp"

namespace orrery::server::lobby {

struct Purse {
  std::int64_t gold = 0;
};
ORRERY_COMPONENT(Purse, gold);

struct Total {
  std::int64_t gold = 0;
};
ORRERY_STRUCT(Total, gold);

struct Deposit {
  using Reply = Total;
  std::uint8_t amount = 0;
};
ORRERY_INPUT(Deposit, amount);

struct Wave {};
ORRERY_INPUT(Wave);

struct Petition {};
ORRERY_INPUT(Petition);

enum class Ware : std::uint8_t { sword, potion };
ORRERY_ENUM(Ware, sword, potion);

struct Stack {
  Ware ware = Ware::sword;
  double weight = 0;
  std::array<std::int16_t, 2> size{};
};
ORRERY_STRUCT(Stack, ware, weight, size);

struct Parcel {
  bool urgent = false;
  float value = 0;
  Ware ware = Ware::sword;
  std::string note;
  std::map<std::uint8_t, std::string> labels;
  std::vector<Stack> stacks;
  std::vector<std::optional<std::array<std::uint64_t, 512>>> crates;
  Entity to;
  Bytes seal;
};
ORRERY_INPUT(Parcel, urgent, value, ware, note, labels, stacks, crates, to, seal);

void build(App& app) {
  Players players(app);
  players.accept<Deposit, Wave, Petition, Parcel>();
  players.show<Purse>();

  app.on<Connect>([](Transaction& tx, const Connect& connect) {
    if (connect.account == "banned") tx.refuse("you are banned");
    return Admit{tx.spawn(Purse{})};
  });
  app.on<Deposit>([](Transaction& tx, const Deposit& deposit) {
    if (deposit.amount == 0) tx.refuse("that is nothing");
    if (deposit.amount == 13) throw std::runtime_error("the secret is 42");
    if (deposit.amount == 99) tx.emit(KickPlayer{tx.sender(), "too rich"});
    tx.modify<Purse>(tx.sender(), [&](Purse& purse) { purse.gold += deposit.amount; });
    return Total{tx.get<Purse>(tx.sender()).gold};
  });
  app.on<Wave>([](Transaction& /*tx*/, const Wave& /*wave*/) {});
  app.on<Parcel>([](Transaction& /*tx*/, const Parcel& /*parcel*/) {});
  app.system("hear_petitions").every_ticks(5).run([](Events<const Petition> petitions) {
    for ([[maybe_unused]] const auto& petition : petitions) continue;
  });
}

}  // namespace orrery::server::lobby

namespace orrery::server {

std::unique_ptr<Game> new_lobby() {
  const std::array plugins{LoadedPlugin{.entry = {.name = "lobby", .build = lobby::build}}};
  return std::make_unique<Game>(Settings{.workers = 1}, plugins);
}

std::unique_ptr<StateMachine> start_lobby() {
  auto state = std::make_unique<StateMachine>(new_lobby(), Limits{});
  state->enable_checksums();
  std::ignore = state->start();
  return state;
}

std::int64_t gold_in_lobby(const StateMachine& state) {
  const World& world = state.world();
  std::int64_t gold = 0;
  for (const Entity entity : world.select({})) gold += world.get<lobby::Purse>(entity).gold;
  return gold;
}

Bytes sample_parcel(const StateMachine& state) {
  const lobby::Parcel parcel{.urgent = true,
                             .value = 1,
                             .ware = lobby::Ware::potion,
                             .note = "hi",
                             .labels = {{1, "a"}, {2, "b"}},
                             .stacks = {{}},
                             .crates = {std::nullopt},
                             .to = Entity(1, 1),
                             .seal = {std::byte{0xFF}}};
  return pack_value({state.world().type<lobby::Parcel>(), &parcel});
}

}  // namespace orrery::server
