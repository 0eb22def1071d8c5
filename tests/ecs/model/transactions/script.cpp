#include "model/transactions/script.hpp"

#include <algorithm>
#include <set>

namespace orrery::test {

using Code = Error::Code;

void emit(World& world, NaiveWorld& model, const Delivery& event, Receipts* receipts) {
  const auto send = [&](const auto& typed) {
    if (receipts == nullptr) return world.emit(typed, event.sender);
    receipts->emplace_back(event.seed, world.emit_tracked(typed, event.sender));
  };
  event.message == Message::act ? send(Act{event.seed}) : send(Deed{std::to_string(event.seed)});
  model.emitted.push_back(event);
}

void Script::play_handler(const HandlerCalls& handler) {
  struct Step {
    std::string_view name;
    void (Script::*play)();
    int weight;
  };
  static constexpr std::array steps{Step{"spawn", &Script::spawn_one, 3},
                                    Step{"spawn_many", &Script::spawn_many, 1},
                                    Step{"spawn of bundles", &Script::spawn_bundles, 3},
                                    Step{"despawn", &Script::despawn_one, 3},
                                    Step{"despawn_many", &Script::despawn_many, 2},
                                    Step{"set", &Script::set_one, 8},
                                    Step{"set of several", &Script::set_several, 2},
                                    Step{"modify", &Script::modify, 2},
                                    Step{"set_many", &Script::patch, 3},
                                    Step{"remove", &Script::remove_one, 6},
                                    Step{"remove_many", &Script::remove_many, 2},
                                    Step{"relate", &Script::relate, 8},
                                    Step{"unrelate", &Script::unrelate, 2},
                                    Step{"resource", &Script::write_resource, 2},
                                    Step{"emit", &Script::emit_event, 2},
                                    Step{"timer", &Script::set_timer, 2},
                                    Step{"cancel", &Script::cancel_timer, 2},
                                    Step{"index", &Script::search_index, 2},
                                    Step{"select", &Script::select, 2},
                                    Step{"Nearby", &Script::search_nearby, 4},
                                    Step{"loop", &Script::loop, 2}};
  int total = 0;
  for (const Step& step : steps) total += step.weight;

  handler_ = &handler;
  for (int left = below(one_in(4) ? 30 : 8); left > 0; --left) {
    const Step* step = steps.data();
    for (int roll = below(total); roll >= step->weight; ++step) roll -= step->weight;
    referee_.doing = step->name;
    (this->*step->play)();
    referee_.compare_totals();
    if (used_.empty()) continue;
    referee_.compare_components(used_.back());
    referee_.compare_links(used_.back());
  }
  if (one_in(3)) handler.give_up();
}

void Script::play_write() {
  static constexpr std::array steps{&Script::spawn_one, &Script::despawn_one, &Script::set_one,
                                    &Script::set_one, &Script::remove_one};
  referee_.doing = "a write between ticks";
  (this->*steps.at(below(steps.size())))();
}

Entity Script::any_entity() {
  if (!used_.empty() && one_in(2)) {
    const Entity again = used_[below(used_.size())];
    return used_.emplace_back(again);
  }
  if (model_.rows.empty()) return {};
  if (!model_.links.empty() && one_in(4)) {
    const NaiveWorld::Link& link = model_.links[below(model_.links.size())];
    return used_.emplace_back(one_in(2) ? link.source : link.target);
  }
  return used_.emplace_back(std::next(model_.rows.begin(), below(model_.rows.size()))->first);
}

Entities Script::some_entities(std::size_t most) {
  Entities entities(1 + below(most));
  for (Entity& entity : entities) entity = any_entity();
  return entities;
}

bool Script::attempt(Expected expected, const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    referee_.expect(expected == error.code(), error.what());
    if (handler_ != nullptr && one_in(10)) throw;
    return false;
  }
  referee_.expect(!expected, "a call that should have failed");
  return !expected;
}

Script::Expected Script::unless_alive(const Entities& entities) const {
  const auto alive = [&](Entity entity) { return model_.alive(entity); };
  return std::ranges::all_of(entities, alive) ? Expected{} : Code::not_found;
}

Script::Expected Script::set_error(Slot slot, const NaiveWorld::Writes& writes) const {
  for (const auto& [entity, value] : writes) {
    if (!model_.alive(entity)) return Code::not_found;
  }
  return model_.clashes(slot, writes) ? Code::already_exists : Expected{};
}

Script::Expected Script::spawn_error(Slot slot, const std::vector<int>& values,
                                     std::size_t reserved) const {
  if (model_.rows.size() + reserved + values.size() > NaiveWorld::max_entities) {
    return Code::limit_exceeded;
  }
  NaiveWorld::Writes writes;
  for (const int value : values) writes.emplace(Entity(writes.size()), value);
  return model_.clashes(slot, writes) ? Code::already_exists : Expected{};
}

void Script::note_spawn(Entity entity) {
  referee_.expect(model_.rows.try_emplace(entity).second, "a handle that is in use");
  used_.push_back(entity);
}

