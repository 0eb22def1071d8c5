// The game that the tests of handlers, timers and indexes share.
#pragma once

#include <orrery/orrery.hpp>

#include "image/restore.hpp"

namespace orrery::test {

using namespace std::chrono_literals;
using Outcome = Verdict::Outcome;

struct Account {
  std::string name;
};
ORRERY_COMPONENT(Account, name);

struct Purse {
  std::int64_t gold = 0;
};
ORRERY_COMPONENT(Purse, gold);

struct Spot {
  Vec2 at;
};
ORRERY_COMPONENT(Spot, at);

struct Pay {
  std::string to;
  std::int64_t gold = 0;
};
ORRERY_INPUT(Pay, to, gold);

struct Act {
  std::size_t script = 0;
};
ORRERY_INPUT(Act, script);

struct Bell {
  int number = 0;
};
ORRERY_EVENT(Bell, number);

/// Has a bank, a handler that runs any script, and one that notes each Bell as "NUMBER@TICK".
class Town : public Sim {
 public:
  using Script = std::function<void(Transaction&)>;

  explicit Town(const WorldOptions& options = {.chunk_bytes = 16 << 10}) : Sim(1, options) {
    app.unique_index<&Account::name>();
    app.on<Pay>([](Transaction& tx, const Pay& pay) {
      if (pay.gold <= 0) tx.refuse("pay a positive amount");
      const Entity payee = tx.find<&Account::name>(pay.to);
      tx.modify<Purse>(tx.sender(), [&](Purse& purse) { purse.gold -= pay.gold; });
      tx.modify<Purse>(payee, [&](Purse& purse) { purse.gold += pay.gold; });
      if (tx.get<Purse>(tx.sender()).gold < 0) tx.refuse("not enough gold");
    });
    app.on<Act>([this](Transaction& tx, const Act& act) { scripts_[act.script](tx); });
    app.on<Bell>([this](Transaction& tx, const Bell& bell, const Tick& now) {
      bells.push_back(std::to_string(bell.number).append("@").append(std::to_string(now.number)));
      if (on_bell) on_bell(tx);
    });
  }

  Entity open(const std::string& name, std::int64_t gold = 0) {
    return world.spawn(Account{name}, Purse{gold});
  }
  [[nodiscard]] std::int64_t gold(Entity entity) const { return world.get<Purse>(entity).gold; }

  Receipt queue(Script script) {
    scripts_.push_back(std::move(script));
    return world.emit_tracked(Act{scripts_.size() - 1});
  }
  /// Runs the script as the only input of a tick.
  Outcome run(Script script) {
    const Receipt receipt = queue(std::move(script));
    tick();
    return receipt.verdict().value_or(Verdict{}).outcome;
  }

  Lines bells;
  Script on_bell;

 private:
  std::vector<Script> scripts_;
};

inline Verdict verdict_of(const Receipt& receipt) {
  return receipt.verdict().value_or(Verdict{Outcome::invalid, "there is no verdict"});
}

}  // namespace orrery::test
