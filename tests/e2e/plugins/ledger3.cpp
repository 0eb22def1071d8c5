// This version of the bank drops two fields without declaring it, so a reload must refuse it.

#include <orrery/app.hpp>

namespace ledger3 {

struct Account {
  std::int32_t coins = 0;
};
ORRERY_COMPONENT(Account, coins);

void build(orrery::App& app) { app.define<Account>(); }

}  // namespace ledger3

ORRERY_PLUGIN("ledger", ledger3::build, "3");
