// The operations of the nested model that systems carry out.

#include <algorithm>

#include "model/nested/native_types.hpp"
#include "model/nested/nested_model.hpp"

namespace orrery::test {
namespace {

/// Returns null for a type that is defined at run time.
const NativeType* find_native(const TreeType* type) {
  for (const NativeType& native : native_types()) {
    if (&native.model == type) return &native;
  }
  return nullptr;
}

}  // namespace

void NestedModel::play_tick() {
  const Place order{&native_types().back().model};
  const Tree ordered = random_.value(order.type->shape);
  script_ = {.reply = draft(shape_of<Offer>(), true)};
  script_edits();
  script_commands();

  std::vector<Receipt> receipts;
  apply([&](Subject& on) { receipts.push_back(on.world.emit_tracked(value_of<Order>(ordered))); });
  apply([](Subject& on) { on.app.tick(); });
  const Births births = subjects_[0]->births;
  for (const auto& subject : subjects_) {
    expect(std::exchange(subject->births, {}) == births, "the worlds gave different ids");
  }
  for (const Receipt& receipt : receipts) {
    expect_equal(shape_of<Offer>(), tree_of(receipt.verdict().value().reply.value().as<Offer>()),
                 births.resolve(shape_of<Offer>(), script_.reply->value), "the reply");
  }

  naive_.set(order, ordered);
  naive_.read_events();
  play_script_naively(births);
  for (const auto& [place, edit] : script_.edits) compare(place);
  for (const Script::Command& command : script_.commands) compare(births.resolve(command.place));
  compare_changes();
  compare_hashes();
}

Draft NestedModel::draft(const Shape& shape, bool spawns) {
  Draft made;
  const std::vector<std::uint64_t> usual = random_.entities;
  for (std::uint32_t left = spawns ? random_.below(4) : 0; left > 0; --left) {
    made.stand_ins.push_back(next_stand_in_);
    random_.entities.push_back(next_stand_in_++);
  }
  made.value = random_.value(shape);
  random_.entities = usual;
  return made;
}

// Only one row of a system spawns, since the twins' archetypes are made in another order.
void NestedModel::script_edits() {
  for (std::uint32_t left = 4; left > 0; --left) {
    const TreeType* const type = pick_type(
        [](const TreeType& of) { return of.is_component() || of.kind == Kind::resource; });
    const auto earlier = script_.edits.lower_bound({type});
    if (earlier != script_.edits.end() && earlier->first.type == type) continue;
    const Entities holders = type->is_component() ? holders_of(type) : Entities{Entity{}};
    const bool by_chunk = type->kind == Kind::component && random_.chance(0.3F);
    if (by_chunk) script_.by_chunk.insert(type);
    for (std::size_t i = 0; i < std::min<std::size_t>(holders.size(), 4); ++i) {
      const Place place{type, random_.one_of(holders)};
      Draft after = i == 0 ? draft(type->shape, true) : Draft{pick_value(place)};
      const bool throws = !by_chunk && find_native(type) != nullptr && random_.chance(0.25F);
      script_.edits.emplace(place, Script::Edit{naive_.get(place), std::move(after), throws});
    }
  }
}

void NestedModel::script_commands() {
  using enum Script::Command::Op;
  constexpr Script::Command::Op ops[] = {spawn, spawn, despawn, set, set, set, set, remove};
  Entities spawned;
  while (random_.chance(0.85F)) {
    const Script::Command::Op op = random_.one_of(ops);
    Place place = pick_place(pick_type([&](const TreeType& type) {
      const bool relates_or_emits = op == set && type.kind != Kind::resource;
      return type.is_component() || (relates_or_emits && find_native(&type) != nullptr);
    }));
    if (place.entity && !spawned.empty() && random_.chance(0.3F)) {
      (place.target && random_.chance(0.5F) ? place.target : place.entity) =
          random_.one_of(spawned);
    }
    Tree value = op == spawn || op == set ? random_.value(place.type->shape) : Tree{};
    if (op == spawn) {
      place.entity = spawned.emplace_back(next_stand_in_);
      random_.entities.push_back(next_stand_in_++);
    }
    script_.commands.push_back({op, place, std::move(value)});
  }
}

void NestedModel::play_script_naively(const Births& births) {
  for (const auto& [stand_in, entity] : births) add_entity(entity);
  for (const auto& [place, edit] : script_.edits) {
    if (edit.throws && find_native(place.type)->undoes) continue;
    naive_.set(place, births.resolve(place.type->shape, edit.after.value));
  }
  for (const Script::Command& command : script_.commands) {
    using enum Script::Command::Op;
    const Place place = births.resolve(command.place);
    if (!naive_.reaches(place)) continue;
    if (command.op == despawn) {
      naive_.despawn(place.entity);
    } else if (command.op == remove) {
      naive_.remove(place);
    } else {
      naive_.set(place, births.resolve(place.type->shape, command.value));
    }
  }
}

// Taking a writable span marks all of its rows, so each_chunk may mark more than it changed.
void NestedModel::compare_changes() {
  for (const auto& subject : subjects_) {
    if (!subject->options.watched) continue;
    const std::string name = subject->options.name;
    for (const Place& place : naive_.changed) {
      if (subject->changed.erase(place) == 0) expect(false, name + " missed " + place.name());
    }
    for (const Place& place : std::exchange(subject->changed, {})) {
      if (!script_.by_chunk.contains(place.type)) expect(false, name + " marked " + place.name());
    }
  }
  naive_.changed.clear();
}

}  // namespace orrery::test
