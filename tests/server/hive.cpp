#include "hive.hpp"

#include <fmt/core.h>
#include <google/protobuf/text_format.h>

#include <orrery/orrery.hpp>

#include "grpc/outcome_codec.hpp"
#include "grpc/services.hpp"
#include "grpc/write_codec.hpp"

namespace orrery::server {
namespace {

struct Bee {
  float x = 0;
  std::int32_t pollen = 0;
};
ORRERY_COMPONENT(Bee, x, pollen);

struct Laden {};
ORRERY_COMPONENT(Laden);

struct Dance {
  std::string steps;
};
ORRERY_SPARSE_COMPONENT(Dance, steps);

struct Follows {
  bool closely = false;
};
ORRERY_RELATION(Follows, closely);

struct Comb {
  std::int64_t honey = 0;
  float spread = 0;
  Entity queen;
};
ORRERY_RESOURCE(Comb, honey, spread, queen);

struct Landed {
  Entity bee;
};
ORRERY_EVENT(Landed, bee);

struct Hatched {
  Entity bee;
};
ORRERY_STRUCT(Hatched, bee);

struct Hatch {
  using Reply = Hatched;
  std::int32_t pollen = 0;
};
ORRERY_INPUT(Hatch, pollen);

struct Sting {
  bool poisonous = false;
};
ORRERY_INPUT(Sting, poisonous);

struct Bite {
  bool poisonous = false;
};
ORRERY_INPUT(Bite, poisonous);

struct Lay {
  std::uint32_t eggs = 0;
};
ORRERY_INPUT(Lay, eggs);

struct Emerge {};
ORRERY_EVENT(Emerge);

enum class Flower : std::uint8_t { clover, heather, lime };
enum class Duties : std::uint8_t { nurse = 1, guard = 2, scout = 4 };

struct Pellet {
  Flower flower = Flower::clover;
  std::uint16_t grains = 1;
  std::optional<std::string> field;
};
ORRERY_STRUCT(Pellet, flower, grains, field);

struct Basket {
  std::vector<Pellet> pellets;
  std::map<Entity, Duties> helpers;
};
ORRERY_COMPONENT(Basket, pellets, helpers);

struct Waggle {
  std::map<Flower, std::vector<float>> bearings;
};
ORRERY_SPARSE_COMPONENT(Waggle, bearings);

struct Frames {
  std::array<std::uint8_t, 1030> cells{};
  std::map<std::string, std::vector<bool>> frames;
};
ORRERY_RESOURCE(Frames, cells, frames);

struct Fed {
  std::vector<Entity> larvae;
};
ORRERY_STRUCT(Fed, larvae);

struct Feed {
  using Reply = Fed;
  std::vector<Pellet> food;
};
ORRERY_INPUT(Feed, food);

void build_hive(App& app, int version) {
  app.define<Bee, Laden, Dance, Follows>();
  app.on_upgrade(
      [](World& world, const Upgrade&) { world.query().each([](Bee& bee) { bee.pollen /= 2; }); });
  app.world().on_add<Laden>("dance", [](World& world, const Change<Laden>& laden) {
    world.set(laden.entity, Dance{std::string(laden.entity.index() % 40, '8')});
  });
  app.world().on_event<Landed>("follow", [](World& world, const Landed& landed) {
    const Entity queen = world.resource<Comb>().queen;
    if (world.alive(landed.bee) && world.alive(queen)) world.relate(landed.bee, queen, Follows{});
  });
  app.system("swarm", Phase::startup).run([](World& world) {
    world.spawn_many(70, [](std::size_t) { return Bee{}; });
  });
  app.system("hatch", Phase::pre_update).run([](Events<Hatch> eggs, Commands commands) {
    for (const auto& egg : eggs) egg.reply({commands.spawn(Bee{.pollen = egg->pollen})});
  });
  app.system("sting", Phase::pre_update).run([](Events<const Sting> stings) {
    for (const Sting& sting : stings) {
      if (sting.poisonous && on_poison) on_poison();
    }
  });
  app.on<Bite>([](Transaction&, const Bite& bite) {
    if (bite.poisonous && on_poison) on_poison();
  });
  app.on<Lay>([](Transaction& tx, const Lay& lay) {
    const Entity larva = tx.spawn(Bee{});
    tx.every(TimerDelay(0.05 * (1 + lay.eggs)), Emerge{}, larva);
    if (lay.eggs == 0) tx.refuse("no eggs");
  });
  app.on<Emerge>([](Transaction& tx, const Emerge&, Random random) {
    tx.modify<Bee>(tx.sender(), [](Bee& bee) { ++bee.pollen; });
    if (random.chance(0.3F)) tx.cancel(tx.timer());
  });
  app.system("fly").each([](Row row, Bee& bee, Random random, Emitter<Landed> landed) {
    if (!random.chance(0.2F)) return;
    bee.x += random.uniform();
    landed.emit({row});
    if (random.chance(0.05F)) row.despawn();
  });
  app.system("load").every_ticks(3).run([](Events<const Landed> landed, Commands commands) {
    for (const Landed& event : landed) commands.set(event.bee, Laden{});
  });
  app.system("gather", Phase::post_update)
      .every_ticks(2)
      .changed<Bee>()
      .each([](const Bee& bee, Sum<&Comb::spread> spread) { spread.add(bee.x); });
  app.system("crown", Phase::late_update).run([version](Select<const Dance> dancers, Comb& comb) {
    comb.honey = (comb.honey % 1000) + version;
    dancers.each([&](Entity entity, const Dance&) { comb.queen = entity; });
  });
}

void build_nested_hive(App& app) {
  build_hive(app, nested_hive_version);
  app.define<Waggle, Frames>();
  app.world().on_add<Basket>("waggle", [](World& world, const Change<Basket>& basket) {
    world.set(basket.entity, Waggle{{{Flower::lime, {1, 2}}}});
  });
  app.system("feed", Phase::pre_update).run([](Events<Feed> feeds, Commands commands) {
    for (const auto& feed : feeds) {
      const Entity larva = commands.spawn(Bee{});
      commands.set(larva, Basket{feed->food, {{larva, Duties::nurse}}});
      feed.reply({{larva}});
    }
  });
  app.system("forage").each([](Basket& basket, Random random) {
    if (basket.pellets.size() > 3) basket.pellets.erase(basket.pellets.begin());
    if (random.chance(0.3F)) basket.pellets.push_back({Flower::heather});
  });
}

constexpr std::string_view temper_fields = R"(fields {name: 'moods' type: FIELD_TYPE_MAP
    key {type: FIELD_TYPE_STRING}
    element {type: FIELD_TYPE_LIST element {type: FIELD_TYPE_I8
        enumeration {name: 'Mood' members {name: 'calm'} members {name: 'cross' value: -1}}}}
    default_value {struct_value {fields {key: 'dawn' value {list_value {values {number_value: -1}}}}}}})";

