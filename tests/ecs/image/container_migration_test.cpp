#include <orrery/host/data_loss.hpp>

#include "versions.hpp"

namespace orrery::test::versions {
namespace {

Shape old_slot() { return record({field("n", u8), field("label", text)}); }
Shape new_slot() { return record({field("label", text), {"wear", 7}, field("count", i32)}); }

}  // namespace

TEST_CASE("members of elements are added, reordered, renamed and widened, in every kind of type") {
  const Kind kind = GENERATE(Kind::component, Kind::sparse_component, Kind::relation,
                             Kind::resource, Kind::event);
  const auto fields_with = [](const Shape& slot) {
    return Fields{field("list", Shape::list(slot)),
                  field("map", Shape::map(text, Shape::list(Shape::optional(slot)))),
                  field("small", Shape::array(slot, 2)), field("big", Shape::array(slot, 600))};
  };
  Stored stored(fields_with(old_slot()), "[[1 a] [2 b]] [k [[] [[3 c]]]] [[4 d] [5 e]] [[6 f]]",
                kind);
  const auto rename_counts = [](App& app) {
    for (const std::string owner : {"Bag.list", "Bag.map", "Bag.small", "Bag.big"}) {
      app.rename(owner + ".n", owner + ".count");
    }
  };
  CHECK(stored.as(fields_with(new_slot()), rename_counts) ==
        "[[a 7 1] [b 7 2]] [k [[] [[c 7 3]]]] [[d 7 4] [e 7 5]] [[f 7 6]]");
  for (const std::string owner : {"Bag.list", "Bag.map", "Bag.small", "Bag.big"}) {
    CHECK(std::ranges::count(stored.notes, owner + ".wear: added, with its default") == 1);
    CHECK(std::ranges::count(stored.notes, owner + ".count: widened from u8 to i32") == 1);
  }
}

TEST_CASE("a member of elements that goes is a loss only where an element is stored") {
  const Shape shape = GENERATE(Shape::list(old_slot()), Shape::optional(old_slot()));
  const Shape slim = record({field("label", text)});
  const Fields after{field(
      "slots", shape.kind() == Shape::Kind::list ? Shape::list(slim) : Shape::optional(slim))};
  CHECK(Stored({field("slots", shape)}, "[]").as(after) == "[]");
  CHECK(Stored({field("slots", shape), {"kept", 0}}, "[] 3").as({{"kept", 0}}) == "3");
  CHECK(Stored({field("slots", shape)}, "[]").as({field("slots", Shape::list(i8))}) == "[]");

  Stored stored({field("slots", shape)}, "[[1 a]]");
  CHECK_REFUSED(failed_precondition, R"(Bag.slots.n gone app.discard("Bag.slots.n"))",
                stored.as(after));
  CHECK(stored.as(after, discarding("Bag.slots.n")) == "[[a]]");
  CHECK(stored.notes == Lines{"Bag.slots.n: discarded, since it is gone"});
  CHECK(stored.as(after, discarding("Bag.slots")) == "[[a]]");
  CHECK_REFUSED(failed_precondition, "Bag.slots changed list<i8>",
                stored.as({field("slots", Shape::list(i8))}));
}

TEST_CASE("a loss has one name for all elements, which a discard takes with or without indices") {
  Stored stored({field("slots", Shape::array(old_slot(), 2))}, "[[1 a] [2 b]]");
  const Fields after{field("slots", Shape::array(record({field("label", text)}), 2))};
  CHECK_THROWS_MATCHES(stored.as(after), host::DataLoss,
                       Catch::Matchers::Predicate<host::DataLoss>([](const host::DataLoss& loss) {
                         return loss.names == Lines{"Bag.slots.n"};
                       }));
  CHECK(stored.as(after, discarding("Bag.slots.n")) == "[[a] [b]]");
  CHECK_REFUSED(failed_precondition, "Bag.slots.n", stored.as(after, discarding("Bag.slots.0.n")));
  CHECK(stored.as(after, [](App& app) {
    app.discard("Bag.slots.0.n");
    app.discard("Bag.slots.1.n");
  }) == "[[a] [b]]");
}

TEST_CASE("a member moves between nested structs, and a rename that was applied does nothing") {
  const Fields before{
      field("items", Shape::list(record({field("hp", u8), field("none", record({}))})))};
  const Fields after{field(
      "units", Shape::list(record({field("hp", u8), field("stats", record({field("hp", u8)}))})))};
  const auto hints = [](App& app) {
    app.rename("Bag.items", "Bag.units");
    app.rename("Bag.units.hp", "Bag.units.stats.hp");
  };
  CHECK(Stored(before, "[[5 []]]").as(after, hints) == "[[0 [5]]]");
  Fields later = after;
  later[0] = field(
      "units", Shape::list(record({field("hp", i32), field("stats", record({field("hp", i32)}))})));
  CHECK(Stored(after, "[[1 [5]]]").as(later, hints) == "[[1 [5]]]");
  CHECK(Stored(before, "[[5 []] [6 []]]")
            .as({field("items", Shape::list(record({})))}, discarding("Bag")) == "[[] []]");
}

TEST_CASE("a map's keys widen, and do not narrow") {
  Stored stored({field("map", Shape::map(i8, u8))}, "[-1 1 2 3]");
  CHECK(stored.as({field("map", Shape::map(i32, i32))}) == "[-1 1 2 3]");
  CHECK_REFUSED(failed_precondition, "Bag.map changed",
                stored.as({field("map", Shape::map(u8, u8))}));
}

TEST_CASE("arrays grow and shrink, on either side of the limit on spelled-out fields") {
  const std::size_t from = GENERATE(3, 1000, 2000);
  const std::size_t to = GENERATE(2, 900, 1500);
  CAPTURE(from, to);
  const auto slots = [](const Shape& slot, std::size_t length) {
    return Fields{field("slots", Shape::array(slot, length))};
  };
  const Shape narrow = record({field("n", u8)});
  const Shape wide = record({field("count", i32)});
  const Hints hints = renaming("Bag.slots.n", "Bag.slots.count");
  CHECK(Stored(slots(narrow, from), "[[1] [2]]").as(slots(wide, to), hints) == "[[1] [2]]");
  if (to > from) return;

  std::string full = "[[1] [2]";
  for (std::size_t i = 3; i < from; ++i) full += " [0]";
  Stored stored(slots(narrow, from), full + " [9]]");
  CHECK_REFUSED(failed_precondition, "Bag.slots fewer", stored.as(slots(wide, to), hints));
  CHECK(stored.as(slots(narrow, to), discarding("Bag.slots")) == "[[1] [2]]");
}

TEST_CASE("an added field can push an array over the limit on spelled-out fields, and back") {
  const Field tiles = field("tiles", Shape::array(u8, 1000));
  const Fields alone{tiles};
  const Fields crowded{field("first", Shape::array(u8, 100)), tiles};
  Stored small(alone, "[1 2 3]");
  CHECK(small.as(crowded) == "[] [1 2 3]");
  CHECK(small.notes == Lines{"Bag.first: added, with its default"});
  CHECK(Stored(crowded, "[] [1 2 3]").as(alone, discarding("Bag.first")) == "[1 2 3]");
}

TEST_CASE("new elements of an array take the field's defaults, and not their shape's") {
  const std::size_t length = GENERATE(3, 2000);
  Field slots = field("slots", Shape::array(u8, length));
  std::get<Packed>(slots.default_value).bytes[2] = std::byte{8};
  CHECK(Stored({field("slots", Shape::array(u8, 2))}, "[1 2]").as({slots}) == "[1 2 8]");
  CHECK(Stored({field("slots", Shape::list(u8))}, "[1]").as({slots}) == "[1 0 8]");
  const Fields shorter{field("slots", Shape::array(u8, 2))};
  CHECK(Stored({slots}, "[1 2 8]").as(shorter) == "[1 2]");
  CHECK_REFUSED(failed_precondition, "fewer", Stored({slots}, "[1 2 0]").as(shorter));
}

TEST_CASE("dotted fields become an array or a list, and back, in any order") {
  const Fields dotted{{"slots.1.n", 0}, {"other", 0}, {"slots.0.n", 0}};
  const Shape slot = record({field("n", i32)});
  const Shape shape =
      GENERATE_REF(Shape::array(slot, 2), Shape::array(slot, 2000), Shape::list(slot));
  const Fields compound{field("slots", shape), {"other", 0}};
  CHECK(Stored(dotted, "2 3 1").as(compound) == "[[1] [2]] 3");
  CHECK(Stored(compound, "[[1] [2]] 3").as(dotted) == "2 3 1");
}

TEST_CASE("an array becomes a list, and a list becomes an array if its elements have room") {
  const Fields list{field("slots", Shape::list(i32))};
  const Fields array{field("slots", Shape::array(i32, 3))};
  CHECK(Stored(array, "[1 2]").as(list) == "[1 2 0]");
  CHECK(Stored({field("slots", Shape::list(Shape::array(u8, 2)))}, "[[1 2]]")
            .as({field("slots", Shape::list(Shape::list(i32)))}) == "[[1 2]]");
  CHECK(Stored(list, "[1 2]").as(array) == "[1 2]");
  Stored too_long(list, "[1 2 3 0]");
  CHECK_REFUSED(failed_precondition, "Bag.slots fewer", too_long.as(array));
  CHECK(too_long.as(array, discarding("Bag.slots")) == "[1 2 3]");
}

TEST_CASE("a value becomes optional, and the reverse is a loss only if one is empty") {
  const auto [shape, written] = GENERATE(table<Shape, std::string>({{u8, "4"},
                                                                    {old_slot(), "[4 a]"},
                                                                    {Shape::array(u8, 2), "[4 5]"},
                                                                    {Shape::list(u8), "[4]"}}));
  const bool nested = GENERATE(false, true);
  const auto fields_with = [&](const Shape& held) {
    return Fields{nested ? field("in", Shape::list(record({field("held", held)})))
                         : field("held", held)};
  };
  const auto wrap = [&](const std::string& inner) { return nested ? "[[" + inner + "]]" : inner; };
  const Fields plain = fields_with(shape);
  const Fields optional = fields_with(Shape::optional(shape));
  CHECK(Stored(plain, wrap(written)).as(optional) == wrap('[' + written + ']'));
  CHECK(Stored(optional, wrap('[' + written + ']')).as(plain) == wrap(written));
  Stored empty(optional, wrap("[]"));
  CHECK_REFUSED(failed_precondition, "held optional empty", empty.as(plain));
  const Packed zero = PackedWriter().value(shape.default_value()).finish();
  CHECK(empty.as(plain, discarding("Bag")) == wrap(show(PackedView(shape, zero))));
}

TEST_CASE("queued commands that set single elements keep the others when the array is joined") {
  const Fields before{field("slots", Shape::array(u8, 3))};
  const Fields after{field("slots", Shape::list(i32))};
  Sim from;
  const Type& type = from.world.define({"Bag", Kind::component, before});
  const Entity entity = from.world.spawn();
  from.world.set_many({&entity, 1}, Patch(value_of(type, before, "[1 2 3]")));
  from.world.on_add<Stun>("react", [&](World& world, const Change<Stun>& /*stun*/) {
    world.set_many({&entity, 1}, Patch(type).set(0, std::uint8_t{7}));
    world.set_many({&entity, 1}, Patch(type).set(2, std::uint8_t{9}));
  });
  from.world.set(entity, Stun{});
  Sim to;
  const Type& joined = to.world.define({"Bag", Kind::component, after});
  save_and_restore(from, to);
  CHECK(show(to.world.get(entity, joined), after) == "[1 2 3]");
  to.tick();
  CHECK(show(to.world.get(entity, joined), after) == "[7 2 9]");
}

TEST_CASE("a small value that would migrate to a huge one is refused before it is made") {
  std::string many = "[";
  for (int i = 0; i < 1000; ++i) many += "[1] ";
  const Shape huge = record({field("n", u8), field("map", Shape::array(u8, 1 << 20))});
  Stored stored({field("slots", Shape::list(record({field("n", u8)})))}, many + "]");
  CHECK_REFUSED(limit_exceeded, "Bag.slots 256", stored.as({field("slots", Shape::list(huge))}));
}

TEST_CASE("an image of containers with any byte changed is migrated or refused") {
  const auto fields_with = [](const Shape& slot, FieldType key, std::size_t length) {
    const Shape item = Shape::of_enum(
        key, {"Item", Enum::Kind::closed, {{"a", 1}, {"b", static_cast<int>(length)}}});
    return Fields{field("list", Shape::list(Shape::array(slot, length))),
                  field("map", Shape::map(item, Shape::optional(slot)))};
  };
  Stored stored(fields_with(old_slot(), u8, 3), "[[[1 a] [2 b]]] [1 [[3 c]] 3 []]");
  const Schema after{"Bag", Kind::component, fields_with(new_slot(), i32, 2)};
  std::size_t refused = 0;
  for (std::size_t at = 0; at < stored.image.size(); ++at) {
    for (const std::byte flip : {std::byte{1}, std::byte{6}, std::byte{0x80}}) {
      Bytes image = stored.image;
      image[at] ^= flip;
      Sim sim;
      sim.world.define(after);
      sim.app.discard("Bag");
      try {
        restore(sim.app, image);
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  CHECK(refused > stored.image.size());
}

namespace first {
enum class Good : std::uint8_t { sword, potion };
struct Lot {
  Good good = Good::sword;
  std::uint8_t tenths = 0;
};
ORRERY_STRUCT(Lot, good, tenths);
struct Stall {
  std::array<Lot, 2> lots{};
  std::map<Good, std::vector<Lot>> orders;
  Good sign = Good::sword;
};
ORRERY_COMPONENT(Stall, lots, orders, sign);
struct Shelf {
  std::array<Good, 4> goods{};
};
ORRERY_COMPONENT(Shelf, goods);
}  // namespace first

namespace second {
enum class Good : std::uint16_t { potion, axe, sword };
struct Lot {
  float weight = 1;
  Good good = Good::axe;

  friend bool operator==(const Lot&, const Lot&) = default;
};
ORRERY_STRUCT(Lot, weight, good);
struct Stall {
  std::optional<Good> sign;
  std::vector<Lot> lots;
  std::map<Good, std::vector<Lot>> orders;
};
ORRERY_SPARSE_COMPONENT(Stall, sign, lots, orders);
struct Shelf {
  std::array<Good, 20> goods{};
};
ORRERY_COMPONENT(Shelf, goods);
}  // namespace second

TEST_CASE("a game's structs migrate across layouts, and an upgrade step reads the old containers") {
  using second::Good;
  Sim before;
  before.app.add_plugin({.name = "game", .build = [](App&) {}, .version = "1"});
  const Entities stalls = before.world.spawn_many(several_chunks, [](std::size_t k) {
    const first::Lot lot{first::Good::potion, static_cast<std::uint8_t>(k % 100)};
    return first::Stall{{lot}, {{first::Good::sword, {lot, lot}}, {first::Good::potion, {}}}};
  });
  before.world.set(stalls[25], first::Shelf{{first::Good::potion}});

  static const auto upgrade_step = [](World& world, const Upgrade& upgrade) {
    const World& old = upgrade.old_world();
    const FieldRef orders = old.field("Stall.orders.sword");
    const Path tenths(orders.shape().element().element(), "tenths", "Lot");
    CHECK(orders.field().shape.key().enumeration()->members[1] == Enum::Member{"potion", 1});
    world.query().each([&](Entity entity, second::Stall& stall) {
      const Scalar stored = old.gather({&entity, 1}, orders).at(0);
      auto lot = stall.orders[Good::sword].begin();
      for (const PackedView each : PackedView(orders.shape(), std::get<Packed>(stored))[0]) {
        (lot++)->weight = static_cast<float>(std::get<std::uint8_t>(tenths.get(each))) / 10;
      }
    });
  };
  Sim after;
  after.app.add_plugin({.name = "game",
                        .build =
                            [](App& app) {
                              app.define<second::Stall, second::Shelf>();
                              app.discard("Stall.lots.tenths");
                              app.discard("Stall.orders.tenths");
                              app.on_upgrade(upgrade_step);
                            },
                        .version = "2"});
  save_and_restore(before, after);
  const auto stall = after.world.get<second::Stall>(stalls[2925]);
  CHECK(stall.sign == Good::sword);
  CHECK(stall.lots == std::vector<second::Lot>{{1, Good::potion}, {1, Good::sword}});
  CHECK(stall.orders.at(Good::potion).empty());
  CHECK(stall.orders.at(Good::sword) == std::vector(2, second::Lot{2.5, Good::potion}));
  CHECK(after.world.get<second::Shelf>(stalls[25]).goods ==
        std::array<Good, 20>{Good::potion, Good::sword, Good::sword, Good::sword});
}

}  // namespace orrery::test::versions
