#include "daemon.hpp"

namespace orrery::e2e {

TEST_CASE("a sparse component is added and removed without a new archetype, and survives a move") {
  const Sandbox world;
  const std::uint64_t entity = world.spawn("{components: {Position: {}}}");
  const std::uint64_t archetypes = world.status().archetypes();
  world.call<UpdateRequest>("{entities: [$0], set: {Name: {text: 'Ann'}}}", entity);
  CHECK(world.status().archetypes() == archetypes);

  world.call<UpdateRequest>("{entities: [$0], remove: ['Position']}", entity);
  CHECK_THAT(world.get(entity), Is("{id: $0, components: {Name: {text: 'Ann'}}}", entity));
  world.call<UpdateRequest>("{entities: [$0], remove: ['Name']}", entity);
  CHECK_THAT(world.get(entity), Is("{id: $0}", entity));
}

TEST_CASE("a relation has a value for each target, and is selected by one target or any") {
  const Sandbox world;
  const std::uint64_t tea = world.spawn();
  const std::uint64_t jam = world.spawn();
  const std::uint64_t ann = world.spawn("{relations: [{type: 'Likes', target: $0}]}", tea);
  const std::uint64_t bo = world.spawn("{relations: [{type: 'Likes', target: $0}]}", jam);
  const std::uint64_t archetypes = world.status().archetypes();
  world.call<UpdateRequest>(
      "{entities: [$0], relate: [{type: 'Likes', target: $1, value: {amount: -4}}]}", ann, jam);

  CHECK(world.status().archetypes() == archetypes);
  CHECK_THAT(world.get(ann), Is(R"({id: $0, relations: [
    {type: 'Likes', target: $1, value: {amount: 1}},
    {type: 'Likes', target: $2, value: {amount: -4}}]})",
                                ann, tea, jam));
  CHECK(world.select("{related: [{type: 'Likes', target: $0}]}", tea) == Ids{ann});
  CHECK(world.select("{related: [{type: 'Likes', target: $0}]}", jam) == Ids{ann, bo});
  CHECK(world.select("{related: [{type: 'Likes', anyTarget: true}]}") == Ids{ann, bo});
  CHECK(world.select("{related: [{type: 'ChildOf', anyTarget: true}]}").empty());
}

TEST_CASE("Update unrelates from one target or all, before it relates") {
  const Sandbox world;
  const std::uint64_t tea = world.spawn();
  const std::uint64_t jam = world.spawn();
  const std::uint64_t ann = world.spawn(
      "{relations: [{type: 'Likes', target: $0}, {type: 'Likes', target: $1}]}", tea, jam);
  const std::string likes_only =
      "{id: $0, relations: [{type: 'Likes', target: $1, value: {amount: 1}}]}";

  world.call<UpdateRequest>("{entities: [$0], unrelate: [{type: 'Likes', target: $1}]}", ann, tea);
  CHECK_THAT(world.get(ann), Is(likes_only, ann, jam));
  world.call<UpdateRequest>(R"({entities: [$0], relate: [{type: 'Likes', target: $1}],
                                unrelate: [{type: 'Likes', anyTarget: true}]})",
                            ann, tea);
  CHECK_THAT(world.get(ann), Is(likes_only, ann, tea));
}

TEST_CASE("relating to a dead target is NOT_FOUND, and nothing else of the request applies") {
  const Sandbox world;
  const std::uint64_t ann = world.spawn();
  const std::uint64_t dead = world.spawn();
  world.call<DespawnRequest>("{entities: [$0]}", dead);
  CHECK_THAT(world.failure_status<SpawnRequest>("{relations: [{type: 'Likes', target: $0}]}", dead),
             StartsWith("NOT_FOUND") && Contains(std::to_string(dead)));
  CHECK_THAT(
      world.failure_status<UpdateRequest>(
          "{entities: [$0], set: {Frozen: {}}, relate: [{type: 'Likes', target: $1}]}", ann, dead),
      StartsWith("NOT_FOUND") && Contains(std::to_string(dead)));
}