Patch Script::patch_of(Slot slot, const std::vector<int>& values) const {
  std::vector<Value> rows;
  rows.reserve(values.size());
  for (const int value : values) rows.push_back(calls_of(slot).value(world_, value));
  const Type& type = type_of(world_, slot);
  Patch patch(type);
  for (std::size_t field = 0; field < type.fields().size(); ++field) {
    Column column(type.fields()[field].type(), rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) column.set(row, rows[row].get(field));
    patch.set(field, std::move(column));
  }
  return patch;
}

void Script::spawn_one() {
  const Slot slot = any_component();
  const int value = any_value();
  attempt(spawn_error(slot, {value}), [&] {
    note_spawn(calls_of(slot).spawn(world_, value));
    model_.set(used_.back(), slot, value);
  });
}

void Script::spawn_many() {
  const Slot slot = any_component();
  std::vector<int> values(1 + below(4));
  for (int& value : values) value = any_value();
  attempt(spawn_error(slot, values), [&] {
    const Entities spawned =
        one_in(2) ? calls_of(slot).spawn_many(world_, values)
                  : world_.spawn_many(values.size(), std::array{patch_of(slot, values)});
    for (std::size_t i = 0; i < values.size(); ++i) {
      note_spawn(spawned.at(i));
      model_.set(spawned[i], slot, values[i]);
    }
  });
}

void Script::spawn_bundles() { spawn_crates(1 + below(one_in(4) ? 40 : 8)); }

void Script::spawn_crates(std::size_t count) {
  std::vector<int> values(count);
  for (int& value : values) value = any_value();
  attempt(spawn_error(score, values), [&] {
    const Entities spawned = world_.spawn_many(count, [&](std::size_t k) {
      return Crate{Score::of(values[k]), Spot::of(values[k]), Cargo::of(values[k])};
    });
    for (std::size_t i = 0; i < count; ++i) {
      note_spawn(spawned.at(i));
      for (const Slot slot : {score, spot, cargo}) model_.set(spawned[i], slot, values[i]);
    }
  });
}

void Script::despawn_one() {
  const Entity entity = any_entity();
  const bool was_alive = model_.despawn({entity}) != 0;
  referee_.expect(world_.despawn(entity) == was_alive, "the result of despawn");
}

void Script::despawn_many() {
  const Entities entities = some_entities(16);
  referee_.expect(world_.despawn_many(entities) == model_.despawn(entities), "the number gone");
}

void Script::set_one() {
  const Entity entity = any_entity();
  const Slot slot = any_component();
  const int value = one_in(6) ? model_.get(entity, slot).value_or(0) : any_value();
  attempt(set_error(slot, {{entity, value}}), [&] {
    calls_of(slot).set(world_, entity, value);
    model_.set(entity, slot, value);
  });
}

void Script::set_several() {
  const Entity entity = any_entity();
  const Slot last = any_component();
  const int value = any_value();
  attempt(set_error(last, {{entity, value}}), [&] {
    calls_of(last).set_with_others(world_, entity, value);
    for (const Slot slot : {gold, buff, last}) model_.set(entity, slot, value);
  });
}

void Script::modify() {
  const Entity entity = any_entity();
  const Slot slot = any_component();
  const std::optional<int> held = model_.get(entity, slot);
  const int value = any_value();
  attempt(held ? set_error(slot, {{entity, value}}) : Code::not_found, [&] {
    calls_of(slot).modify(world_, entity, [&](int given) {
      referee_.expect(given == held, "the value to modify");
      return value;
    });
    model_.set(entity, slot, value);
  });
}

// A patch of no fields keeps a value, or adds the default. One that passes values round is allowed
// by a unique index, although none of its rows would be alone.
void Script::patch() {
  const Slot slot = any_component();
  const bool has_fields = !one_in(4);
  Entities entities = some_entities(4);
  std::vector<int> values;
  values.reserve(entities.size());
  for (const Entity entity : entities) {
    values.push_back(has_fields ? any_value() : model_.get(entity, slot).value_or(0));
  }
  if (const auto held = model_.sorted(slot); has_fields && held.size() > 1 && one_in(2)) {
    entities.insert(entities.end(), {held.front().second, held.back().second});
    values.insert(values.end(), {held.back().first, held.front().first});
  }
  NaiveWorld::Writes writes;
  for (std::size_t i = 0; i < entities.size(); ++i) writes[entities[i]] = values[i];
  attempt(set_error(slot, writes), [&] {
    world_.set_many(entities, has_fields ? patch_of(slot, values) : Patch(type_of(world_, slot)));
    for (std::size_t i = 0; i < entities.size(); ++i) model_.set(entities[i], slot, values[i]);
  });
}

void Script::remove_one() {
  const Entity entity = any_entity();
  Slot slot = any_component();
  for (int tries = 0; tries < 3 && !model_.get(entity, slot); ++tries) slot = any_component();
  attempt(unless_alive({entity}), [&] {
    calls_of(slot).remove(world_, entity);
    model_.remove(entity, slot);
  });
}

