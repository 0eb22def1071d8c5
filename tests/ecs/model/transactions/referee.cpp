#include "model/transactions/referee.hpp"

#include <algorithm>
#include <set>

#include <orrery/host/timers.hpp>

namespace orrery::test {
namespace {

bool compares(int held, Comparison::Op op, int value) {
  using Op = Comparison::Op;
  if (held == value) return op == Op::equal || op == Op::less_equal || op == Op::greater_equal;
  if (op == Op::not_equal) return true;
  return held < value ? op == Op::less || op == Op::less_equal
                      : op == Op::greater || op == Op::greater_equal;
}

Entities first_entities(const std::vector<std::pair<int, Entity>>& values, std::size_t limit) {
  Entities entities;
  for (const auto& [value, entity] : values) {
    if (entities.size() < limit) entities.push_back(entity);
  }
  return entities;
}

}  // namespace

void Referee::expect(bool holds, std::string_view what) {
  if (holds || !disagreement.empty()) return;
  disagreement.append(doing).append(": ").append(what);
}

void Referee::compare_components(Entity entity) {
  const auto row = model_.rows.find(entity);
  const bool alive = row != model_.rows.end();
  expect(world_.alive(entity) == alive, "whether an entity is alive");
  for (int slot = 0; slot < component_count; ++slot) {
    const std::optional<int> held = calls_of(static_cast<Slot>(slot)).get(world_, entity);
    const NaiveWorld::Cell cell = alive ? row->second.cells[slot] : NaiveWorld::Cell{};
    if (held ? cell.present && *held == cell.value : !cell.present) continue;
    expect(false, "the value of " + type_of(world_, static_cast<Slot>(slot)).name());
  }
}

void Referee::compare_links(Entity entity) {
  for (const Slot slot : {likes, part_of}) {
    const Type& type = type_of(world_, slot);
    Entities targets;
    Entities sources;
    for (const NaiveWorld::Link& link : model_.links) {
      if (link.slot != slot) continue;
      if (link.target == entity) sources.push_back(link.source);
      if (link.source != entity) continue;
      targets.push_back(link.target);
      const std::optional<Value> value = world_.relation(entity, link.target, type);
      expect(value && value->get(0) == Scalar(text_of(link.value)), "the value of a link");
    }
    expect(world_.targets(entity, type) == targets, "the targets of an entity");
    expect(world_.sources(entity, type) == sources, "the sources of an entity");
  }
}

void Referee::compare_totals() {
  const WorldStats stats = world_.stats();
  expect(stats.entities == model_.rows.size(), "the number of entities");
  expect(stats.relations == model_.links.size(), "the number of links");
  expect(stats.timers == model_.timers.size(), "the number of timers");
  expect(value_of(world_.resource<Motto>().text) == model_.motto, "the resource Motto");
  expect(world_.resource<Tally>().count == model_.tally, "the resource Tally");
}

void Referee::compare_timers() {
  const host::TimerList list = host::list_timers(world_, {.limit = SIZE_MAX});
  for (const auto& [id, timer] : model_.timers) {
    const auto found = std::ranges::find(list.timers, id, &host::TimerInfo::id);
    expect(found != list.timers.end() && found->due_tick == timer.due &&
               found->period_ticks == timer.period && found->owner == timer.delivery.sender,
           "a timer");
  }
}

void Referee::compare_searches(const IndexCalls& index, int low, int high, std::size_t limit) {
  std::vector<std::pair<int, Entity>> values = model_.sorted(index.slot);
  expect(index.bottom(world_, limit) == first_entities(values, limit), "the bottom of an index");

  auto within = values;
  std::erase_if(within, [&](const auto& held) { return held.first < low || held.first > high; });
  expect(index.range(world_, low, high, limit) == first_entities(within, limit), "a range");

  const auto found = std::ranges::find(values, low, &std::pair<int, Entity>::first);
  expect(index.find(world_, low) == (found == values.end() ? Entity{} : found->second), "a find");

  for (auto& [value, entity] : values) value = -value;
  std::sort(values.begin(), values.end());
  expect(index.top(world_, limit) == first_entities(values, limit), "the top of an index");
}

void Referee::compare_selection(Slot slot, Comparison::Op op, int value, Slot without) {
  const Type& type = type_of(world_, slot);
  Selector selector{.all_of = {{&type}}, .none_of = {{&type_of(world_, without)}}};
  // An index must not change the order, which is that of the rows.
  Entities expected = world_.select(selector);
  std::size_t matches = 0;
  for (const auto& [entity, row] : model_.rows) {
    matches += row.cells[slot].present && !row.cells[without].present ? 1 : 0;
  }
  expect(expected.size() == matches, "a selection by types");
  std::erase_if(expected, [&](Entity entity) {
    return !compares(model_.get(entity, slot).value_or(-1), op, value);
  });
  selector.where.push_back({{&type, 0}, op, calls_of(slot).value(world_, value).get(0)});
  expect(world_.select(selector) == expected, "a selection by value");
}

void Referee::compare_everything() {
  compare_totals();
  compare_timers();
  for (const auto& [entity, row] : model_.rows) compare_components(entity);
  std::set<Entity> linked;
  for (const NaiveWorld::Link& link : model_.links) linked.insert({link.source, link.target});
  for (const Entity entity : linked) compare_links(entity);
  constexpr std::size_t all = 2 * NaiveWorld::max_entities;
  for (const IndexCalls& index : index_calls()) {
    expect(index.bottom(world_, all) == first_entities(model_.sorted(index.slot), all),
           "the entries of an index");
  }
}

}  // namespace orrery::test
