#include "hive.hpp"

#include <fmt/core.h>
#include <google/protobuf/text_format.h>

#include <orrery/orrery.hpp>

#include "wire/writes.hpp"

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

LoadedPlugin hive_plugin(int version) {
  const char* const text = version == 1 ? "1" : "2";
  const auto build =
      version == 1 ? +[](App& app) { build_hive(app, 1); } : +[](App& app) { build_hive(app, 2); };
  return {.entry = {.name = "hive", .build = build, .version = text}, .digest = text};
}

template <class Message>
std::shared_ptr<const Request> hive_request(Request::Method method, const std::string& text,
                                            std::uint64_t id) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) throw std::logic_error(text);
  return std::make_shared<Request>(
      Request{method, message.SerializeAsString(), std::to_string(id), {id, id}});
}

}  // namespace

std::shared_ptr<const Request> random_hive_request(Random& random, const World& world) {
  const std::vector<Entity> entities = world.select({});
  const auto somebody = [&] {
    return entities.empty()
               ? 1
               : entities[random.below(static_cast<std::uint32_t>(entities.size()))].id();
  };
  const std::uint32_t number = random.below(4);
  const std::uint64_t id = random.next();
  switch (random.below(7)) {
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
    default:
      return hive_request<v1::EmitRequest>(
          Request::Method::emit,
          fmt::format("skip_verdicts: {} inputs {{type: 'Hatch' value {{fields {{key: 'pollen' "
                      "value {{number_value: {}}}}}}}}}",
                      number == 0, number),
          id);
  }
}

Node::Node(Settings given, std::unique_ptr<Disk> disk, int version)
    : version_on_disk(version),
      settings(std::move(given)),
      simulation(first_game(), settings, log, metrics, [] {}),
      steward(settings, simulation, log,
              {[this](auto task) { tasks_[0].push_back(std::move(task)); },
               [this](auto task) { tasks_[1].push_back(std::move(task)); },
               [this](auto task) { tasks_[2].push_back(std::move(task)); }},
              metrics, {.keeper = {[] {}, [](const Status&) {}}, .migrated = [] {}}) {
  steward.attach(std::move(disk));
}

std::unique_ptr<Game> Node::first_game() {
  const std::array plugins{load_plugin_on_disk()};
  return std::make_unique<Game>(settings, plugins);
}

LoadedPlugin Node::load_plugin_on_disk() {
  LoadedPlugin plugin = hive_plugin(version_on_disk);
  plugin.load_again = [this] { return load_plugin_on_disk(); };
  return plugin;
}

bool Node::run_task(std::size_t thread) {
  if (tasks_.at(thread).empty()) return false;
  const std::function<void()> task = std::move(tasks_[thread].front());
  tasks_[thread].pop_front();
  task();
  return true;
}

void Node::run_all_tasks() {
  while (run_task(0) || run_task(1) || run_task(2)) continue;
}

void Node::commit(const std::shared_ptr<const Request>& request, Steward::Acknowledge acknowledge) {
  steward.commit(decode_recorded(request, *simulation.catalog()), std::move(acknowledge));
}

std::uint64_t Node::fingerprint() const {
  std::uint64_t digest = simulation.world().hash();
  for (const Entity entity : simulation.world().select({})) digest = 31 * digest + entity.id();
  return digest;
}

}  // namespace orrery::server