constexpr std::string_view feed_food = R"(fields {key: 'food' value {list_value {values {
    struct_value {fields {key: 'flower' value {string_value: 'lime'}}
                  fields {key: 'grains' value {number_value: 3}}}}}}})";

constexpr std::array<std::string_view, 4> nested_updates{
    R"(set {key: 'Basket' value {fields {key: 'pellets.0.field' value {string_value: 'north'}}
        fields {key: 'helpers.4294967297' value {string_value: 'guard|scout'}}}})",
    R"(columns {field: 'Basket.pellets' values {list_value {values {struct_value {}}
        values {struct_value {fields {key: 'flower' value {number_value: 2}}}}}}})",
    R"(set {key: 'Waggle' value {fields {key: 'bearings.heather.0' value {number_value: 0.5}}
        fields {key: 'bearings.lime' value {null_value: NULL_VALUE}}}})",
    R"(resources {key: 'Frames' value {fields {key: 'cells.1029' value {number_value: 9}}
        fields {key: 'frames.top.0' value {bool_value: true}}}})"};

template <class Message>
std::shared_ptr<const Request> hive_request(Request::Method method, const std::string& text,
                                            std::uint64_t id) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) throw std::logic_error(text);
  return std::make_shared<Request>(
      Request{method, message.SerializeAsString(), std::to_string(id), {id, id}});
}

}  // namespace

LoadedPlugin hive_plugin(int version) {
  constexpr std::array texts{"1", "2", "3"};
  constexpr std::array builds{+[](App& app) { build_hive(app, 1); },
                              +[](App& app) { build_hive(app, 2); }, &build_nested_hive};
  const char* const text = texts.at(version - 1);
  const auto build = builds.at(version - 1);
  return {.entry = {.name = "hive", .build = build, .version = text},
          .bytes = std::make_shared<const std::string>(text),
          .digest = digest_of(text)};
}

std::shared_ptr<const Request> random_hive_request(Random& random, const World& world) {
  const std::vector<Entity> entities = world.select({});
  const auto somebody = [&] {
    return entities.empty()
               ? 1
               : entities[random.below(static_cast<std::uint32_t>(entities.size()))].id();
  };
  const std::uint32_t number = random.below(4);
  const std::uint64_t id = random.next();
  switch (random.below(9)) {
    case 0:
      return hive_request<v1::SpawnRequest>(
          Request::Method::spawn,
          fmt::format("columns {{field: 'Bee.pollen' ints: [{}, 40]}}", number), id);
    case 1:
      return hive_request<v1::DespawnRequest>(
          Request::Method::despawn, fmt::format("entities: [{}, {}]", somebody(), somebody()), id);
    case 2:
      return hive_request<v1::UpdateRequest>(
          Request::Method::update,
          fmt::format(
              "entities: {} set {{key: 'Mark{}' value {{}}}} set {{key: 'Laden' value {{}}}}",
              somebody(), number),
          id);
    case 3:
      return hive_request<v1::DefineTypeRequest>(
          Request::Method::define_type, fmt::format("schema {{name: 'Mark{}'}}", number), id);
    case 4:
      return hive_request<v1::SetSystemEnabledRequest>(
          Request::Method::set_system_enabled, fmt::format("name: 'load' enabled: {}", number != 0),
          id);
    case 5:
      return hive_request<v1::EmitRequest>(
          Request::Method::emit,
          fmt::format("inputs {{type: 'Lay' value {{fields {{key: 'eggs' "
                      "value {{number_value: {}}}}}}}}}",
                      number),
          id);
    case 6:
      return hive_request<v1::CancelTimerRequest>(Request::Method::cancel_timer,
                                                  fmt::format("id: {}", 1 + number), id);
    default:
      return hive_request<v1::EmitRequest>(
          Request::Method::emit,
          fmt::format("skip_verdicts: {} inputs {{type: 'Hatch' value {{fields {{key: 'pollen' "
                      "value {{number_value: {}}}}}}}}}",
                      number == 0, number),
          id);
  }
}

