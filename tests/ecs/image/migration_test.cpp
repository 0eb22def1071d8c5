#include "restore.hpp"

namespace orrery::test {
namespace {

/// The image of a world that holds one value of one type, of any kind.
class StoredWorld {
 public:
  explicit StoredWorld(const Schema& schema) {
    static const Schema* defined;
    defined = &schema;
    Sim sim;
    sim.app.add_plugin(
        {.name = "game", .build = [](App& app) { app.world().define(*defined); }, .version = "1"});
    // The defaults of the old schema are the stored values.
    const Value value(sim.world.type(schema.name));
    entity = sim.world.spawn();
    if (schema.kind <= Kind::sparse_component) sim.world.set_many({&entity, 1}, Patch(value));
    if (schema.kind == Kind::relation) sim.world.relate(entity, entity, value);
    if (schema.kind >= Kind::event) sim.world.emit(value);
    image = image_of(sim.app);
  }

  /// Reads the value's fields from a world into which the image was restored.
  std::vector<Scalar> fields_in(Sim& sim, std::string_view name) const {
    const Type& type = sim.world.type(name);
    std::vector<Scalar> fields;
    if (type.kind() >= Kind::event) {
      sim.world.observe("read", {Trigger::On::event, &type}, [&](const Notification& events) {
        for (std::size_t i = 0; i < type.fields().size(); ++i) {
          fields.push_back(events.column(i).at(0));
        }
      });
      sim.tick();
      return fields;
    }
    const Value value = type.kind() == Kind::relation   ? *sim.world.relation(entity, entity, type)
                        : type.kind() == Kind::resource ? sim.world.resource(type)
                                                        : sim.world.get(entity, type);
    for (std::size_t i = 0; i < type.fields().size(); ++i) fields.push_back(value.get(i));
    return fields;
  }

