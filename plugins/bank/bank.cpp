// A bank, and the workload of `orrery-load transfers`: accounts that pay each other. Each transfer
// is a transaction, so no gold is ever made or lost.

#include <cstdint>

#include <orrery/orrery.hpp>

namespace bank {

struct Account {
  std::int64_t gold = 0;
};
ORRERY_COMPONENT(Account, gold);

/// The sender pays `to`.
struct Transfer {
  orrery::Entity to;
  std::int64_t gold = 0;
};
ORRERY_INPUT(Transfer, to, gold);

namespace {

void transfer(orrery::Transaction& tx, const Transfer& input) {
  if (input.gold <= 0) tx.refuse("transfer a positive amount");
  if (!tx.has<Account>(tx.sender())) tx.refuse("the sender has no account");
  tx.modify<Account>(tx.sender(), [&](Account& payer) {
    if (payer.gold < input.gold) tx.refuse("not enough gold");
    payer.gold -= input.gold;
  });
  // A refusal here gives the payer's gold back.
  if (!tx.has<Account>(input.to)) tx.refuse("the payee has no account");
  tx.modify<Account>(input.to, [&](Account& payee) { payee.gold += input.gold; });
}

void build(orrery::App& app) {
  // With these bounds, one account can hold all the gold that there is.
  const auto accounts = app.setting<std::uint32_t>("accounts", 100'000, 0, 1'000'000'000);
  const auto gold = app.setting<std::int64_t>("gold", 1'000'000'000, 0, 1'000'000'000);
  app.define<Account>();

  app.system("open_accounts", orrery::Phase::startup).run([=](orrery::World& world) {
    world.spawn_many(accounts, [&](std::size_t /*index*/) { return Account{gold}; });
  });
  app.on<Transfer>(transfer);
}

}  // namespace
}  // namespace bank

ORRERY_PLUGIN("bank", bank::build, "1");