std::shared_ptr<const Request> nested_hive_request(Random& random, const World& world) {
  const std::vector<Entity> entities = world.select({});
  const std::uint32_t choice = random.below(nested_updates.size() + 3);
  const std::uint64_t id = random.next();
  if (choice < nested_updates.size()) {
    const Entity entity = entities.at(id % entities.size());
    return hive_request<v1::UpdateRequest>(
        Request::Method::update,
        fmt::format("entities: {} {}", entity.id(), nested_updates.at(choice)), id);
  }
  if (choice == nested_updates.size()) {
    return hive_request<v1::DefineTypeRequest>(
        Request::Method::define_type, fmt::format("schema {{name: 'Temper' {}}}", temper_fields),
        id);
  }
  return hive_request<v1::EmitRequest>(
      Request::Method::emit, fmt::format("inputs {{type: 'Feed' value {{{}}}}}", feed_food), id);
}

std::shared_ptr<const Request> sting_request(bool poisonous, std::uint64_t id, Entity sender) {
  return hive_request<v1::EmitRequest>(
      Request::Method::emit,
      fmt::format("inputs {{type: '{}' sender: {} value {{fields {{key: 'poisonous' "
                  "value {{bool_value: {}}}}}}}}}",
                  sender ? "Bite" : "Sting", sender.id(), poisonous),
      id);
}

std::string response_to(const Outcome& outcome) {
  v1::EmitResponse verdicts;
  v1::SpawnResponse spawned;
  encode_outcome(outcome, verdicts);
  encode_outcome(outcome, spawned);
  encode_stamp(outcome.stamp, *spawned.mutable_stamp());
  return verdicts.DebugString() + spawned.DebugString() + std::to_string(outcome.despawned);
}

TestNode::TestNode(Settings given, std::unique_ptr<Disk> disk, int version, Builds game)
    : TestHost{version, std::move(given), game},
      Node(settings, new_game(), host_metrics,
           {[this](auto task) { tasks[0].push_back(std::move(task)); },
            [this](auto task) { tasks[1].push_back(std::move(task)); }, nullptr, [] {}, wire_codec,
            [this](const std::string& bytes, const auto&) { return load_stored_build(bytes); }}),
      given_disk_(std::move(disk)) {}

std::unique_ptr<Game> TestHost::new_game() {
  const std::array plugins{load_plugin_on_disk()};
  return std::make_unique<Game>(settings, plugins);
}

LoadedPlugin TestHost::load_plugin_on_disk() {
  LoadedPlugin plugin = builds(version_on_disk);
  plugin.load_again = [this] { return load_plugin_on_disk(); };
  return plugin;
}

LoadedPlugin TestHost::load_stored_build(const std::string& bytes) {
  if (!stored_builds_load) throw std::runtime_error("it is for another release");
  ++stored_builds_loaded;
  return builds(std::stoi(bytes));
}

bool TestNode::run_task(std::size_t thread) {
  std::function<void()> task;
  if (thread == 0) {
    task = inbox().pop();
  } else if (auto& queue = tasks.at(thread - 1); !queue.empty()) {
    task = std::move(queue.front());
    queue.pop_front();
  }
  if (task) task();
  return task != nullptr;
}

void TestNode::run_all_tasks() {
  while (run_task(0) || run_task(1) || run_task(2)) continue;
}

void TestNode::tick() {
  if (const Status status = Node::tick(); !status.ok()) throw StatusError(status);
}

Write TestNode::decode(const std::shared_ptr<const Request>& request) const {
  return wire_codec.decode_write(request, *state().catalog(), host::Format::current);
}

void TestNode::submit(const std::shared_ptr<const Request>& request, Acknowledge acknowledge) {
  write(decode(request), std::move(acknowledge));
}

std::uint64_t TestNode::fingerprint() const {
  std::uint64_t digest = state().world().hash();
  for (const Entity entity : state().world().select({})) digest = 31 * digest + entity.id();
  return digest;
}

}  // namespace orrery::server
