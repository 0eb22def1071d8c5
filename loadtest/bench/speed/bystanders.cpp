// Each row does the same work on 100 entities in two worlds, of which one has 100 times as many
// other entities.
#include <algorithm>
#include <orrery/app.hpp>
#include <orrery/chunk.hpp>
#include <orrery/commands.hpp>
#include <orrery/lookup.hpp>
#include <orrery/query.hpp>
#include <orrery/reductions.hpp>
#include <stdexcept>

#include "bench/simulation.hpp"
#include "bench/speed/groups.hpp"
#include "client/client.hpp"
#include "client/local_daemon.hpp"

namespace orrery::bench {
namespace bystanders {

struct Health {
  float current = 0, max = 100;
};
ORRERY_COMPONENT(Health, current, max);

struct Aim {
  Entity at;
};
ORRERY_COMPONENT(Aim, at);

struct Elite {};
ORRERY_COMPONENT(Elite);

struct Shot {};
ORRERY_COMPONENT(Shot);

struct Burning {
  float damage = 1;
};
ORRERY_SPARSE_COMPONENT(Burning, damage);

struct Mood {
  float anger = 0;
};
ORRERY_SPARSE_COMPONENT(Mood, anger);

struct Follows {};
ORRERY_RELATION(Follows);

struct Seen {
  std::uint64_t rows = 0;
};
ORRERY_RESOURCE(Seen, rows);

constexpr std::uint32_t few_count = 100;

/// A world in which 100 entities, spread at random, burn and follow a leader.
struct Crowd {
  /// If `apart`, the 100 have an archetype of their own.
  Crowd(std::uint32_t count, bool apart) {
    all = world.spawn_many(count, [](std::size_t) { return Health{}; });
    world.set_many(all, Patch(world.type<Aim>()));
    leader = world.spawn();
    Random random(1);
    const std::uint32_t stride = count / few_count;
    for (std::uint32_t k = 0; k < few_count; ++k) {
      few.push_back(all[k * stride + random.below(stride)]);
    }
    random.shuffle(few);
    for (const Entity entity : few) {
      if (apart) world.set(entity, Elite{});
      world.set(entity, Burning{});
      world.relate<Follows>(entity, leader);
    }
  }

  void give_all_a_mood() { world.set_many(all, Patch(world.type<Mood>())); }
  /// Returns a step that ticks, and checks how many rows were counted.
  std::function<void()> tick_and_expect(std::uint64_t rows) {
    app.tick();
    return [this, rows] {
      app.tick();
      require(world.resource<Seen>().rows == rows);
    };
  }
  static void require(bool right) {
    if (!right) throw std::runtime_error("work among bystanders gave a wrong result");
  }

  App app{{.workers = 1}};
  World& world = app.world();
  std::vector<Entity> all;
  std::vector<Entity> few;
  Entity leader;
};

using Step = std::function<void()>;
using Counter = Count<&Seen::rows>;

constexpr auto count_row = [](Counter seen) { seen.add(); };
constexpr auto hurt = [](Health& health, Counter seen) {
  health.current -= 1;
  seen.add();
};

Step sparse_system(Crowd& crowd) {
  crowd.app.system("burn").each([](Health& health, const Burning& burning, Counter seen) {
    health.current -= burning.damage;
    seen.add();
  });
  return crowd.tick_and_expect(few_count);
}

Step sparse_chunk_system(Crowd& crowd) {
  crowd.app.system("burn").with<Burning>().each_chunk(
      [](Columns<Health> health, Sum<&Seen::rows> seen) {
        for (float& current : health.field(&Health::current)) current -= 1;
        seen.add(health.size());
      });
  return crowd.tick_and_expect(few_count);
}

Step related_system(Crowd& crowd) {
  crowd.app.system("tire").with<Follows>().each(hurt);
  return crowd.tick_and_expect(few_count);
}

Step targeted_system(Crowd& crowd) {
  for (const Entity entity : crowd.all) crowd.world.relate<Follows>(entity, crowd.all[0]);
  crowd.app.system("tire").with<Follows>(crowd.leader).each(hurt);
  return crowd.tick_and_expect(few_count);
}

Step world_loop(Crowd& crowd) {
  return [query = crowd.world.query()]() mutable {
    std::uint32_t rows = 0;
    query.each([&](Health& health, const Burning& burning) {
      health.current -= burning.damage;
      ++rows;
    });
    Crowd::require(rows == few_count);
  };
}

template <class T>
Step idle_reader(Crowd& crowd) {
  if constexpr (std::is_same_v<T, Mood>) crowd.give_all_a_mood();
  crowd.app.system("read").changed<T>().each(count_row);
  return crowd.tick_and_expect(0);
}

Step table_reader(Crowd& crowd) {
  crowd.app.system("burn").with<Burning>().each([](Health& health) { health.current -= 1; });
  crowd.app.system("read").changed<Health>().each(count_row);
  return crowd.tick_and_expect(few_count);
}

Step sparse_reader(Crowd& crowd) {
  crowd.give_all_a_mood();
  crowd.app.system("anger").with<Burning>().each([](Mood& mood) { mood.anger += 1; });
  crowd.app.system("read").changed<Mood>().each(count_row);
  return crowd.tick_and_expect(few_count);
}

Step tick_and_check_aim(Crowd& crowd) {
  crowd.app.system("land").with<Shot>().each([](Row row) { row.despawn(); });
  return [&crowd] {
    crowd.app.tick();
    Crowd::require(crowd.world.has<Shot>(crowd.world.get<Aim>(crowd.few[0]).at));
  };
}

Step spawn_into_row(Crowd& crowd) {
  crowd.app.system("shoot").with<Burning>().each(
      [shooter = crowd.few[0]](Entity self, Aim& aim, Commands commands) {
        if (self == shooter) aim.at = commands.spawn(Shot{});
      });
  return tick_and_check_aim(crowd);
}

Step spawn_into_lookup(Crowd& crowd) {
  crowd.app.system("shoot").run([shooter = crowd.few[0]](Lookup<Aim> aims, Commands commands) {
    aims.set(shooter, {commands.spawn(Shot{})});
  });
  return tick_and_check_aim(crowd);
}

/// A paused daemon in which 100 entities burn.
class RemoteCrowd {
 public:
  explicit RemoteCrowd(std::uint32_t count) {
    define("Health", v1::KIND_COMPONENT);
    define("Burning", v1::KIND_SPARSE_COMPONENT);
    v1::SpawnRequest plain;
    (*plain.mutable_components())["Health"];
    v1::SpawnRequest burning = plain;
    (*burning.mutable_components())["Burning"];
    plain.set_count(count / few_count - 1);
    for (std::uint32_t k = 0; k < few_count; ++k) {
      client_.call(plain);
      client_.call(burning);
    }
  }

