#include "model/transactions/naive_world.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace orrery::test {

std::optional<int> NaiveWorld::get(Entity entity, Slot slot) const {
  const auto row = rows.find(entity);
  if (row == rows.end() || !row->second.cells[slot].present) return std::nullopt;
  return row->second.cells[slot].value;
}

std::vector<std::pair<int, Entity>> NaiveWorld::sorted(Slot slot) const {
  std::array<Entities, value_count> holders;
  for (const auto& [entity, row] : rows) {
    if (row.cells[slot].present) holders.at(row.cells[slot].value).push_back(entity);
  }
  std::vector<std::pair<int, Entity>> values;
  for (int value = 0; value < value_count; ++value) {
    for (const Entity entity : holders[value]) values.emplace_back(value, entity);
  }
  return values;
}

bool NaiveWorld::clashes(Slot slot, const Writes& writes) const {
  if (!is_unique(slot)) return false;
  Writes after = writes;
  for (const auto& [value, entity] : sorted(slot)) after.emplace(entity, value);
  std::set<int> values;
  for (const auto& [entity, value] : after) values.insert(value);
  return values.size() != after.size();
}

void NaiveWorld::set(Entity entity, Slot slot, int value) {
  Cell& cell = rows.at(entity).cells[slot];
  if (slot == flag) value = 0;
  if (!cell.present) cell = {true, value, true, true, true};
  cell.changed = cell.changed || cell.value != value;
  cell.value = value;
}

void NaiveWorld::remove(Entity entity, Slot slot, Cause cause) {
  if (slot >= component_count) {
    return unlink([&](const Link& link) {
      return link.slot == slot && link.source == entity ? cause : Cause::none;
    });
  }
  const Cell cell = std::exchange(rows.at(entity).cells[slot], {});
  if (cell.present && !cell.fresh) removals.push_back({false, slot, entity, {}, cause, cell.value});
}

std::size_t NaiveWorld::despawn(const Entities& entities) {
  std::set<Entity> doomed;
  for (const Entity entity : entities) {
    if (alive(entity)) doomed.insert(entity);
  }
  for (std::size_t known = 0; std::exchange(known, doomed.size()) != doomed.size();) {
    for (const Link& link : links) {
      if (link.slot == part_of && doomed.contains(link.target)) doomed.insert(link.source);
    }
  }
  unlink([&](const Link& link) {
    if (doomed.contains(link.source)) return Cause::despawned;
    return doomed.contains(link.target) ? Cause::target_despawned : Cause::none;
  });
  for (const Entity entity : doomed) {
    for (int slot = 0; slot < component_count; ++slot) {
      remove(entity, static_cast<Slot>(slot), Cause::despawned);
    }
    if (!rows.at(entity).fresh) removals.push_back({false, std::nullopt, entity});
    rows.erase(entity);
    cancel_timers_of(entity);
  }
  return doomed.size();
}

void NaiveWorld::relate(Slot slot, Entity source, Entity target, int value) {
  for (Link& link : links) {
    if (link.slot != slot || link.source != source || link.target != target) continue;
    link.value = value;
    return;
  }
  links.push_back({slot, source, target, value});
}

void NaiveWorld::unrelate(Slot slot, Entity source, Entity target) {
  unlink([&](const Link& link) {
    const bool named = link.slot == slot && link.source == source && link.target == target;
    return named ? Cause::removed : Cause::none;
  });
}

void NaiveWorld::unlink(const std::function<Cause(const Link&)>& cause_of) {
  std::erase_if(links, [&](const Link& link) {
    const Cause cause = cause_of(link);
    if (cause != Cause::none && !link.fresh) {
      removals.push_back({false, link.slot, link.source, link.target, cause, link.value});
    }
    return cause != Cause::none;
  });
}

void NaiveWorld::cancel_timers_of(Entity owner) {
  std::erase_if(timers, [&](const auto& timer) { return timer.second.delivery.sender == owner; });
}

std::optional<Delivery> NaiveWorld::take_delivery(std::uint64_t tick) {
  const auto first =
      std::ranges::min_element(timers, {}, [](const auto& timer) { return timer.second.due; });
  if (first != timers.end() && first->second.due <= tick) {
    const Delivery delivery = first->second.delivery;
    first->second.due += first->second.period;
    if (first->second.period == 0) timers.erase(first);
    return delivery;
  }
  if (events.empty()) return std::nullopt;
  const Delivery delivery = events.front();
  events.pop_front();
  return delivery;
}

std::vector<Notice> NaiveWorld::take_additions() {
  std::vector<Notice> additions;
  for (auto& [entity, row] : rows) {
    if (std::exchange(row.fresh, false)) additions.push_back({true, std::nullopt, entity});
    int slot = 0;
    for (Cell& cell : row.cells) {
      if (cell.fresh) {
        additions.push_back({true, static_cast<Slot>(slot), entity, {}, Cause::none, cell.value});
      }
      cell.fresh = false;
      ++slot;
    }
  }
  for (Link& link : links) {
    if (!std::exchange(link.fresh, false)) continue;
    additions.push_back({true, link.slot, link.source, link.target, Cause::none, link.value});
  }
  return additions;
}

}  // namespace orrery::test
