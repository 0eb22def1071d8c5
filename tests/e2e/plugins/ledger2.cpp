// This is version 2 of the bank. It changes its types in every way that a migration allows, and it
// pays more.

#include <orrery/orrery.hpp>
#include <stdexcept>
#include <string>

/// Both versions have a static of this name, and each must get its own.
inline int daily_pay() {
  static const int pay = std::stoi("10");
  return pay;
}

namespace ledger2 {

using namespace orrery;

struct Account {
  bool frozen = false;
  std::int64_t balance = 0;
  float rate = 0;
};
ORRERY_COMPONENT(Account, frozen, balance, rate);

struct Holder {
  std::string name;
};
ORRERY_SPARSE_COMPONENT(Holder, name);

struct Bank {
  std::uint64_t days = 0;
  std::uint32_t openings = 0;
  bool jinxed = false;
  std::uint32_t upgrades = 0;
};
ORRERY_RESOURCE(Bank, days, openings, jinxed, upgrades);

struct Balance {
  std::int64_t coins = 0;
};
ORRERY_STRUCT(Balance, coins);

struct Deposit {
  using Reply = Balance;
  Entity account;
  std::int64_t coins = 0;
};
ORRERY_INPUT(Deposit, account, coins);

void upgrade(World& world, const Upgrade& from) {
  world.spawn(Holder{"auditor"});
  if (world.resource<Bank>().jinxed) throw std::runtime_error("the bank is jinxed");
  ++world.resource<Bank>().upgrades;
  const World& old = from.old_world();
  world.query().each([&](Entity entity, Account& account) {
    const Scalar percent = old.gather({&entity, 1}, old.field("Account.percent")).at(0);
    account.rate = static_cast<float>(std::get<std::uint8_t>(percent)) / 100;
  });
}

void build(App& app) {
  app.rename("Owner", "Holder");
  app.rename("Account.coins", "Account.balance");
  app.discard("Account.percent");
  app.on_upgrade(upgrade);
  app.system("open", Phase::startup).run([](Bank& bank) { ++bank.openings; });
  app.system("deposit", Phase::pre_update).run([](Events<Deposit> deposits, Lookup<Account> all) {
    for (const auto& deposit : deposits) {
      all.modify(deposit->account, [&](Account& account) { account.balance += deposit->coins; });
      deposit.reply({all.get(deposit->account).balance});
    }
  });
  app.system("pay").each([](Account& account) { account.balance += daily_pay(); });
  app.system("count_days").run([](Bank& bank) { ++bank.days; });
}

}  // namespace ledger2

ORRERY_PLUGIN("ledger", ledger2::build, "2");
