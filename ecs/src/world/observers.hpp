#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "orrery/observer.hpp"
#include "storage/storage.hpp"
#include "world/checksum_builder.hpp"
#include "world/failure_reporter.hpp"

namespace orrery::detail {

class EventQueue;

/// Holds a world's observers, and delivers notifications to them. An observer's changes are queued,
/// so a notification never starts inside another.
class Observers {
 public:
  /// A name is shared so that it can outlive its observer, whose queued changes may fail later.
  using Name = std::shared_ptr<const std::string>;
  using Callback = std::function<void(const Notification&)>;
  enum class Delivery { batched, per_row };
  /// Tells a build function's observer from the others, in any app: its plugin and name, and how
  /// many were subscribed before it with both the same.
  using Key = std::pair<std::string, std::uint32_t>;

  Observers(const Storage& storage, ChecksumBuilder& checksum, FailureReporter& reporter)
      : storage_(storage), checksum_(checksum), reporter_(reporter) {}

  /// `plugin` is the one that is being built, if any.
  Subscription add(std::string name, std::string plugin, const Trigger& trigger, Delivery delivery,
                   Callback callback);
  void remove(Subscription subscription);
  /// The subscription that the next `add` will return.
  [[nodiscard]] Subscription next_subscription() const { return Subscription{next_id_}; }
  void remove_from(Subscription first);
  /// Returns the names of the observers that systems or other observers subscribed. A restore
  /// cannot bring these back, since no build function subscribes them.
  [[nodiscard]] std::vector<std::string> subscribed_by_game_code() const;
  /// The observers of build functions that systems or observers have unsubscribed.
  [[nodiscard]] const std::set<Key>& unsubscribed() const { return unsubscribed_; }
  /// Unsubscribes that observer again after a restore, if this build has it.
  void restore_unsubscribed(Key key);

  [[nodiscard]] bool any(Trigger::On on, const Type* type = nullptr) const {
    const std::size_t list = list_of(on, type);
    return list < lists_.size() && !lists_[list].empty();
  }
  /// Whether there is an observer of the game's own, as opposed to its host's.
  [[nodiscard]] bool any_of_game(Trigger::On on, const Type* type) const;
  [[nodiscard]] bool empty() const { return all_.empty(); }
  /// Whether despawning an entity without links could notify any observer.
  [[nodiscard]] bool observes_despawns() const {
    return !observed_removals_.empty() || any(Trigger::On::despawned);
  }

  /// `queue` holds the notification's records, if they are events. An observer of the game that
  /// throws fails its event there.
  void notify(Notification notification, EventQueue* queue = nullptr);
  void notify(Trigger::On on, const Type& type, Cause cause, std::span<RelationEntry* const> links);
  /// Notifies the removal of each component for which `loses(entity, type)` holds, and then the
  /// despawns.
  template <class Loses>
  void notify_despawns(std::span<const Entity> entities, Loses loses) {
    // The types are copied first, since observers may subscribe and unsubscribe during the loop.
    despawn_types_.clear();
    for (const auto& [type, count] : observed_removals_) despawn_types_.push_back(type);
    for (const Type* type : despawn_types_) {
      holders_.clear();
      for (const Entity entity : entities) {
        if (loses(entity, *type)) holders_.push_back(entity);
      }
      notify({Trigger::On::removed, type, Cause::despawned, holders_});
    }
    notify({.on = Trigger::On::despawned, .entities = entities});
  }

  /// The observer that is being called, or null.
  [[nodiscard]] const Name* current_observer() const { return current_observer_; }
  /// Whether that observer has an event in hand whose verdict would say that it threw.
  [[nodiscard]] bool verdict_at_stake() const { return verdict_at_stake_; }

 private:
  /// One subscription.
  struct Observer {
    Name name;
    std::string plugin;
    Trigger trigger;
    Delivery delivery;
    Callback callback;
    bool by_game_code = false;
    Key key;
    bool removed = false;

    /// A host subscribes untyped observers, outside any plugin's code.
    [[nodiscard]] bool of_game() const {
      return delivery == Delivery::per_row || by_game_code || !plugin.empty();
    }
  };

  static std::size_t list_of(Trigger::On on, const Type* type) {
    const bool ends = on == Trigger::On::removed || on == Trigger::On::despawned;
    return (type == nullptr ? 0 : 2 + 2 * std::size_t{type->id()}) + (ends ? 1 : 0);
  }
  void invoke(const Observer& observer, const Notification& notification, EventQueue* queue);
  void erase_removed();

  const Storage& storage_;
  ChecksumBuilder& checksum_;
  FailureReporter& reporter_;
  std::uint64_t next_id_ = 1;
  std::map<Subscription, Observer> all_;
  std::vector<std::vector<const Observer*>> lists_;
  /// The components whose removal is observed, each with its number of observers.
  std::map<const Type*, std::size_t, ByName> observed_removals_;
  /// Unsubscribed observers, which stay in `lists_` until no notification is under way.
  std::vector<Subscription> removed_;
  /// How many observers build functions have subscribed, by the first part of their keys.
  std::map<std::string, std::uint32_t> name_counts_;
  std::set<Key> unsubscribed_;
  const Name* current_observer_ = nullptr;
  bool verdict_at_stake_ = false;

  std::vector<const Type*> despawn_types_;
  std::vector<Entity> holders_;
  std::vector<Entity> link_sources_;
  std::vector<Entity> link_targets_;
  std::vector<const void*> link_records_;
};

}  // namespace orrery::detail
