#include "world/observers.hpp"

#include <algorithm>
#include <set>

#include "schema/errors.hpp"
#include "world/event_queue.hpp"
#include "world/game_code_scope.hpp"
#include "world/receipt_state.hpp"

namespace orrery {
namespace detail {
namespace {

Notification slice(Notification whole, std::size_t first, std::size_t count) {
  if (!whole.entities.empty()) whole.entities = whole.entities.subspan(first, count);
  if (!whole.targets.empty()) whole.targets = whole.targets.subspan(first, count);
  if (!whole.records.empty()) whole.records = whole.records.subspan(first, count);
  return whole;
}

bool on_component_removal(const Trigger& trigger) {
  return trigger.on == Trigger::On::removed && is_component(*trigger.type);
}

}  // namespace

Subscription Observers::add(std::string name, std::string plugin, const Trigger& trigger,
                            Delivery delivery, Callback callback) {
  const Subscription subscription{next_id_++};
  const GameCodeScope* const subscriber = GameCodeScope::current();
  if (subscriber != nullptr) plugin = subscriber->site().plugin;
  Observer& observer = all_[subscription];
  observer = {std::make_shared<const std::string>(std::move(name)),
              std::move(plugin),
              trigger,
              delivery,
              std::move(callback),
              subscriber != nullptr};
  if (observer.of_game() && !observer.by_game_code) {
    observer.key.first = observer.plugin + '/' + *observer.name;
    observer.key.second = name_counts_[observer.key.first]++;
  }
  const std::size_t list = list_of(trigger.on, trigger.type);
  if (lists_.size() <= list) lists_.resize(list + 1);
  lists_[list].push_back(&observer);
  if (on_component_removal(trigger)) ++observed_removals_[trigger.type];
  return subscription;
}

void Observers::remove(Subscription subscription) {
  const auto found = all_.find(subscription);
  if (found == all_.end() || found->second.removed) return;
  const Key& key = found->second.key;
  if (GameCodeScope::current() != nullptr && !key.first.empty()) unsubscribed_.insert(key);
  found->second.removed = true;
  removed_.push_back(subscription);
  if (current_observer_ == nullptr) erase_removed();
}

void Observers::remove_from(Subscription first) {
  for (auto id = static_cast<std::uint64_t>(first); id < next_id_; ++id) remove(Subscription{id});
}

std::vector<std::string> Observers::subscribed_by_game_code() const {
  std::set<std::string> names;
  for (const auto& [subscription, observer] : all_) {
    if (observer.by_game_code) names.insert(*observer.name);
  }
  return {names.begin(), names.end()};
}

void Observers::restore_unsubscribed(Key key) {
  const auto found =
      std::ranges::find_if(all_, [&](const auto& entry) { return entry.second.key == key; });
  if (found != all_.end()) remove(found->first);
  unsubscribed_.insert(std::move(key));
}

void Observers::erase_removed() {
  while (!removed_.empty()) {
    // The observer is destroyed only at the end of the iteration, since the destructors of its
    // captures may unsubscribe other observers.
    const auto node = all_.extract(removed_.back());
    removed_.pop_back();
    const Trigger& trigger = node.mapped().trigger;
    std::erase(lists_[list_of(trigger.on, trigger.type)], &node.mapped());
    if (on_component_removal(trigger) && --observed_removals_[trigger.type] == 0) {
      observed_removals_.erase(trigger.type);
    }
  }
}

bool Observers::any_of_game(Trigger::On on, const Type* type) const {
  return any(on, type) && std::ranges::any_of(lists_[list_of(on, type)], &Observer::of_game);
}

void Observers::notify(Notification notification, EventQueue* queue) {
  if (notification.rows() == 0 || !any(notification.on, notification.type)) return;
  notification.storage = &storage_;
  const std::size_t list = list_of(notification.on, notification.type);
  // The count is fixed first, so that an observer that subscribes meanwhile gets only later
  // notifications.
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (std::size_t i = 0, count = lists_[list].size(); i < count; ++i) {
    current_observer_ = &lists_[list][i]->name;
    invoke(*lists_[list][i], notification, queue);
  }
  current_observer_ = nullptr;
  verdict_at_stake_ = false;
  erase_removed();
}

void Observers::notify(Trigger::On on, const Type& type, Cause cause,
                       std::span<RelationEntry* const> links) {
  if (!any(on, &type)) return;
  link_sources_.clear();
  link_targets_.clear();
  link_records_.clear();
  for (RelationEntry* link : links) {
    link_sources_.push_back(link->source);
    link_targets_.push_back(link->target);
    link_records_.push_back(link->record());
  }
  notify({on, &type, cause, link_sources_, link_targets_, link_records_});
}

void Observers::invoke(const Observer& observer, const Notification& notification,
                       EventQueue* queue) {
  GameCodeScope scope(GameCodeScope::Kind::observer, observer.plugin, *observer.name);
  const ChecksumBuilder::Scope writes(checksum_, ChecksumBuilder::Kind::observer, *observer.name);
  const auto wanted = [&](std::size_t row) {
    if (queue != nullptr) return !queue->rejected(queue->number_of(notification.records[row]));
    return !observer.trigger.target || notification.targets[row] == *observer.trigger.target;
  };
  // A throw or a crash can be blamed on an event only if the observer gets one at a time.
  const bool per_row = observer.delivery == Delivery::per_row ||
                       (observer.of_game() && queue != nullptr && queue->gives_verdicts());
  const std::size_t rows = notification.rows();
  for (std::size_t first = 0, end = 1; first < rows && !observer.removed; first = end++) {
    if (!wanted(first)) continue;
    while (!per_row && end < rows && wanted(end)) ++end;
    const Notification part = slice(notification, first, end - first);
    scope.set_rows(part.entities);
    if (queue != nullptr && part.rows() == 1) scope.set_event(*queue, part.records[0]);
    verdict_at_stake_ =
        queue != nullptr && per_row && queue->can_fail(queue->number_of(part.records[0]));
    try {
      observer.callback(part);
    } catch (...) {
      const std::string error = current_exception_message();
      reporter_.report({Failure::Source::observer, *observer.name, error});
      if (queue == nullptr || !verdict_at_stake_) continue;
      queue->fail(queue->number_of(part.records[0]),
                  "observer " + quote(*observer.name) + " threw: " + error);
    }
  }
}

}  // namespace detail

Column Notification::column(std::size_t field) const {
  detail::require_field({type, field});
  if (records.empty()) return storage->gather(entities, {type, field});
  const detail::FieldLayout& layout = type->layout().fields()[field];
  Column values(layout.type, records.size());
  auto* const cells = static_cast<std::byte*>(values.data(layout.type));
  for (std::size_t row = 0; row < records.size(); ++row) {
    layout.read(layout.address_in(records[row]), cells + row * detail::bytes_of(layout.type));
  }
  return values;
}

}  // namespace orrery
