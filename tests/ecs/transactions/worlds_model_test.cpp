// Three worlds run random transactions, deliveries, verdicts and restarts, against a plain model.
// In a shorter run each has a replica, which is restored before every tick and must agree.
#include <deque>
#include <orrery/testing.hpp>
#include <random>
#include <set>

#include "realm.hpp"

namespace orrery::test::worlds_model {
namespace {

constexpr std::size_t max_entities = 14;
const Lines world_names{"north", "south", "east"};
const Lines person_names{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"};

/// The numbers of the letters that a world has got, and minus those of its answered ones.
struct Heard {
  std::vector<int> numbers;
};
ORRERY_RESOURCE(Heard, numbers);

struct Person {
  int gold = 0;
  std::size_t items = 0;
  bool branded = false;
  bool away = false;
  /// Null until the person has been seen in this world.
  Entity handle{};
};

/// A hand-off if it has a name, and otherwise a letter.
struct Sent {
  std::string name;
  int number = 0;
  std::optional<bool> accepted{};
};

struct Model {
  [[nodiscard]] std::size_t entities(bool with_away) const {
    std::size_t count = 0;
    for (const auto& [name, person] : people) {
      count += with_away || !person.away ? 1 + person.items : 0;
    }
    return count;
  }
  [[nodiscard]] bool is_here(const std::string& name) const {
    return people.contains(name) && !people.at(name).away;
  }
  bool add(const std::string& name, const Person& person) {
    return entities(true) + 1 + person.items <= max_entities &&
           people.emplace(name, Person{person.gold, person.items, person.branded}).second;
  }
  bool erase(const std::string& name) {
    std::erase_if(trusts, [&](const auto& two) { return two.first == name || two.second == name; });
    return people.erase(name) != 0;
  }

  std::map<std::string, Person> people;
  std::set<std::pair<std::string, std::string>> trusts;
  std::array<std::vector<Sent>, 3> outbox;
  Numbers heard;
};

/// One call of a transaction.
struct Call {
  enum Op : std::uint8_t { create, brand, trust, hand_off, kill, send, refuse };

  Op op;
  std::string name;
  std::string other;
  std::size_t to;
  int number;
};

/// Returns false if the call ends the transaction.
bool apply(Model& model, const Call& call) {
  const auto& [op, name, other, to, number] = call;
  if (op == Call::create) return model.add(name, {number, static_cast<std::size_t>(number) % 3});
  if (op == Call::send) model.outbox[to].push_back({"", number});
  if (op == Call::send || op == Call::refuse) return op == Call::send;
  if (!model.is_here(name)) return true;
  if (op == Call::kill) return model.erase(name);
  Person& person = model.people.at(name);
  if (op == Call::brand) person.branded = !person.branded;
  if (op == Call::trust && model.is_here(other)) model.trusts.emplace(name, other);
  if (op == Call::hand_off) {
    person.away = true;
    model.outbox[to].push_back({name, number});
  }
  return true;
}

void apply(Transaction& tx, const Call& call) {
  const auto& [op, name, other, to, number] = call;
  if (op == Call::refuse) tx.refuse("no");
  if (op == Call::send) tx.send(world_names[to], Letter{number});
  if (op == Call::create) {
    const Entity made = tx.spawn(Account{name}, Purse{number});
    for (int i = 0; i < number % 3; ++i) {
      const Entity item = tx.spawn();
      tx.set(item, Kit{made, tx.every(1h, Bell{}, item)});
      tx.relate<HeldBy>(item, made);
    }
  }
  const Entity person = tx.find<&Account::name>(name);
  const Entity trusted = tx.find<&Account::name>(other);
  if (!person) return;
  if (op == Call::kill) tx.despawn(person);
  if (op == Call::brand) tx.has<Brand>(person) ? tx.remove<Brand>(person) : tx.set(person, Brand{});
  if (op == Call::trust && trusted) tx.relate<Trusts>(person, trusted);
  // The other world refuses an entity that is its own guide.
  if (op == Call::hand_off)
    tx.hand_off(person, world_names[to], Enter{number % 5 == 0 ? person : Entity{}});
}

void check_person(const World& world, const Model& model, const std::string& name, Person& person) {
  const Entity entity = world.find<&Account::name>(name);
  if (!person.handle) person.handle = entity;
  REQUIRE(entity == (person.away ? Entity{} : person.handle));
  if (person.handle) REQUIRE(world.in_transit(person.handle) == person.away);
  if (person.away) return;
  REQUIRE(world.get<Purse>(entity).gold == person.gold);
  REQUIRE(world.has<Brand>(entity) == person.branded);
  REQUIRE(world.sources<HeldBy>(entity).size() == person.items);
  for (const Entity item : world.sources<HeldBy>(entity)) {
    REQUIRE(world.get<Kit>(item).owner == entity);
    REQUIRE(world.remaining(world.get<Kit>(item).timer).has_value());
  }
  Entities trusted;
  for (const auto& [source, target] : model.trusts) {
    if (source == name && model.is_here(target))
      trusted.push_back(world.find<&Account::name>(target));
  }
  REQUIRE(sorted(world.targets<Trusts>(entity)) == sorted(trusted));
}

class Simulation {
 public:
  explicit Simulation(const std::vector<std::size_t>& replicas) {
    for (const std::string& name : world_names) {
      const WorldOptions world{.chunk_bytes = 16 << 10, .max_entities = max_entities};
      games_.emplace_back([this](App& app) { build(app); },
                          TestOptions{.app = {.workers = 1, .world = world},
                                      .allow_throws = true,
                                      .replicas = replicas,
                                      .world_name = name});
    }
  }

  void step() {
    const std::size_t from = below(3);
    const std::size_t to = (from + 1 + below(2)) % 3;
    const std::size_t choice = below(12);
    if (choice < 5) transact(from);
    if (choice >= 5 && choice < 8) deliver(from, to);
    if (choice >= 8 && choice < 11) take_verdicts(from, to);
    if (choice == 11) games_[from].restart();
    check(from);
    check(to);
  }

  /// How many hand-offs were not accepted, and how many were.
  std::array<int, 2> hand_offs{};

 private:
  void build(App& app) {
    app.define<Kit, Brand, HeldBy, Trusts, Purse, Bell>();
    app.unique_index<&Account::name>();
    app.world().on_despawned("gone", [](World& /*world*/, Entity /*entity*/) {});
    Worlds(app).accept_hand_off<Enter>();
    Worlds(app).accept<Letter>();
    app.on<Act>([this](Transaction& tx, const Act& /*act*/) {
      for (const Call& call : calls_) apply(tx, call);
    });
    app.on<Enter>([](Transaction& tx, const Enter& enter) {
      if (enter.guide == tx.sender()) tx.refuse("no");
    });
    app.on<Letter>([](Transaction& tx, const Letter& letter) {
      tx.resource<Heard>().numbers.push_back(letter.number);
      return Signed{-letter.number};
    });
    app.on<Answer<Letter>>([](Transaction& tx, const Answer<Letter>& answer) {
      tx.resource<Heard>().numbers.push_back(answer.reply.value_or(Signed{}).number);
    });
    app.define<Heard>();
  }

  std::size_t below(std::size_t count) { return random_() % count; }

  /// A crowded world kills more than it creates, so that there is often room for a hand-off.
  Call random_call(std::size_t at, const Model& model) {
    constexpr std::array ops{Call::create,   Call::create,   Call::brand, Call::trust, Call::trust,
                             Call::hand_off, Call::hand_off, Call::send,  Call::refuse};
    Call::Op op = ops[below(ops.size())];
    if (op == Call::create && model.people.size() > 1 + below(6)) op = Call::kill;
    const auto name = [&] {
      if (op == Call::create || model.people.empty())
        return person_names[below(person_names.size())];
      return std::next(model.people.begin(), static_cast<int>(below(model.people.size())))->first;
    };
    return {op, name(), name(), (at + 1 + below(2)) % 3, ++numbers_};
  }

  void transact(std::size_t at) {
    Model changed = models_[at];
    calls_.clear();
    bool commits = true;
    for (std::size_t left = 1 + below(8); left > 0 && commits; --left) {
      const Call call = random_call(at, changed);
      Model next = changed;
      commits = apply(next, call);
      // Most calls that would fail are left out, or few long transactions would commit.
      if (!commits && below(4) != 0) {
        commits = true;
        continue;
      }
      changed = next;
      calls_.push_back(call);
    }
    REQUIRE(games_[at].send(Act{}).accepted() == commits);
    if (commits) models_[at] = changed;
  }

  void deliver(std::size_t from, std::size_t to) {
    games_[from].deliver_to(games_[to]);
    games_[to].tick();
    for (Sent& sent : models_[from].outbox[to]) {
      if (sent.accepted) continue;
      if (sent.name.empty()) models_[to].heard.push_back(sent.number);
      sent.accepted =
          sent.name.empty() ||
          (sent.number % 5 != 0 && models_[to].add(sent.name, models_[from].people.at(sent.name)));
      const std::pair self(sent.name, sent.name);
      if (sent.accepted == true && models_[from].trusts.contains(self))
        models_[to].trusts.insert(self);
    }
  }

  void take_verdicts(std::size_t from, std::size_t to) {
    games_[from].take_verdicts_from(games_[to]);
    games_[from].tick();
    Model& model = models_[from];
    std::vector<Sent>& outbox = model.outbox[to];
    for (; !outbox.empty() && outbox[0].accepted; outbox.erase(outbox.begin())) {
      const Sent& sent = outbox[0];
      if (sent.name.empty()) {
        model.heard.push_back(-sent.number);
        continue;
      }
      model.people.at(sent.name).away = false;
      if (sent.accepted == true) model.erase(sent.name);
      ++hand_offs[sent.accepted == true ? 1 : 0];
    }
  }

  void check(std::size_t at) {
    const World& world = games_[at].world();
    Model& model = models_[at];
    REQUIRE(world.size() == model.entities(false));
    REQUIRE(world.resource<Heard>().numbers == model.heard);
    for (std::size_t to = 0; to < 3; ++to) {
      REQUIRE(world.unanswered(world_names[to]) == model.outbox[to].size());
    }
    for (const std::string& name : person_names) {
      REQUIRE(world.taken<&Account::name>(name) == model.people.contains(name));
    }
    for (auto& [name, person] : model.people) check_person(world, model, name, person);
  }

  std::mt19937 random_{test_seed()};
  int numbers_ = 0;
  std::vector<Call> calls_;
  std::array<Model, 3> models_;
  std::deque<TestGame> games_;
};

TEST_CASE("random messages and hand-offs among three worlds do what a plain model does") {
  const bool has_replicas = GENERATE(false, true);
  const int steps = has_replicas ? 300 : 3000;
  Simulation worlds(has_replicas ? std::vector<std::size_t>{2} : std::vector<std::size_t>{});
  for (int step = 0; step < steps; ++step) {
    INFO("step " << step << " of --rng-seed " << test_seed());
    worlds.step();
  }
  CHECK(worlds.hand_offs[0] > steps / 100);
  CHECK(worlds.hand_offs[1] > steps / 100);
}

}  // namespace
}  // namespace orrery::test::worlds_model
