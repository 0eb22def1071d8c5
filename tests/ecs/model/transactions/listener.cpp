#include "model/transactions/listener.hpp"

#include <algorithm>
#include <utility>

namespace orrery::test {

Listener::Listener(World& world, NaiveWorld& model, Referee& referee, Observed observed)
    : world_(world), model_(model), referee_(referee), observed_(observed) {
  for (int index = 0; index < component_count; ++index) {
    const auto slot = static_cast<Slot>(index);
    const auto observer = [&](bool adds) {
      return [this, slot, adds](World&, const Change<int>& change) {
        hear({adds, slot, change.entity, {}, change.cause, change.value});
      };
    };
    if (observed[slot]) calls_of(slot).observe(world, observer(true), observer(false));
  }
  observe_links<Likes>(likes);
  observe_links<PartOf>(part_of);
  if (!observed[slot_count]) return;
  world.on_spawned("spawned", [this](World&, Entity entity) { hear({true, {}, entity}); });
  world.on_despawned("despawned", [this](World&, Entity entity) { hear({false, {}, entity}); });
}

template <class R>
void Listener::observe_links(Slot slot) {
  if (!observed_[slot]) return;
  const auto observer = [&](bool adds) {
    return [this, slot, adds](World& world, const Change<R>& change) {
      const std::optional<R> read = world.relation<R>(change.entity, change.target);
      referee_.expect(read && read->text == change.value.text, "a link that an observer reads");
      hear({adds, slot, change.entity, change.target, change.cause, value_of(change.value.text)});
    };
  };
  world_.on_add<R>("linked", observer(true));
  world_.on_remove<R>("unlinked", observer(false));
}

void Listener::hear(const Notice& notice) {
  heard_.push_back(notice);
  referee_.expect(world_.alive(notice.entity) && (!notice.target || world_.alive(notice.target)),
                  "an observer cannot read its entity");
  for (const IndexCalls& index : index_calls()) {
    if (notice.slot != index.slot) continue;
    const Entities found = index.range(world_, notice.value, notice.value, SIZE_MAX);
    referee_.expect(std::ranges::count(found, notice.entity) == 1, "an observer's search");
  }
  react(notice);
}

// The changes that these reactions make set off no others.
void Listener::react(const Notice& notice) {
  const Entity entity = notice.entity;
  const int value = notice.value;
  if (notice.slot == spot || notice.slot == likes) {
    world_.set(entity, Gold::of(value));
    reactions_.emplace_back([this, entity, value] {
      if (model_.alive(entity)) model_.set(entity, gold, value);
    });
  } else if (notice.slot == buff && !notice.adds) {
    const Entity spawned = world_.spawn(Gold::of(value));
    reactions_.emplace_back([this, spawned, value] {
      if (model_.rows.size() == NaiveWorld::max_entities) return;
      model_.rows.try_emplace(spawned);
      model_.set(spawned, gold, value);
    });
  } else if (!notice.slot && !notice.adds && world_.stats().timers < NaiveWorld::max_timers) {
    // This timer must go with its owner, although the owner has already been despawned once.
    world_.after(TimerDelay(0), Chime{}, entity);
    ++model_.last_timer;
  }
}

void Listener::settle() {
  expect_next(std::exchange(model_.removals, {}), "the removals that observers heard");
  expect_next(model_.take_additions(), "the additions that observers heard");
  if (!reactions_.empty()) {
    for (const auto& reaction : std::exchange(reactions_, {})) reaction();
    // A second reaction may have overwritten the Gold that the first added.
    std::vector<Notice> additions = model_.take_additions();
    for (Notice& notice : additions) notice.value = 0;
    for (Notice& notice : heard_) notice.value = 0;
    expect_next(std::move(additions), "what observers heard of their own changes");
  }
  referee_.expect(heard_.empty(), "observers heard too much");
}

void Listener::expect_next(std::vector<Notice> expected, std::string_view what) {
  std::erase_if(expected, [&](const Notice& notice) {
    return !observed_[notice.slot ? int{*notice.slot} : slot_count];
  });
  const auto end =
      heard_.begin() + static_cast<std::ptrdiff_t>(std::min(expected.size(), heard_.size()));
  std::vector<Notice> next(heard_.begin(), end);
  heard_.erase(heard_.begin(), end);
  std::sort(next.begin(), next.end());
  std::sort(expected.begin(), expected.end());
  referee_.expect(next == expected, what);
}

void observe_passively(World& world) {
  const auto read = [](const Notification& notification) {
    if (notification.type == nullptr || notification.type->fields().empty()) return;
    static_cast<void>(notification.column(0));
  };
  world.observe("host", {Trigger::On::spawned}, read);
  world.observe("host", {Trigger::On::despawned}, read);
  for (int slot = 0; slot < slot_count; ++slot) {
    const Type& type = type_of(world, static_cast<Slot>(slot));
    world.observe("host", {Trigger::On::added, &type}, read);
    world.observe("host", {Trigger::On::removed, &type}, read);
  }
  for (const char* event : {"Act", "Deed", "Chime"}) {
    world.observe("host", {Trigger::On::event, &world.type(event)}, read);
  }
}

}  // namespace orrery::test
