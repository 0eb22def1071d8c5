// Must not compile. Each "says:" comment is the start of a static_assert message that the code
// below it has to give.
#include <orrery/orrery.hpp>

#include "sample_game.hpp"

namespace orrery::test {

// says: a field of MissingField is left out
struct MissingField {
  int listed;
  Point forgotten;
};
ORRERY_COMPONENT(MissingField, listed);

// says: a field of RepeatedField is listed twice
struct RepeatedField {
  int one, other;
};
ORRERY_COMPONENT(RepeatedField, one, one);

// says: WithConstructor must be a plain struct
struct WithConstructor {
  WithConstructor() {}
};
ORRERY_COMPONENT(WithConstructor);

struct Unknown {};

void heal(Health&);

void misuse_types(World& world, Entity entity) {
  // says: describe this type with ORRERY_COMPONENT or one of its kin
  world.define<Unknown>();
  // says: a bundle or an ORRERY_STRUCT cannot stand here
  world.define<Point>();
  // says: an entity takes components and bundles
  world.spawn(Likes{});
  // says: only a component that is sparse or stored whole has an address
  (void)world.peek<Health>(entity);
  // says: only a component can be read from an entity
  (void)world.get<Score>(entity);
  // says: describe this type with ORRERY_RELATION
  world.relate<Health>(entity, entity);
  // says: describe this type with ORRERY_RESOURCE
  (void)world.resource<Health>();
  // says: describe this type with ORRERY_EVENT or ORRERY_INPUT
  world.emit(Health{});
  // says: this observer must take
  world.on_add<Health>("", [](Entity) {});
  // says: name a field's type as one of
  (void)Column(FieldType::i8).as<char>();
}

void misuse_queries(World& world) {
  // says: name components in filters
  (void)world.query<Health>();
  // says: a filter names components, bundles or relations
  world.query().with<Score>();
  // says: without takes components, not a bundle
  world.query().without<Body>();
  // says: a predicate only reads
  world.query().where([](Health&) { return true; });
  // says: this parameter is for systems
  world.query().each([](Commands) {});
}

void misuse_callables(App& app, SystemBuilder system) {
  // says: a function passed by pointer cannot be inlined
  system.each(heal);
  // says: access is read off the parameters' types
  system.each([](auto&) {});
  // says: a system's callable must not be mutable
  system.run([calls = 0]() mutable { ++calls; });
  // says: each cannot take World&
  system.each([](World&) {});
  // says: each_chunk takes components as Columns<T>
  system.each_chunk([](Health&) {});
  // says: run has no row in hand
  system.run([](Health&) {});
  // says: a setting is a bool, number or std::string
  (void)app.setting("title", "arena");
  // says: an asset is a class or a struct
  app.asset<int>("level.txt", [](std::string_view) { return 0; });
  // says: an asset is no component, resource or event
  app.asset<Score>("score.txt", [](std::string_view) { return Score{}; });
  // says: a parser takes std::string_view for text
  app.asset<Unknown>("items.csv", [](int) { return Unknown{}; });
}

void misuse_parameters(SystemBuilder system) {
  // says: this is no parameter of a system
  system.each([](Unknown&) {});
  // says: take an asset by const reference
  system.each([](Unknown) {});
  // says: only a component can be optional
  system.each([](Score*) {});
  // says: take an event as Events<const E>
  system.each([](const Hit&) {});
  // says: only a table component has columns
  system.each_chunk([](Columns<Stun>) {});
  // says: go on to one field
  system.each_chunk([](Columns<Position> all) { (void)all.field(&Position::at); });
  // says: only a component can be looked up
  system.run([](Lookup<Score>) {});
  // says: a reduction goes into a member of a resource
  system.each([](Sum<&Health::max>) {});
  // says: count into an integer
  system.each([](Count<&Totals::sum>) {});
  // says: take the Select's components in its order
  system.run([](Select<Health> all) { all.each([](Stun&) {}); });
  // says: no entity can have this type
  system.run([](Commands commands) { commands.remove<Score>({}); });
  // says: Count adds one or none
  system.each([](const Health& health, Count<&Score::points> count) { count.add(health.max); });
  // says: describe this type with ORRERY_BUNDLE
  system.each([](Accessor<Health>) {});
}

void handlers(App& app) {
  // says: modify's function must take the component by reference
  app.world().modify<Health>({}, [](auto health) { health.current = 0; });
  // says: this input has a Reply, so its handler must return one
  app.on<Join>([](Transaction&, const Join&) {});
  // says: a handler's return value is the reply
  app.on<Hit>([](Transaction&, const Hit&) { return Joined{}; });
  // says: a handler takes (Transaction&, const E&)
  app.on<Hit>([](World&, const Hit&) {});
  // says: a handler reaches entities through its Transaction
  app.on<Hit>([](Transaction&, const Hit&, Entity) {});
  // says: only a handler takes a Transaction
  app.system("system").run([](Transaction&) {});
  // says: only a component's field can have an index
  app.index<&Score::points>();
  // says: a metric is a number or a bool
  app.gauge<&Score::leader>("leader", "");
}

void write_through_const(Lookup<const Health> healths, Event<const Join> join,
                         Accessor<const Body> body) {
  // says: take Lookup<T>, without const, to write
  healths.set({}, {});
  // says: take Events<E>, without const, to cancel
  join.cancel("no");
  // says: take Events<E>, without const, to reply
  join.reply({});
  // says: an accessor of a const bundle cannot write
  body.set(Position{});
  // says: the bundle has no such component
  (void)body.get<Health>();
}

}  // namespace orrery::test