TEST_CASE("despawning a target removes plain relations, and despawns cascading ones' sources") {
  const Sandbox world;
  const std::uint64_t root = world.spawn();
  const std::uint64_t child = world.spawn("{relations: [{type: 'ChildOf', target: $0}]}", root);
  world.spawn("{count: 2, relations: [{type: 'ChildOf', target: $0}]}", child);
  const std::uint64_t liker = world.spawn(
      "{relations: [{type: 'Likes', target: $0}, {type: 'Likes', target: $1}]}", root, child);

  CHECK(world.call<DespawnRequest>("{entities: [$0]}", root).despawned() == 4);
  CHECK(world.select("{}") == Ids{liker});
  CHECK_THAT(world.get(liker), Is("{id: $0}", liker));
}

TEST_CASE("in a cycle of cascading relations each entity dies once and notifies once") {
  const Sandbox world;
  const std::uint64_t a = world.spawn();
  const std::uint64_t b = world.spawn("{relations: [{type: 'ChildOf', target: $0}]}", a);
  world.call<UpdateRequest>("{entities: [$0, $1], relate: [{type: 'ChildOf', target: $1}]}", a, b);

  Subscription deaths(world, "{onDespawned: true}");
  const auto response =
      world.call<DespawnRequest>("{selector: {related: [{type: 'ChildOf', anyTarget: true}]}}");
  CHECK(response.despawned() == 2);
  CHECK_THAT(deaths.until(response.stamp()),
             Catch::Matchers::UnorderedEquals(
                 Lines{substitute("despawned $0", a), substitute("despawned $0", b)}));
}

TEST_CASE("relation notifications give the target, the value and the cause, and can be narrowed") {
  const Sandbox world;
  const std::uint64_t tea = world.spawn();
  const std::uint64_t jam = world.spawn();
  const std::uint64_t ann = world.spawn();
  Subscription all(world, "{onAdd: ['Likes'], onRemove: ['Likes'], includeValues: true}");
  Subscription of_jam(world, "{onAdd: ['Likes'], onRemove: ['Likes'], target: $0}", jam);

  const std::string relate =
      "{entities: [$0], relate: [{type: 'Likes', target: $1, value: {amount: $2}}]}";
  world.call<UpdateRequest>(relate, ann, tea, 2);
  world.call<UpdateRequest>(relate, ann, jam, 3);
  world.call<UpdateRequest>(relate, ann, tea, 4);
  world.call<DespawnRequest>("{entities: [$0]}", tea);
  world.call<UpdateRequest>("{entities: [$0], unrelate: [{type: 'Likes', anyTarget: true}]}", ann);
  world.call<UpdateRequest>(relate, ann, jam, 5);
  const Stamp end = world.call<DespawnRequest>("{entities: [$0]}", ann).stamp();

  CHECK(all.until(end) ==
        Lines{substitute("added Likes $0 -> $1 Likes.amount=2", ann, tea),
              substitute("added Likes $0 -> $1 Likes.amount=3", ann, jam),
              substitute("removed Likes $0 -> $1 (target despawned) Likes.amount=4", ann, tea),
              substitute("removed Likes $0 -> $1 (removed) Likes.amount=3", ann, jam),
              substitute("added Likes $0 -> $1 Likes.amount=5", ann, jam),
              substitute("removed Likes $0 -> $1 (despawned) Likes.amount=5", ann, jam)});
  CHECK(of_jam.until(end) == Lines{substitute("added Likes $0 -> $1", ann, jam),
                                   substitute("removed Likes $0 -> $1 (removed)", ann, jam),
                                   substitute("added Likes $0 -> $1", ann, jam),
                                   substitute("removed Likes $0 -> $1 (despawned)", ann, jam)});
}

TEST_CASE("Hash follows table, sparse, relation and resource values, and not the stamp") {
  const Sandbox world;
  const std::uint64_t entity = world.spawn("{components: {Health: {}, Name: {}}}");
  const std::string change =
      GENERATE(as<std::string>(), "{entities: [$0], set: {Health: {max: $1}}}",
               "{entities: [$0], set: {Name: {text: '$1'}}}",
               "{entities: [$0], relate: [{type: 'Likes', target: $0, value: {amount: $1}}]}",
               "{resources: {Weather: {wind: $1}}}");
  CAPTURE(change);
  world.call<UpdateRequest>(change, entity, 1);
  const std::uint64_t first = world.hash();
  world.call<UpdateRequest>(change, entity, 2);
  CHECK(world.hash() != first);
  world.call<UpdateRequest>(change, entity, 1);
  world.step();
  CHECK(world.hash() == first);
}

}  // namespace orrery::e2e
