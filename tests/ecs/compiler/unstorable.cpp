// Must not compile. Each "says:" comment gives a field, and what the one error about it advises.
// There must be no other error, however the types are used.
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include <orrery/orrery.hpp>

using namespace orrery;

struct Undescribed {
  int value;
};
using Ranks = std::map<int, int, std::greater<>>;
enum class Tier { low, high };
bool operator<(Tier, Tier);
using Prices = std::unordered_map<int, int>;
using Owned = std::unique_ptr<int>;

#define COMPONENT(Name, ...) \
  struct Name {              \
    int good = 0;            \
    __VA_ARGS__ bad{};       \
  };                         \
  ORRERY_COMPONENT(Name, good, bad)

// says: Hashed::bad use std::map
COMPONENT(Hashed, Prices);
// says: Tiers::bad own operator<
COMPONENT(Tiers, std::map<Tier, int>);
// says: Multi::bad use std::map
COMPONENT(Multi, std::multimap<int, int>);
// says: Set::bad use std::vector
COMPONENT(Set, std::set<int>);
// says: HashedSet::bad use std::vector
COMPONENT(HashedSet, std::unordered_set<int>);
// says: Deque::bad use std::vector
COMPONENT(Deque, std::deque<int>);
// says: List::bad use std::vector
COMPONENT(List, std::list<int>);
// says: Span::bad use std::vector
COMPONENT(Span, std::span<int>);
// says: Raw::bad use Entity to refer to an entity, or std::optional
COMPONENT(Raw, Undescribed*);
// says: Unique::bad use Entity to refer to an entity, or std::optional
COMPONENT(Unique, Owned);
// says: Shared::bad use Entity to refer to an entity, or std::optional
COMPONENT(Shared, std::shared_ptr<int>);
// says: View::bad use std::string
COMPONENT(View, std::string_view);
// says: Literal::bad use std::string
COMPONENT(Literal, const char*);
// says: Pair::bad ORRERY_STRUCT
COMPONENT(Pair, std::pair<int, int>);
// says: Tuple::bad ORRERY_STRUCT
COMPONENT(Tuple, std::tuple<int, int>);
// says: Variant::bad ORRERY_STRUCT
COMPONENT(Variant, std::variant<int, float>);
// says: Plain::bad ORRERY_STRUCT
COMPONENT(Plain, Undescribed);
// says: FloatKey::bad use an integer, an enum, Entity or std::string
COMPONENT(FloatKey, std::map<float, int>);
// says: StructKey::bad use an integer, an enum, Entity or std::string
COMPONENT(StructKey, std::map<std::pair<int, int>, int>);
// says: Ranked::bad its own comparator
COMPONENT(Ranked, Ranks);
// says: Twice::bad use one std::optional
COMPONENT(Twice, std::optional<std::optional<int>>);
// says: Wide::bad use double
COMPONENT(Wide, long double);
// says: Deep::bad use Entity to refer to an entity, or std::optional
COMPONENT(Deep, std::vector<std::map<int, std::optional<std::array<Owned, 2>>>>);

// says: Tree::children contains itself
struct Tree {
  std::vector<Tree> children;
};
ORRERY_COMPONENT(Tree, children);

// says: Room::doors contains itself
struct Door;
struct Room {
  std::vector<Door> doors;
};
ORRERY_STRUCT(Room, doors);
struct Door {
  std::optional<Room> behind;
};
ORRERY_COMPONENT(Door, behind);

// The innermost field is named, once for all the types that hold it.
// says: Shop::prices use std::map
struct Shop {
  Prices prices;
  Owned also_bad;
};
ORRERY_STRUCT(Shop, prices, also_bad);
COMPONENT(Town, std::vector<Shop>);
struct Market {
  Shop shops[2];
};
ORRERY_SPARSE_COMPONENT(Market, shops);

// says: Rules::bad use Entity
struct Rules {
  Owned bad;
};
ORRERY_RESOURCE(Rules, bad);

// says: Owes::bad use Entity
struct Owes {
  Owned bad;
};
ORRERY_RELATION(Owes, bad);

// says: Answer::bad use std::string
struct Answer {
  std::string_view bad;
};
ORRERY_STRUCT(Answer, bad);
struct Ask {
  using Reply = Answer;
};
ORRERY_INPUT(Ask);

// says: Shout::bad use Entity
struct Shout {
  Owned bad;
};
ORRERY_EVENT(Shout, bad);

// A struct may be described after one that holds it, and so gives no error.
struct Late {
  int value;
};
COMPONENT(Early, std::vector<Late>);
ORRERY_STRUCT(Late, value);

struct Kit {
  Early early;
  Unique unique;
};
ORRERY_BUNDLE(Kit, early, unique);

template <class T>
void use_everywhere(App& app, Entity entity) {
  World& world = app.world();
  world.set(world.spawn(T{}), T{});
  (void)world.get<T>(entity).good;
  (void)world.try_get<T>(entity);
  world.modify<T>(entity, [](T& value) { ++value.good; });
  world.query().each([](T&) {});
  world.on_add<T>("", [](World&, const Change<T>&) {});
  app.system("").changed<T>().each([](T& value, const T*, Commands commands, Lookup<T> others) {
    commands.spawn(T{});
    others.try_modify({}, [&](T& other) { other.good = value.good; });
  });
  app.system("").run([](Select<const T> all) { all.each([](const T&) {}); });
  app.system("").each_chunk([](Columns<T> all) { (void)all.field(&T::good); });
}

void build(App& app, Entity entity) {
  app.define<Hashed, Tiers, Multi, Set, HashedSet, Deque, List, Span, Shared, View, Literal, Pair,
             Tuple>();
  app.define<Variant, Plain, FloatKey, StructKey, Ranked, Twice, Wide, Tree, Door, Town, Kit>();
  use_everywhere<Raw>(app, entity);
  use_everywhere<Unique>(app, entity);
  use_everywhere<Deep>(app, entity);
  (void)app.world().relation<Owes>(entity, entity);
  app.system("").each(
      [](Market&, Rules&, Relations<Owes>, Emitter<Shout> shouts) { shouts.emit({}); });
  app.system("").run([](Events<Ask> asks) {
    for (const auto& ask : asks) ask.reply({});
  });
}
