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
