// The step of a Script that runs a query's loop, in which some changes wait for the loop's end.
#include <exception>
#include <set>

#include "model/transactions/script.hpp"

namespace orrery::test {

void Script::LoopQueue::push(std::function<bool()> change) {
  despawns.reset();
  changes.push_back(std::move(change));
}

void Script::loop() {
  const Slot slot = any_component();
  if (is_unique(slot)) {
    attempt(Error::Code::failed_precondition,
            [&] { calls_of(slot).each(world_, [](Entity, int held) { return held; }); });
    return;
  }
  std::set<Entity> unvisited;
  for (const auto& [value, entity] : model_.sorted(slot)) unvisited.insert(entity);
  LoopQueue queue;
  const auto body = [&](Entity entity, int held) {
    referee_.expect(unvisited.erase(entity) == 1, "a row that should not be visited");
    referee_.expect(model_.get(entity, slot) == held, "the value of a row");
    if (one_in(300)) handler_->give_up();
    if (one_in(8)) change_in_loop(entity, slot, queue);
    const int value = one_in(3) ? any_value() : held;
    model_.set(entity, slot, value);
    return value;
  };

  std::exception_ptr thrown;
  try {
    calls_of(slot).each(world_, body);
  } catch (const Error&) {
    thrown = std::current_exception();
  }
  bool allowed = true;
  for (const auto& change : queue.changes) allowed = change() && allowed;
  referee_.expect(unvisited.empty(), "a row that was not visited");
  attempt(allowed ? Expected{} : Error::Code::already_exists, [&] {
    if (thrown) std::rethrow_exception(thrown);
  });
}

void Script::change_in_loop(Entity entity, Slot looped, LoopQueue& queue) try {
  const Slot slot = any_component();
  used_.push_back(entity);
  const int choice = below(9);
  if (choice == 8) return swap_titles();
  if (choice < 2 && slot != looped) return set_in_loop(entity, slot, queue);
  if (choice == 2) return spawn_twins_in_loop(queue);
  if (choice == 3) return search_nearby();
  if (choice == 4) return search_index();
  if (choice == 5) {
    world_.despawn(entity);
    if (queue.despawns) return queue.despawns->push_back(entity);
    const auto despawns = std::make_shared<Entities>(1, entity);
    queue.push([this, despawns] {
      model_.despawn(*despawns);
      return true;
    });
    queue.despawns = despawns;
  } else if (!is_sparse(slot)) {
    calls_of(slot).remove(world_, entity);
    queue.push([this, entity, slot] {
      if (model_.alive(entity)) model_.remove(entity, slot);
      return true;
    });
  } else if (slot != looped) {
    calls_of(slot).remove(world_, entity);
    model_.remove(entity, slot);
  }
} catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  // `attempt` has checked it. If it escaped, it would look like an error of the loop's end.
}

void Script::set_in_loop(Entity entity, Slot slot, LoopQueue& queue) {
  const int value = any_value();
  attempt(set_error(slot, {{entity, value}}), [&] {
    calls_of(slot).set(world_, entity, value);
    if (is_sparse(slot) || model_.get(entity, slot)) return model_.set(entity, slot, value);
    queue.push([this, entity, slot, value] {
      if (!model_.alive(entity)) return true;
      if (model_.clashes(slot, {{entity, value}})) return false;
      model_.set(entity, slot, value);
      return true;
    });
  });
}

void Script::swap_titles() {
  const auto held = model_.sorted(title);
  if (held.size() < 2) return;
  const auto [first, last] = std::pair(held.front(), held.back());
  attempt({}, [&] {
    world_.set_many(Entities{first.second, last.second},
                    patch_of(title, {last.first, first.first}));
    model_.set(first.second, title, last.first);
    model_.set(last.second, title, first.first);
  });
}

// If the value is unique, the second spawn is queued too, and is abandoned at the loop's end.
void Script::spawn_twins_in_loop(LoopQueue& queue) {
  const Slot slot = one_in(2) ? name : any_component();
  const int value = any_value();
  spawn_in_loop(slot, value, queue);
  spawn_in_loop(slot, value, queue);
}

void Script::spawn_in_loop(Slot slot, int value, LoopQueue& queue) {
  Entity entity;
  if (!attempt(spawn_error(slot, {value}, queue.spawns),
               [&] { entity = calls_of(slot).spawn(world_, value); })) {
    return;
  }
  ++queue.spawns;
  queue.push([this, entity, slot, value] {
    if (model_.clashes(slot, {{entity, value}})) {
      model_.cancel_timers_of(entity);
      return false;
    }
    note_spawn(entity);
    model_.set(entity, slot, value);
    return true;
  });
  if (one_in(2)) set_timer_for(entity, {});
}

}  // namespace orrery::test
