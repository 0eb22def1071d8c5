#include "model/transactions/systems.hpp"

#include <algorithm>
#include <utility>

namespace orrery::test {
namespace {

constexpr std::array filtered_slots{score, name, bag, cargo, buff, title};
constexpr std::uint32_t chunk_period = 3;
constexpr std::size_t renamed_per_tick = 3;

/// Leaves most values as they are, so that a change filter has rows to leave out.
int drifted(int value, std::uint64_t tick) {
  return (value + tick) % 7 == 0 ? (value + 11) % value_count : value;
}

int new_name(Entity entity, std::uint64_t tick) {
  return static_cast<int>((entity.index() + tick) % value_count);
}

template <class T>
void drift(T& held, const Tick& tick) {
  held = T::of(drifted(held.value(), tick.number));
}

void add_writers(App& app) {
  app.system("scores").without<Flag>().each<drift<Score>>();
  app.system("buffs").each<drift<Buff>>();
  app.system("bags").every_ticks(chunk_period).each_chunk([](Columns<Bag> bags, const Tick& tick) {
    for (Bag& held : bags.rows()) drift(held, tick);
  });
  app.system("lookup").run([](Lookup<Score> scores, FieldIndex<&Buff::level> levels) {
    for (const Entity entity : levels.range(10, 20)) {
      scores.try_modify(entity, [](Score& held) { held = Score::of(held.value() / 2); });
    }
  });
  app.system("rename").run(
      [](Commands commands, FieldIndex<&Score::points> points, const Tick& tick) {
        for (const Entity entity : points.bottom(renamed_per_tick)) {
          commands.set(entity, Name::of(new_name(entity, tick.number)));
          // Whether or not that set is refused, the name is taken.
          commands.spawn(Name::of(new_name(entity, tick.number)));
        }
      });
  app.chain({"scores", "buffs", "bags", "lookup", "rename"});
}

void follow_writers(NaiveWorld& model, std::uint64_t tick) {
  for (auto& [entity, row] : model.rows) {
    for (const Slot slot : {score, buff, bag}) {
      NaiveWorld::Cell& cell = row.cells[slot];
      if (!cell.present || (slot == score && row.cells[flag].present)) continue;
      if (slot == bag && tick % chunk_period != 0) continue;
      model.set(entity, slot, drifted(cell.value, tick));
      // A writable span marks all of its rows.
      cell.changed = cell.changed || slot == bag;
    }
  }
  for (const auto& [level, entity] : model.sorted(buff)) {
    const std::optional<int> held = model.get(entity, score);
    if (held && level >= 10 && level <= 20) model.set(entity, score, *held / 2);
  }
  auto lowest = model.sorted(score);
  lowest.resize(std::min(lowest.size(), renamed_per_tick));
  for (const auto& [points, entity] : lowest) {
    const int value = new_name(entity, tick);
    if (!model.clashes(name, {{entity, value}})) model.set(entity, name, value);
  }
}

}  // namespace

Systems::Systems(App& app) {
  add_writers(app);
  for (const Slot slot : filtered_slots) add_filters(app, slot);
  app.system("chimes").run([this](Events<const Chime> events) {
    for (const auto& chime : events) chimes.push_back(chime->seed);
  });
}

void Systems::add_filters(App& app, Slot slot) {
  const std::string& type = type_of(app.world(), slot).name();
  for (const bool added : {false, true}) {
    SystemBuilder system = app.system((added ? "added." : "changed.") + type, Phase::post_update);
    (added ? system.added(type) : system.changed(type)).each([this, slot, added](Entity entity) {
      const std::scoped_lock lock(mutex_);
      matches_.emplace(entity, slot, added);
    });
  }
}

void Systems::follow(NaiveWorld& model, std::uint64_t tick, Referee& referee) {
  follow_writers(model, tick);
  std::set<Match> expected;
  for (auto& [entity, row] : model.rows) {
    for (const Slot slot : filtered_slots) {
      if (std::exchange(row.cells[slot].changed, false)) expected.emplace(entity, slot, false);
      if (std::exchange(row.cells[slot].added, false)) expected.emplace(entity, slot, true);
    }
  }
  referee.expect(std::ranges::includes(matches_, expected), "a filter missed a change");
  referee.expect(std::ranges::includes(expected, matches_), "a filter matched with no change");
  matches_.clear();
}

}  // namespace orrery::test
