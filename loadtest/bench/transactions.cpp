#include <map>
#include <stdexcept>

#include <orrery/app.hpp>
#include <orrery/query.hpp>

#include "bench/benchmarks.hpp"
#include "bench/table.hpp"
#include "bench/timings.hpp"

namespace orrery::bench {
namespace bank {

struct Account {
  std::string name;
};
ORRERY_COMPONENT(Account, name);

struct Purse {
  std::int64_t gold = 1'000'000;
};
ORRERY_COMPONENT(Purse, gold);

struct PayEntity {
  Entity to;
  std::int64_t gold = 0;
};
ORRERY_INPUT(PayEntity, to, gold);

struct PayName {
  std::string to;
  std::int64_t gold = 0;
};
ORRERY_INPUT(PayName, to, gold);

struct Reminder {
  std::uint32_t number = 0;
};
ORRERY_EVENT(Reminder, number);

}  // namespace bank

namespace {

using namespace bank;

/// As many as one tick gets at 300,000 a second.
constexpr std::size_t transfers_per_tick = 5000;

std::string account_name(std::size_t number) {
  return "player" + std::to_string(Random(number).next() % 1'000'000'000).append("-") +
         std::to_string(number % 1000);
}

std::vector<Entity> open_accounts(World& world, std::size_t count) {
  world.unique_index<&Account::name>();
  std::vector<Entity> accounts(count);
  for (std::size_t i = 0; i < count; ++i)
    accounts[i] = world.spawn(Account{account_name(i)}, Purse{});
  return accounts;
}

Entity payee_of(const World& /*world*/, const PayEntity& pay) { return pay.to; }
Entity payee_of(const World& world, const PayName& pay) {
  return world.find<&Account::name>(pay.to);
}

/// The reads and writes of a transfer, for both sides of the comparison. Returns whether the sender
/// could pay.
template <class Pay>
[[gnu::always_inline]] inline bool move_gold(World& world, Entity sender, const Pay& pay) {
  const Entity payee = payee_of(world, pay);
  world.modify<Purse>(sender, [&](Purse& purse) { purse.gold -= pay.gold; });
  world.modify<Purse>(payee, [&](Purse& purse) { purse.gold += pay.gold; });
  return world.get<Purse>(sender).gold >= 0;
}

/// Makes the same random transfers on a bare World, and through a handler.
template <class Pay>
class TransferBenchmark {
 public:
  explicit TransferBenchmark(std::size_t accounts) : accounts_(open_accounts(bare_, accounts)) {
    open_accounts(app_.world(), accounts);
    app_.on<Pay>([](Transaction& tx, const Pay& pay) {
      if (pay.gold <= 0) tx.refuse("pay a positive amount");
      if (!move_gold(tx, tx.sender(), pay)) tx.refuse("not enough gold");
    });
  }

  void tick() {
    choose_transfers();
    time_into(bare_times_, [&] {
      for (const auto& [sender, pay] : transfers_) {
        if (pay.gold <= 0 || !move_gold(bare_, sender, pay)) throw std::runtime_error("no gold");
      }
    });
    time_into(emit_times_, [&] {
      for (const auto& [sender, pay] : transfers_) app_.world().emit(pay, sender);
    });
    time_into(tick_times_, [&] { app_.tick(); });
  }

  void report(Table& table, const std::string& what) const {
    if (bare_.hash() != app_.world().hash()) throw std::runtime_error("the two banks differ");
    const double bare = nanoseconds(bare_times_);
    const double handled = nanoseconds(tick_times_);
    table.add({what + ", on a bare World", format_decimal(bare, 1)});
    table.add({what + ", as a transaction", format_decimal(handled, 1)});
    table.add({what + ", emitting its input", format_decimal(nanoseconds(emit_times_), 1)});
    table.at_most(3, what + ", as a transaction / bare", handled / bare);
  }

 private:
  static double nanoseconds(const Timings& timings) {
    return timings.median_ms() * 1e6 / transfers_per_tick;
  }

  void choose_transfers() {
    const auto any_account = [&] {
      return random_.below(static_cast<std::uint32_t>(accounts_.size()));
    };
    for (auto& [sender, pay] : transfers_) {
      sender = accounts_[any_account()];
      pay.gold = 1 + random_.below(10);
      if constexpr (std::is_same_v<Pay, PayName>) {
        pay.to = account_name(any_account());
      } else {
        pay.to = accounts_[any_account()];
      }
    }
  }

  World bare_;
  App app_{{.workers = 1}};
  std::vector<Entity> accounts_;
  std::vector<std::pair<Entity, Pay>> transfers_{transfers_per_tick};
  Random random_{1};
  Timings bare_times_;
  Timings emit_times_;
  Timings tick_times_;
};

template <class Pay>
void compare_transfers(const Options& options, Table& table, const std::string& what) {
  TransferBenchmark<Pay> benchmark(std::max<std::size_t>(options.entities / 10, 1));
  for (unsigned tick = 0; tick < options.rounds * options.ticks; ++tick) benchmark.tick();
  benchmark.report(table, what);
}

void compare_finds(const Options& options, Table& table) {
  World world;
  const std::vector<Entity> accounts = open_accounts(world, options.entities);
  std::map<std::string, Entity> by_name;
  for (std::size_t i = 0; i < accounts.size(); ++i) by_name.emplace(account_name(i), accounts[i]);

  Random random(2);
  std::vector<std::string> names(1000);
  Timings index_times;
  Timings map_times;
  for (unsigned round = 0; round < options.rounds * options.ticks; ++round) {
    for (std::string& name : names) name = account_name(random.below(options.entities));
    std::uint64_t difference = 0;
    time_into(index_times, [&] {
      for (const std::string& name : names) difference += world.find<&Account::name>(name).id();
    });
    time_into(map_times, [&] {
      for (const std::string& name : names) difference -= by_name.find(name)->second.id();
    });
    if (difference != 0) throw std::runtime_error("the index found another account");
  }
  const double scale = 1e6 / static_cast<double>(names.size());
  const std::string what = "finding a name among " + std::to_string(accounts.size());
  table.add({what + ", in an index", format_decimal(index_times.median_ms() * scale, 1)});
  table.add({what + ", in a std::map", format_decimal(map_times.median_ms() * scale, 1)});
  table.at_most(1, "finding a name, index / std::map",
                index_times.median_ms() / map_times.median_ms());
}

void compare_timers(const Options& options, Table& table) {
  App one({.workers = 1});
  App many({.workers = 1});
  std::uint64_t delivered = 0;
  for (App* app : {&one, &many}) {
    app->on<Reminder>([&](Transaction& /*tx*/, const Reminder& /*reminder*/) { ++delivered; });
  }
  const unsigned ticks = options.rounds * options.ticks;
  const TimerDelay after_the_run((ticks + 1) / many.tick_rate());
  one.world().after(after_the_run, Reminder{});
  Random random(3);
  Timings set_times;
  time_into(set_times, [&] {
    for (std::uint32_t i = 0; i < options.entities; ++i) {
      many.world().after(after_the_run + TimerDelay(random.uniform(0, 1)), Reminder{i});
    }
  });
  Timings one_times;
  Timings many_times;
  for (unsigned tick = 0; tick < ticks; ++tick) {
    time_into(one_times, [&] { one.tick(); });
    time_into(many_times, [&] { many.tick(); });
  }
  Timings delivery_times;
  time_into(delivery_times, [&] {
    while (many.world().stats().timers != 0) many.tick();
  });
  if (delivered != options.entities) throw std::runtime_error("a timer was lost");

  const double scale = 1e6 / options.entities;
  table.add({"a tick with 1 timer waiting", format_decimal(one_times.median_ms() * 1e6, 1)});
  table.add({"a tick with " + std::to_string(options.entities) + " waiting",
             format_decimal(many_times.median_ms() * 1e6, 1)});
  table.add({"setting one of those", format_decimal(set_times.median_ms() * scale, 1)});
  table.add({"delivering one of those", format_decimal(delivery_times.median_ms() * scale, 1)});
}

}  // namespace

void compare_transactions(const Options& options) {
  Table table({"work", "ns"});
  compare_transfers<PayEntity>(options, table, "a transfer to an entity");
  compare_transfers<PayName>(options, table, "a transfer to a name");
  compare_finds(options, table);
  compare_timers(options, table);
  table.print("transactions: transfers among " + std::to_string(options.entities / 10) +
              " accounts");
}

}  // namespace orrery::bench
