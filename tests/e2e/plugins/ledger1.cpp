// This is version 1 of a bank that has data of every kind. It wrote tests/e2e/stored/v1, so its
// types and systems must never change.

#include <orrery/orrery.hpp>
#include <string>

/// Both versions have a static of this name, and each must get its own.
inline int daily_pay() {
  static const int pay = std::stoi("1");
  return pay;
}

namespace ledger1 {

using namespace orrery;

struct Account {
  std::int32_t coins = 0;
  std::uint8_t percent = 0;
  bool frozen = false;
};
ORRERY_COMPONENT(Account, coins, percent, frozen);

/// No system's signature mentions this type; only a command does.
struct Rich {};
ORRERY_COMPONENT(Rich);

struct Owner {
  std::string name;
};
ORRERY_SPARSE_COMPONENT(Owner, name);

struct Owes {
  double amount = 0;
};
ORRERY_RELATION(Owes, amount);

struct Bank {
  std::uint64_t days = 0;
  std::uint32_t openings = 0;
  bool jinxed = false;
};
ORRERY_RESOURCE(Bank, days, openings, jinxed);

struct Balance {
  std::int64_t coins = 0;
};
ORRERY_STRUCT(Balance, coins);

struct Deposit {
  using Reply = Balance;
  Entity account;
  std::int32_t coins = 0;
};
ORRERY_INPUT(Deposit, account, coins);

void build(App& app) {
  app.define<Owner, Owes>();
  app.system("open", Phase::startup).run([](Bank& bank) { ++bank.openings; });
  app.system("deposit", Phase::pre_update).run([](Events<Deposit> deposits, Lookup<Account> all) {
    for (const auto& deposit : deposits) {
      all.modify(deposit->account, [&](Account& account) { account.coins += deposit->coins; });
      deposit.reply({all.get(deposit->account).coins});
    }
  });
  app.system("pay").each([](Entity entity, Account& account, Commands commands) {
    if (!account.frozen) account.coins += daily_pay();
    if (account.coins == 1000) commands.set(entity, Rich{});
  });
  app.system("count_days").run([](Bank& bank) { ++bank.days; });
}

}  // namespace ledger1

ORRERY_PLUGIN("ledger", ledger1::build, "1");