  void query() const {
    v1::QueryRequest request;
    request.mutable_selector()->add_all_of("Burning");
    request.add_fields("Health");
    const auto stream = client_.call(request);
    std::size_t rows = 0;
    for (v1::QueryResponse response; stream->read(response);) {
      for (const v1::Table& table : response.tables()) rows += table.entities_size();
    }
    Crowd::require(rows == few_count);
  }

 private:
  void define(const char* name, v1::Kind kind) const {
    v1::DefineTypeRequest request;
    request.mutable_schema()->set_name(name);
    request.mutable_schema()->set_kind(kind);
    v1::Field& field = *request.mutable_schema()->add_fields();
    field.set_name("amount");
    field.set_type(v1::FIELD_TYPE_F32);
    client_.call(request);
  }

  client::LocalDaemon daemon_{{program_folder() / "orreryd"}, {"--paused"}};
  client::Client client_{daemon_.address(), std::chrono::minutes(1)};
};

}  // namespace bystanders

void measure_bystanders(const Options& options, ResultTable& results) {
  using namespace bystanders;
  const std::uint32_t large = std::max(options.entities, 2 * few_count);
  const std::uint32_t small = std::max(large / 100, 2 * few_count);
  const auto compare = [&](const std::string& work, const Step& in_large, const Step& in_small) {
    const auto burst = [&](const Step& step) {
      return [&] {
        for (unsigned tick = 0; tick < options.ticks; ++tick) step();
      };
    };
    const auto seconds = median_seconds(2 * options.rounds + 1, {burst(in_large), burst(in_small)});
    const double scale = 1e6 / options.ticks;
    results.add_ratio(work + " among " + format_count(large), seconds[0] * scale,
                      seconds[1] * scale, "us", "among " + format_count(small), 3);
  };
  const auto add = [&](const std::string& work, Step (*set_up)(Crowd&), bool apart = false) {
    Crowd large_crowd(large, apart);
    Crowd small_crowd(small, apart);
    compare(work, set_up(large_crowd), set_up(small_crowd));
  };
  add("A system on 100 sparse entities", sparse_system);
  add("The same, in their own archetype,", sparse_system, true);
  add("A chunk system on 100 sparse entities", sparse_chunk_system);
  add("A system on 100 related entities", related_system);
  add("A system on 100 related to one target", targeted_system);
  add("A World query on 100 sparse entities", world_loop);
  add("An idle changed reader, table,", idle_reader<Health>);
  add("An idle changed reader, sparse,", idle_reader<Mood>);
  add("100 table changes, written and read,", table_reader);
  add("100 sparse changes, written and read,", sparse_reader);
  add("A spawn stored in a row's Entity field", spawn_into_row);
  add("A spawn stored through a Lookup", spawn_into_lookup);
  const RemoteCrowd large_crowd(large);
  const RemoteCrowd small_crowd(small);
  compare(
      "Query over gRPC on 100 sparse entities", [&] { large_crowd.query(); },
      [&] { small_crowd.query(); });
}

}  // namespace orrery::bench