void Script::remove_many() {
  const Entities entities = some_entities(4);
  const auto slot = static_cast<Slot>(below(slot_count));
  attempt(unless_alive(entities), [&] {
    world_.remove_many(entities, type_of(world_, slot));
    for (const Entity entity : entities) model_.remove(entity, slot);
  });
}

void Script::relate() {
  NaiveWorld::Link link{any_relation(), any_entity(), any_entity(), 0};
  if (!model_.links.empty() && one_in(5)) link = model_.links[below(model_.links.size())];
  const int value = any_value();
  attempt(unless_alive({link.source, link.target}), [&] {
    link.slot == likes ? world_.relate(link.source, link.target, Likes{text_of(value)})
                       : world_.relate(link.source, link.target, PartOf{text_of(value)});
    model_.relate(link.slot, link.source, link.target, value);
  });
}

void Script::unrelate() {
  if (model_.links.empty()) return;
  const NaiveWorld::Link link = model_.links[below(model_.links.size())];
  const Type& type = type_of(world_, link.slot);
  world_.unrelate(link.source, link.target, type);
  model_.unrelate(link.slot, link.source, link.target);
  used_.insert(used_.end(), {link.target, link.source});
  if (!one_in(3)) return;
  world_.relate(link.source, link.target, Value(type));
  model_.relate(link.slot, link.source, link.target, 0);
}

void Script::write_resource() {
  if (one_in(3)) {
    world_.resource<Tally>().count = model_.tally = any_value();
    return;
  }
  model_.motto = any_value();
  if (one_in(2)) {
    world_.resource<Motto>().text = text_of(model_.motto);
  } else {
    world_.set_resource(Patch(world_.type<Motto>()).set(0, Scalar(text_of(model_.motto))));
  }
}

void Script::emit_event() {
  const Delivery event{one_in(2) ? Message::act : Message::deed, random_(), any_entity()};
  emit(world_, model_, event, one_in(2) ? &handler_->receipts : nullptr);
}

void Script::set_timer() {
  const Entity owner = one_in(3) ? Entity{} : any_entity();
  set_timer_for(owner, owner ? unless_alive({owner}) : Expected{});
}

void Script::set_timer_for(Entity owner, Expected expected) {
  if (!expected && model_.timers.size() == NaiveWorld::max_timers) expected = Code::limit_exceeded;
  const Delivery delivery{static_cast<Message>(below(3)), random_(), owner,
                          TimerId{model_.last_timer + 1}};
  const bool repeats = one_in(4);
  const std::uint64_t ticks = 1 + below(4);
  const TimerDelay delay(static_cast<double>(ticks) / 60);
  const auto set = [&](const auto& event) {
    const TimerId id =
        repeats ? world_.every(delay, event, owner) : world_.after(delay, event, owner);
    referee_.expect(id == delivery.timer, "the id of a timer");
  };
  attempt(expected, [&] {
    if (delivery.message == Message::act) set(Act{delivery.seed});
    if (delivery.message == Message::deed) set(Deed{std::to_string(delivery.seed)});
    if (delivery.message == Message::chime) set(Chime{delivery.seed});
    ++model_.last_timer;
    model_.timers[delivery.timer] = {world_.tick().number + ticks, repeats ? ticks : 0, delivery};
  });
}

void Script::cancel_timer() {
  TimerId id{model_.last_timer + below(2)};
  if (!model_.timers.empty() && !one_in(3)) {
    id = std::next(model_.timers.begin(), below(model_.timers.size()))->first;
  }
  referee_.expect(world_.remaining(id).has_value() == model_.timers.contains(id), "remaining");
  referee_.expect(world_.cancel(id) == (model_.timers.erase(id) != 0), "the result of cancel");
}

void Script::search_index() {
  const IndexCalls& index = index_calls().at(below(index_calls().size()));
  const int low = any_value();
  const int high = any_value();
  referee_.compare_searches(index, low, high, below(30));
}

void Script::select() {
  const Slot slot = index_calls().at(below(index_calls().size())).slot;
  const auto op = static_cast<Comparison::Op>(below(6));
  const Slot without = any_component();
  if (without != slot) referee_.compare_selection(slot, op, any_value(), without);
}

void Script::search_nearby() {
  const NearbyCalls& nearby = handler_->nearby;
  const Vec2 center = Spot::of(any_value()).at;
  const auto radius = static_cast<float>(below(8));
  Entities within;
  std::set<std::pair<float, Entity>> by_distance;
  for (const auto& [entity, row] : model_.rows) {
    if (!row.cells[spot].present || row.cells[nearby.narrowed_by].present != nearby.wanted)
      continue;
    const float squared = distance_squared(Spot::of(row.cells[spot].value).at, center);
    if (squared > radius * radius) continue;
    within.push_back(entity);
    by_distance.emplace(squared, entity);
  }
  referee_.expect(nearby.within(center, radius) == within, "the neighbours within a radius");

  const std::size_t count = 1 + below(5);
  Entities nearest;
  for (const auto& [squared, entity] : by_distance) {
    if (nearest.size() < count) nearest.push_back(entity);
  }
  referee_.expect(nearby.nearest(center, radius, count) == nearest, "the nearest neighbours");
}

}  // namespace orrery::test
