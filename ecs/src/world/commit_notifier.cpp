#include "world/commit_notifier.hpp"

#include <algorithm>

#include "schema/component_ref_fields.hpp"

namespace orrery::detail {

using On = Trigger::On;

void CommitNotifier::notify(std::span<const UndoLog::Step> steps) {
  collect(steps);
  if (std::ranges::any_of(removals_,
                          [this](const Notice& notice) { return is_observed(notice); })) {
    const std::size_t touches = storage_.indexes.touched().size();
    put_back();
    send(removals_);
    put_back_.roll_back();
    storage_.indexes.keep_first_touches(touches);
  }
  std::erase_if(additions_, [this](const Notice& notice) {
    return notice.withdrawn || !storage_.entities.alive(notice.entity);
  });
  send(additions_);
}

CommitNotifier::Subject CommitNotifier::subject_of(const Notice& notice) {
  return {notice.entity, notice.type, notice.link == nullptr ? Entity{} : notice.link->target};
}

void CommitNotifier::collect(std::span<const UndoLog::Step> steps) {
  removals_.clear();
  additions_.clear();
  added_.clear();
  removed_.clear();
  for (const UndoLog::Step& step : steps) {
    if (const auto* spawned = std::get_if<UndoLog::Spawned>(&step)) {
      note_addition({On::spawned, nullptr, spawned->entity});
    } else if (const auto* added = std::get_if<UndoLog::Added>(&step)) {
      note_addition({On::added, added->type, added->entity});
    } else if (const auto* linked = std::get_if<UndoLog::Linked>(&step)) {
      RelationEntry* const link = linked->link;
      note_addition({On::added, &linked->store->type(), link->source, Cause::none, link});
    } else if (const auto* unlinked = std::get_if<UndoLog::Unlinked>(&step)) {
      RelationEntry* const link = unlinked->link;
      note_removal({On::removed, &unlinked->store->type(), link->source, unlinked->cause, link});
    } else if (const auto* removed = std::get_if<UndoLog::Removed>(&step)) {
      note_removal({On::removed, removed->type, removed->entity, Cause::removed, nullptr, removed});
    } else if (const auto* despawned = std::get_if<UndoLog::Despawned>(&step)) {
      const std::size_t types = despawned->row.chunk->archetype->types().size();
      note_removal({.on = On::despawned,
                    .type = nullptr,
                    .entity = despawned->entity,
                    .row = {&step - types, types}});
    }
  }
}

void CommitNotifier::note_addition(const Notice& notice) {
  added_.emplace(subject_of(notice), additions_.size());
  additions_.push_back(notice);
}

void CommitNotifier::note_removal(const Notice& notice) {
  if (const auto addition = added_.extract(subject_of(notice))) {
    additions_[addition.mapped()].withdrawn = true;
    return;
  }
  removed_.insert(subject_of(notice));
  removals_.push_back(notice);
}

bool CommitNotifier::is_observed(const Notice& notice) const {
  return notice.on == On::despawned ? observers_.observes_despawns()
                                    : observers_.any(notice.on, notice.type);
}

// Entities come back first, since the components and links that were removed earlier need them.
// Change ticks come back too, or an observer's filters would take all this for new.
void CommitNotifier::put_back() {
  const WriteDigest unseen(false);
  for (const bool entities : {true, false}) {
    for (const Notice& removal : removals_) {
      if ((removal.on == On::despawned) == entities) put_back(removal);
    }
  }
}

void CommitNotifier::put_back(const Notice& removal) {
  const Entity entity = removal.entity;
  if (removal.on == On::despawned) {
    refs_.clear();
    for (const UndoLog::Step& step : removal.row) {
      const auto& saved = std::get<UndoLog::Saved>(step);
      refs_.push_back(ref_to_record(*saved.type, saved.record));
    }
    put_back_.revive(entity);
    put_back_.spawn({&entity, 1}, refs_);
    for (const UndoLog::Step& step : removal.row) {
      put_back_.restore_change_ticks(std::get<UndoLog::Saved>(step));
    }
    return storage_.indexes.refresh(entity);
  }
  if (RelationEntry* const link = removal.link) {
    RelationStore& store = storage_.relations(*removal.type);
    if (RelationEntry* const added_again = store.find(entity, link->target)) {
      put_back_.unlink(store, *added_again, Cause::none);
    }
    return put_back_.link(store, entity, link->target, link->record());
  }
  const UndoLog::Removed& removed = *removal.component;
  const ComponentRef ref = ref_to_record(*removed.type, removed.record);
  put_back_.prepare_set(entity, {&ref, 1});
  storage_.write(entity, ref, 0);
  put_back_.restore_change_ticks({entity, removed.type, nullptr, removed.changed, removed.added});
}

void CommitNotifier::send(std::span<const Notice> notices) {
  while (!notices.empty()) {
    const Notice& first = notices.front();
    const auto end = std::ranges::find_if(notices, [&](const Notice& notice) {
      return notice.on != first.on || notice.type != first.type || notice.cause != first.cause;
    });
    send_run({notices.begin(), end});
    notices = {end, notices.end()};
  }
}

void CommitNotifier::send_run(std::span<const Notice> run) {
  const Notice& first = run.front();
  if (!is_observed(first)) return;
  entities_.clear();
  links_.clear();
  for (const Notice& notice : run) {
    notice.link != nullptr ? links_.push_back(notice.link) : entities_.push_back(notice.entity);
  }
  if (first.link != nullptr) return observers_.notify(first.on, *first.type, first.cause, links_);
  if (first.on != On::despawned) {
    return observers_.notify({first.on, first.type, first.cause, entities_});
  }
  // A component that the transaction added or removed has had its notice, or needs none.
  observers_.notify_despawns(entities_, [this](Entity entity, const Type& type) {
    const Subject subject{entity, &type, {}};
    return entity_has(storage_, type, entity) && !added_.contains(subject) &&
           !removed_.contains(subject);
  });
}

}  // namespace orrery::detail
