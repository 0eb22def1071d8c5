// The game that the compile benchmark times must stay a game that works.
#include "game.hpp"

namespace survival {
namespace {

using orrery::Entity;
using orrery::Scalar;
using orrery::test::Game;

/// Sends an input by its names, as a client does, since the game has no header.
orrery::Verdict send(Game& game, std::string_view input,
                     std::initializer_list<std::pair<std::string_view, Scalar>> fields) {
  orrery::Value value(game.world.type(input));
  for (const auto& [name, scalar] : fields) value.set(name, scalar);
  const orrery::Receipt receipt = game.world.emit_tracked(value);
  game.run(1);
  return receipt.verdict().value();
}

template <class V>
V field_of(const Game& game, Entity entity, std::string_view type, std::string_view field) {
  return std::get<V>(game.world.get(entity, game.world.type(type)).get(field));
}

TEST_CASE("a survivor joins the island, walks to a tree, gathers wood and grows hungry") {
  Game game(SURVIVAL_FILE, {{"animals", "15"}}, {.workers = 2, .tick_rate = 10});
  const auto survivor =
      std::get<Entity>(send(game, "Join", {{"name", std::string("Ada")}}).reply->get("survivor"));
  CHECK_THAT(send(game, "Join", {{"name", std::string("Ada")}}).reason, Contains("another name"));

  const std::vector<Entity> deposits = game.world.query().with("Deposit").entities();
  const auto place_of = [&](Entity entity) {
    return orrery::Vec2{field_of<float>(game, entity, "Position", "at.x"),
                        field_of<float>(game, entity, "Position", "at.y")};
  };
  // The first 50 deposits are trees.
  const Entity tree = std::ranges::min(std::span(deposits).first(50), {},
                                       [&](Entity entity) { return length(place_of(entity)); });
  const auto gather = [&] {
    return send(game, "Gather", {{"survivor", survivor}, {"from", tree}});
  };
  CHECK_THAT(gather().reason, Contains("too far"));

  const orrery::Vec2 to = place_of(tree);
  send(game, "Walk", {{"survivor", survivor}, {"to.x", to.x}, {"to.y", to.y}});
  game.run(150);
  CHECK(gather().outcome == orrery::Verdict::Outcome::accepted);
  CHECK(field_of<std::uint16_t>(game, survivor, "Inventory", "slots.0.count") == 1);
  CHECK(field_of<float>(game, survivor, "Needs", "food.level") < 99);
  CHECK(game.world.resource(game.world.type("Census")).get("survivors") == Scalar(1U));
  CHECK(game.world.resource(game.world.type("Chronicle")).get("last_arrival") ==
        Scalar(std::string("Ada")));
}

TEST_CASE("the island's wolves hunt, with the same hash at 1 and 2 workers") {
  const auto hash_at = [](std::size_t workers) {
    Game game(SURVIVAL_FILE, {}, {.workers = workers, .tick_rate = 10});
    game.run(150);
    CHECK(game.world.query().with("Dropped").count() > 0);
    return game.world.hash();
  };
  CHECK(hash_at(1) == hash_at(2));
}

}  // namespace
}  // namespace survival
