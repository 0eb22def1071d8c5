#include "guild.hpp"

namespace guild {
namespace {

using namespace orrery;

/// Its code is gone once the plugin is unloaded.
struct Bankrupt : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "the guild is bankrupt"; }
};

std::int32_t outside_the_world = 0;

Joined join(Transaction& tx, const Join& input, SecureRandom random) {
  if (tx.find<&Member::name>(input.name)) tx.refuse("that name is taken");
  Joined joined{tx.spawn(Member{input.name}), {}, random.next()};
  tx.query().each([&](const Member& member) { joined.roster.push_back(member.name); });
  return joined;
}

void build(App& app) {
  const auto wage = app.setting<std::int32_t>("wage", 1);
  if (wage < 0) throw Bankrupt();

  app.unique_index<&Member::name>();
  app.system("open", Phase::startup).run([] { outside_the_world = 100; });
  app.on<Join>(join);
  app.on<Work>([](Transaction& tx, const Work& work) {
    tx.after(TimerDelay(work.seconds), Wage{}, tx.sender());
  });
  app.on<Wage>([wage](Transaction& tx, const Wage& /*wage*/) {
    tx.modify<Member>(tx.sender(), [&](Member& member) { member.gold += wage; });
  });
  app.on<Cheat>([](Transaction& tx, const Cheat& /*cheat*/) {
    tx.modify<Member>(tx.sender(), [](Member& member) { member.gold = outside_the_world; });
  });
}

}  // namespace
}  // namespace guild

ORRERY_PLUGIN("guild", guild::build);