  Entity entity;
  Bytes image;
};

using Scalars = std::vector<Scalar>;

}  // namespace

TEST_CASE("fields are added, reordered, widened and renamed by name, in every kind of type") {
  const Kind kind = GENERATE(Kind::component, Kind::sparse_component, Kind::relation,
                             Kind::resource, Kind::event);
  const StoredWorld stored({"Old", kind, {{"a", std::int8_t{-3}}, {"at.x", 1.5F}, {"b", true}}});
  Sim sim;
  sim.world.define({"New", kind, {{"b", false}, {"extra", 9}, {"place.x", 0.0}, {"a", 0}}});
  sim.app.rename("Old", "New");
  sim.app.rename("New.at", "New.place");
  CHECK(restore(sim.app, stored.image) ==
        Lines{"New: renamed from Old", "New.a: widened from i8 to i32",
              "New.place.x: renamed from at.x", "New.place.x: widened from f32 to f64",
              "New.extra: added, with its default", "New: fields reordered"});
  CHECK((stored.fields_in(sim, "New") == Scalars{true, 9, 1.5, -3}));
  CHECK(sim.world.find_type("Old") == nullptr);
}

TEST_CASE("a number widens only to a type that holds all of its values") {
  using T = FieldType;
  const std::map<T, std::vector<T>> wider{
      {T::boolean, {T::i8, T::i16, T::i32, T::i64, T::u8, T::u16, T::u32, T::u64, T::f32, T::f64}},
      {T::i8, {T::i16, T::i32, T::i64, T::f32, T::f64}},
      {T::i16, {T::i32, T::i64, T::f32, T::f64}},
      {T::i32, {T::i64, T::f64}},
      {T::u8, {T::i16, T::i32, T::i64, T::u16, T::u32, T::u64, T::f32, T::f64}},
      {T::u16, {T::i32, T::i64, T::u32, T::u64, T::f32, T::f64}},
      {T::u32, {T::i64, T::u64, T::f64}},
      {T::f32, {T::f64}}};
  const auto from = static_cast<T>(GENERATE(range(1, 15)));
  const StoredWorld stored({"Box", Kind::resource, {{"value", zero_of(from)}}});
  for (int number = 1; number < 15; ++number) {
    const auto to = static_cast<T>(number);
    CAPTURE(to_string(from), to_string(to));
    Sim sim;
    sim.world.define({"Box", Kind::resource, {{"value", zero_of(to)}}});
    if (from == to || (wider.contains(from) && std::ranges::count(wider.at(from), to) != 0)) {
      CHECK_NOTHROW(restore(sim.app, stored.image));
    } else {
      CHECK_REFUSED(failed_precondition, "Box.value changed", restore(sim.app, stored.image));
    }
  }
}

TEST_CASE("a migration that would lose data is refused, naming each loss, unless it is discarded") {
  const StoredWorld stored({"Unit", Kind::component, {{"gone", 1}, {"narrowed", 2}, {"kept", 3}}});
  Sim sim;
  sim.world.define({"Unit", Kind::component, {{"narrowed", std::int8_t{7}}, {"kept", 0}}});
  SECTION("undeclared") {
    CHECK_REFUSED(failed_precondition, "Unit.gone Unit.narrowed i32 i8 app.discard app.rename",
                  restore(sim.app, stored.image));
  }
  SECTION("declared, along with a field that still fits") {
    for (const char* path : {"Unit.gone", "Unit.narrowed", "Unit.kept"}) sim.app.discard(path);
    CHECK(restore(sim.app, stored.image).size() == 2);
    CHECK((stored.fields_in(sim, "Unit") == Scalars{std::int8_t{7}, 3}));
  }
}

TEST_CASE("a field can be dropped without a discard if its type has no stored values") {
  Sim before;
  before.world.define<Hit, Health>();
  Sim after;
  after.world.define({"Hit", Kind::event});
  after.world.define({"Health", Kind::resource});
  CHECK_NOTHROW(save_and_restore(before, after));
}

TEST_CASE("a component moves between tables and sparse sets, but does not become another kind") {
  const auto [from, to] = GENERATE(std::pair(Kind::component, Kind::sparse_component),
                                   std::pair(Kind::sparse_component, Kind::component),
                                   std::pair(Kind::event, Kind::input));
  const StoredWorld stored({"Heat", from, {{"degrees", 20}}});
  Sim sim;
  sim.world.define({"Heat", to, {{"degrees", 0}}});
  CHECK(restore(sim.app, stored.image).size() == 1);
  CHECK((stored.fields_in(sim, "Heat") == Scalars{20}));

  Sim other;
  other.world.define({"Heat", Kind::relation, {{"degrees", 0}}});
  CHECK_REFUSED(failed_precondition, "Heat relation", restore(other.app, stored.image));
}

TEST_CASE("the data of a type whose plugin is absent is kept until it returns, or is discarded") {
  const StoredWorld stored({"Gold", Kind::sparse_component, {{"coins", 12}}});
  Sim without;
  SECTION("kept") {
    CHECK(restore(without.app, stored.image) == Lines{"Gold: kept, though no plugin names it now"});
    CHECK(without.world.type("Gold").plugin() == "game");
    without.tick();
    Sim with;
    with.world.define({"Gold", Kind::sparse_component, {{"coins", std::int64_t{0}}}});
    save_and_restore(without, with);
    CHECK((stored.fields_in(with, "Gold") == Scalars{std::int64_t{12}}));
  }
  SECTION("discarded") {
    without.app.discard("Gold");
    CHECK(restore(without.app, stored.image) == Lines{"Gold: discarded"});
    CHECK(without.world.types_of(stored.entity).empty());
  }
}

TEST_CASE("a rename that was already applied leaves a new field of the old name alone") {
  const StoredWorld stored({"Unit", Kind::component, {{"hp", 5}}});
  const Schema schema{"Unit", Kind::component, {{"hp", 0}, {"health", 0}}};
  Sim first;
  Sim second;
  for (Sim* sim : {&first, &second}) {
    sim->world.define(schema);
    sim->app.rename("Unit.hp", "Unit.health");
  }
  restore(first.app, stored.image);
  CHECK(save_and_restore(first, second).empty());
  CHECK((stored.fields_in(second, "Unit") == Scalars{0, 5}));
  CHECK_REFUSED(invalid_argument, "one type", second.app.rename("Unit.hp", "Other.hp"));
}

TEST_CASE("an upgrade step runs once when the version changes, and can read what was discarded") {
  const StoredWorld stored({"Health", Kind::component, {{"percent", 0.25}}});
  static Entity entity;
  entity = stored.entity;
  const Plugin game{.name = "game",
                    .build =
                        [](App& app) {
                          app.define<Health>();
                          app.discard("Health.percent");
                          app.on_upgrade([](World& world, const Upgrade& upgrade) {
                            if (upgrade.from_version() != "1") throw std::runtime_error("too old");
                            const World& old = upgrade.old_world();
                            const Scalar share = old.get(entity, old.type("Health")).get(0);
                            world.modify<Health>(entity, [&](Health& health) {
                              health.current += static_cast<int>(100 * std::get<double>(share));
                            });
                          });
                        },
                    .version = "2"};
  Sim first;
  first.app.add_plugin(game);
  CHECK(restore(first.app, stored.image).back() == R"(game: upgraded from version "1" to "2")");
  Sim second;
  second.app.add_plugin(game);
  CHECK(save_and_restore(first, second).empty());
  CHECK(second.world.get<Health>(entity).current == 125);

  Sim third;
  third.app.add_plugin({.name = "game", .build = game.build, .version = "3"});
  CHECK_REFUSED(failed_precondition, "upgrade game too old", save_and_restore(second, third));
}

TEST_CASE("a rename that was forgotten can be declared later, until both names have values") {
  const StoredWorld stored({"Hp", Kind::component, {{"points", 7}}});
  const Schema life{"Life", Kind::component, {{"points", 0}}};
  Sim forgetful;
  forgetful.world.define(life);
  restore(forgetful.app, stored.image);
  Sim mended;
  mended.world.define(life);
  mended.app.rename("Hp", "Life");
  SECTION("in time") {
    CHECK(save_and_restore(forgetful, mended) == Lines{"Life: renamed from Hp"});
    CHECK((stored.fields_in(mended, "Life") == Scalars{7}));
  }
  SECTION("too late") {
    forgetful.world.set_many({&stored.entity, 1}, Patch(forgetful.world.type("Life")));
    CHECK(save_and_restore(forgetful, mended).at(0) ==
          "Hp: not renamed, since Life has values too");
    CHECK((stored.fields_in(mended, "Hp") == Scalars{7}));
  }
}

}  // namespace orrery::test
