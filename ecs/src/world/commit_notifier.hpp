#pragma once

#include <cstddef>
#include <map>
#include <memory_resource>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "storage/undo_log.hpp"
#include "world/observers.hpp"

namespace orrery::detail {

/// Tells observers what a transaction did, once it is sure to commit: first all that it removed,
/// and then all that it added. What it added and removed again is left out.
///
/// Observers see the transaction's result. While they hear of removals, all that was removed is put
/// back for them to read. A second undo log then takes that out again without a trace, since the
/// world must not depend on whether a client observes it.
class CommitNotifier {
 public:
  CommitNotifier(Storage& storage, Observers& observers)
      : storage_(storage), observers_(observers), put_back_(storage) {}

  void notify(std::span<const UndoLog::Step> steps);

 private:
  /// One row of a notification.
  struct Notice {
    Trigger::On on;
    /// Null for a spawn or a despawn.
    const Type* type;
    Entity entity;
    Cause cause = Cause::none;
    RelationEntry* link = nullptr;
    const UndoLog::Removed* component = nullptr;
    /// The Saved steps of a despawned entity.
    std::span<const UndoLog::Step> row{};
    bool withdrawn = false;
  };
  /// The entity, the type and the target of a notice.
  using Subject = std::tuple<Entity, const Type*, Entity>;

  [[nodiscard]] static Subject subject_of(const Notice& notice);
  void collect(std::span<const UndoLog::Step> steps);
  void note_addition(const Notice& notice);
  void note_removal(const Notice& notice);
  [[nodiscard]] bool is_observed(const Notice& notice) const;
  void put_back();
  void put_back(const Notice& removal);
  /// Sends the notices, with those that are alike and consecutive in one notification.
  void send(std::span<const Notice> notices);
  void send_run(std::span<const Notice> run);

  Storage& storage_;
  Observers& observers_;
  UndoLog put_back_;
  std::vector<Notice> removals_;
  std::vector<Notice> additions_;
  std::pmr::unsynchronized_pool_resource nodes_;
  /// The index in `additions_` of each addition that still stands.
  std::pmr::map<Subject, std::size_t> added_{&nodes_};
  std::pmr::set<Subject> removed_{&nodes_};
  std::vector<Entity> entities_;
  std::vector<RelationEntry*> links_;
  std::vector<ComponentRef> refs_;
};

}  // namespace orrery::detail
