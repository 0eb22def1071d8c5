#include "versions.hpp"

namespace orrery::test::versions {
namespace {

/// The names count from 0, or for flags are the bits from 1 up.
Shape items(const Lines& names, Enum::Kind kind = Enum::Kind::closed, FieldType type = u8) {
  Enum made{"Item", kind};
  for (const std::string& name : names) {
    const auto number = static_cast<std::int64_t>(made.members.size());
    made.members.push_back({name, kind == Enum::Kind::flags ? std::int64_t{1} << number : number});
  }
  return Shape::of_enum(type, std::move(made));
}
Shape item_flags(const Lines& names) { return items(names, Enum::Kind::flags); }

Fields one(const Shape& shape) { return {field("item", shape)}; }

Fields everywhere(const Shape& item) {
  return {field("item", item),
          field("list", Shape::list(item)),
          field("held", Shape::optional(item)),
          field("map", Shape::map(item, item)),
          field("small", Shape::array(item, 2)),
          field("big", Shape::array(item, 2000))};
}

}  // namespace

TEST_CASE("an enum's values keep their names at any depth, in every kind of type") {
  const Kind kind = GENERATE(Kind::component, Kind::sparse_component, Kind::relation,
                             Kind::resource, Kind::event);
  const Shape before = items({"sword", "potion", "bow"});
  const Shape after = items({"sword", "axe", "bow", "potion"});
  Stored stored(everywhere(before), "1 [1 0] [1] [1 2 2 1] [0 1] [1]", kind);
  CHECK(stored.as(everywhere(after)) == "3 [3 0] [3] [2 3 3 2] [0 3] [3]");
  CHECK(stored.notes.at(0) == "Bag.item: renumbered by name");
  CHECK(stored.as(everywhere(before)) == "1 [1 0] [1] [1 2 2 1] [0 1] [1]");
  CHECK(stored.notes.empty());
  CHECK(Stored(one(before), "1", kind).as(one(after)) == "3");
}

TEST_CASE("a name that goes is refused only while it is stored, unless renamed or discarded") {
  const Shape before = items({"sword", "potion", "bow"});
  const Shape after = items({"sword", "bow", "elixir"});
  CHECK(Stored(one(before), "2").as(one(after)) == "1");
  Stored stored(everywhere(before), "1 [2 1] [1] [0 1 1 0 2 2] [1 2] [1 2]");
  CHECK_REFUSED(failed_precondition, R"(Item::potion Bag.item app.discard("Item::potion"))",
                stored.as(everywhere(after)));
  CHECK(stored.as(everywhere(after), renaming("Item::potion", "Item::elixir")) ==
        "2 [1 2] [2] [0 2 1 1 2 0] [2 1] [2 1]");
  CHECK(stored.notes.at(0) == "Item::elixir: renamed from potion");
  const std::string discarded = GENERATE("Item::potion", "Bag");
  CHECK(stored.as(everywhere(after), discarding(discarded)) == "0 [1] [] [1 1] [0 1] [0 1]");
}

TEST_CASE("a discarded name takes the nearest element, entry or optional that holds it") {
  const auto fields_with = [](const Shape& item) {
    const Shape stack = record({field("item", item), field("n", u8)});
    const Shape deep = record({field("n", u8), field("in", Shape::array(stack, 2))});
    const Shape nested = record({field("n", u8), field("in", Shape::optional(stack))});
    return Fields{field("list", Shape::list(stack)), field("held", Shape::optional(stack)),
                  field("map", Shape::map(u8, stack)), field("deep", Shape::list(deep)),
                  field("nested", Shape::list(nested))};
  };
  Stored stored(fields_with(items({"wood", "berry", "flint"})),
                "[[1 9] [2 8]] [[1 9]] [4 [1 9] 5 [2 8]] [[6 [[2 8] [1 9]]] [7 [[2 8]]]] "
                "[[3 [[1 9]]]]");
  const Fields after = fields_with(items({"wood", "flint"}));
  CHECK(stored.as(after, discarding("Item::berry")) ==
        "[[1 8]] [] [5 [1 8]] [[7 [[1 8]]]] [[3 []]]");
  CHECK(stored.as(after, discarding("Bag")).starts_with("[[0 9] [1 8]] [[0 9]]"));
}

TEST_CASE("a discarded name takes its element from a list or an optional that is new") {
  const Shape before = record({field("item", items({"wood", "berry"})), field("n", u8)});
  const Shape after = record({field("item", items({"wood"})), field("n", u8)});
  Stored stored({field("all", Shape::array(before, 2)), field("held", before)},
                "[[1 9] [0 8]] [1 9]");
  CHECK(stored.as({field("all", Shape::list(after)), field("held", Shape::optional(after))},
                  discarding("Item::berry")) == "[[0 8]] []");
}

TEST_CASE("the notes say what a discarded name became, where nothing can be dropped") {
  const std::size_t length = GENERATE(2, 2000);
  const auto slots = [&](const Shape& item) {
    return one(Shape::array(record({field("kind", item), field("n", u8)}), length));
  };
  Stored stored(slots(items({"wood", "berry"})), "[[1 9]]");
  CHECK(stored.as(slots(items({"wood"})), discarding("Item::berry")) == "[[0 9]]");
  CHECK(stored.notes.back() == "Bag.item.kind: Item::berry became the default, Item::wood");
}

TEST_CASE("a refusal names every place that holds a name that is gone") {
  Stored stored(everywhere(items({"wood", "flint"})), "1 [1] [0] [] [1 1] []");
  CHECK_THROWS_WITH(stored.as(everywhere(items({"wood"}))),
                    Contains("Item::flint is gone, and Bag.item, Bag.list and Bag.small hold it"));
}

TEST_CASE("a refusal points out the renames that name no type") {
  Stored stored({field("stacks", Shape::list(record({field("count", u8)})))}, "[[1]]");
  const auto hints = [](App& app) {
    app.rename("Stack.count", "Stack.amount");
    app.rename("Sack", "Bag");
    app.rename("Item::a", "Item::b");
  };
  CHECK_THROWS_WITH(stored.as({field("stacks", Shape::list(record({field("amount", u8)})))}, hints),
                    Contains(R"(the rename of "Stack.count" did nothing)") &&
                        Contains("each place") && !Contains("Sack") && !Contains("Item::a"));
}

TEST_CASE("the notes warn of what would be lost if it were stored") {
  const Shape before = record({field("item", items({"wood", "flint"})), field("n", u8)});
  const Fields after = one(Shape::list(record({field("item", items({"wood"}))})));
  Stored stored(one(Shape::list(before)), "[]", Kind::input);
  const std::string warning = ": is gone, so its values would be lost if any were stored or queued";
  CHECK(stored.as(after) == "[]");
  CHECK(stored.notes == Lines{"Bag.item.n" + warning, "Item::flint" + warning});
  CHECK(stored.as(after, discarding("Bag.item")) == "[]");
  CHECK(stored.notes.empty());
}

TEST_CASE("the notes call an enum by its name, unless only its integer type changes") {
  const Shape item = items({"wood"});
  Stored stored(one(Shape::list(item)), "[]");
  stored.as(one(Shape::array(item, 4)));
  CHECK(std::ranges::count(stored.notes, "Bag.item: changed from list<Item> to array<Item, 4>") ==
        1);
  stored.as(one(Shape::list(items({"wood"}, Enum::Kind::closed, i32))));
  CHECK(stored.notes == Lines{"Bag.item: changed from u8 to i32"});
}

TEST_CASE("a rename merges a name that goes into another, and leaves a reused name alone") {
  const Shape before = items({"sword", "potion", "elixir"});
  const Hints hints = renaming("Item::potion", "Item::elixir");
  const Shape merged = items({"elixir", "sword"});
  CHECK(Stored(one(Shape::list(before)), "[0 1 2]").as(one(Shape::list(merged)), hints) ==
        "[1 0 0]");
  CHECK(Stored(one(before), "1").as(one(items({"elixir", "sword", "potion"})), hints) == "2");
  CHECK_REFUSED(
      failed_precondition, "Bag.item keys",
      Stored(one(Shape::map(before, u8)), "[1 5 2 6]").as(one(Shape::map(merged, u8)), hints));
  Sim sim;
  CHECK_REFUSED(invalid_argument, "one enum", sim.app.rename("Item::potion", "Good::potion"));
  CHECK_REFUSED(invalid_argument, "one enum", sim.app.rename("Item::potion", "Bag.item"));
  CHECK_REFUSED(invalid_argument, "name in an enum", sim.app.discard("Item::"));
}

TEST_CASE("a chain of old renames leaves alone a name that is used again") {
  const Hints hints = [](App& app) {
    app.rename("Item::potion", "Item::elixir");
    app.rename("Item::elixir", "Item::tonic");
  };
  Stored stored(one(items({"tonic", "potion"})), "1");
  CHECK(stored.as(one(items({"tonic", "potion", "bow"})), hints) == "1");
}

TEST_CASE("a rename that may be meant for either of two enums of one name must name the field") {
  const Fields after{field("npc", items({"busy", "waiting"})),
                     field("door", items({"idle", "open", "waiting"}))};
  Stored stored({field("npc", items({"idle", "busy"})), field("door", items({"idle", "open"}))},
                "0 0");
  CHECK_REFUSED(failed_precondition, "Bag.npc Bag.door::idle",
                stored.as(after, renaming("Item::idle", "Item::waiting")));
  CHECK(stored.as(after, renaming("Bag.npc::idle", "Bag.npc::waiting")) == "1 0");
}

TEST_CASE("a count that was taken for flags still migrates by name") {
  const auto counted = [](const Lines& names) {
    Enum made = *items(names).enumeration();
    made.members.push_back({"potion", 8});
    made.kind = Enum::Kind::flags;
    return one(Shape::of_enum(u8, made));
  };
  Stored stored(counted({"none", "sword", "axe", "bow", "wand"}), "3");
  CHECK(stored.as(counted({"none", "sword", "dagger", "axe", "bow", "wand"})) == "4");
}

TEST_CASE("flags migrate bit by bit") {
  const Fields before = one(item_flags({"wet", "hot", "lit"}));
  CHECK(Stored(before, "3").as(one(item_flags({"hot", "new", "lit", "wet"}))) == "9");
  CHECK(Stored(before, "130").as(one(item_flags({"hot", "wet", "lit"}))) == "129");
  const Fields fewer = one(item_flags({"lit", "wet", "new"}));
  CHECK(Stored(before, "5").as(fewer) == "3");
  CHECK_REFUSED(failed_precondition, "Item::hot", Stored(before, "7").as(fewer));
  CHECK(Stored(before, "7").as(fewer, discarding("Item::hot")) == "3");

  const Shape pair = Shape::of_enum(u8, {"Item", Enum::Kind::closed, {{"wet", 1}, {"lit", 2}}});
  CHECK(Stored(one(pair), "3").as(before) == "5");
  CHECK(Stored(before, "5").as(one(pair)) == "3");
  CHECK_REFUSED(failed_precondition, "no name",
                Stored(before, "0").as(one(items({"wet", "hot", "lit"}))));
}

TEST_CASE("a stored number that had no name stays, and never takes a name in silence") {
  const Enum::Kind kind = GENERATE(Enum::Kind::closed, Enum::Kind::open);
  Stored stored(one(items({"sword", "potion"}, kind)), "2");
  CHECK(stored.as(one(items({"potion", "sword"}, kind))) == "2");
  CHECK(stored.as(one(items({"sword", "potion", "axe"}, kind))) == "2");
  CHECK(stored.notes == Lines{"Bag.item: a stored number that had no name is now Item::axe"});
  const Fields moved = one(items({"sword", "axe", "potion"}, kind));
  CHECK_REFUSED(failed_precondition, "Bag.item no name", stored.as(moved));
  CHECK(stored.as(moved, discarding("Bag.item")) == "0");
}

TEST_CASE("an enum and an integer change into each other by number, where the number fits") {
  const Lines names{"sword", "potion"};
  const Fields wide = one(items(names, Enum::Kind::closed, i32));
  CHECK(Stored(wide, "1").as(one(u8)) == "1");
  CHECK(Stored(wide, "1").as(one(items({"potion", "sword"}))) == "0");
  CHECK(Stored(one(items(names, Enum::Kind::closed, i8)), "-3").as(wide) == "-3");
  Stored number(one(u8), "1");
  CHECK(number.as(one(items(names))) == "1");
  CHECK(number.notes == Lines{"Bag.item: became an enum, by number"});
  for (const char* unfit : {"300", "-1"}) {
    CHECK_REFUSED(failed_precondition, "Bag.item fit u8",
                  Stored(one(i32), unfit).as(one(items(names))));
  }
  CHECK_REFUSED(failed_precondition, "fit u64", Stored(wide, "-1").as(one(FieldType::u64)));
}

}  // namespace orrery::test::versions
