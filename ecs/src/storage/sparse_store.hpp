#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "orrery/entity.hpp"
#include "orrery/type.hpp"
#include "storage/change_ticks.hpp"
#include "storage/record_pool.hpp"
#include "storage/slot_bitset.hpp"

namespace orrery::detail {

/// The header of one sparse value: its owner, and the change ticks of its addition and last change.
struct SparseEntry {
  Entity owner;
  std::uint32_t added;
  std::uint32_t changed;

  [[nodiscard]] std::uint32_t& tick(TrackedChange::Kind kind) {
    return kind == TrackedChange::Kind::changes ? changed : added;
  }
  [[nodiscard]] void* record() { return RecordPool<SparseEntry>::record_of(*this); }
  [[nodiscard]] static SparseEntry& of(void* record) {
    return RecordPool<SparseEntry>::header_of(record);
  }
};

/// Stores the values of one sparse component, by entity index. A despawn does not visit the store,
/// so a value may be stale, which means that its owner is dead. No live handle equals a stale
/// value's owner, so the value is invisible until the Reclaimer destroys it or the slot's next
/// owner replaces it.
class SparseStore {
 public:
  explicit SparseStore(const Type& type) : type_(type), pool_(type.layout()) {}
  SparseStore(const SparseStore&) = delete;
  SparseStore& operator=(const SparseStore&) = delete;
  ~SparseStore() {
    each([&](SparseEntry& entry) { pool_.destroy(entry); });
  }

  [[nodiscard]] const Type& type() const { return type_; }
  /// The number of values, including stale ones.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// The entity must be alive.
  [[nodiscard]] SparseEntry* find(Entity entity) const {
    // The bit set is tested first: it is far likelier to be in the cache, and most entities have no
    // value.
    if (!members_.contains(entity.index())) return nullptr;
    SparseEntry* const entry = at(entity.index());
    return entry->owner == entity ? entry : nullptr;
  }
  [[nodiscard]] SparseEntry* at(std::uint32_t index) const { return entries_.get(index); }
  /// The slots that have a value, including stale ones.
  [[nodiscard]] const SlotBitset& members() const { return members_; }

  /// Visits every value, including stale ones.
  template <class Visit>
  void each(Visit visit) const {
    members_.each([&](std::uint32_t index) { visit(*at(index)); });
  }

  /// Starts to keep what `each_after` needs.
  void track(TrackedChange::Kind kind) {
    if (std::exchange(of(kind).tracked, true)) return;
    tracks_any_ = true;
    each([&](SparseEntry& entry) { summarize(entry); });
  }
  /// Whether any query filters on this kind of change to the component.
  [[nodiscard]] bool tracks(TrackedChange::Kind kind) const { return of(kind).tracked; }
  /// Several threads may do this at once for different values, with the same tick.
  void set_tick(SparseEntry& entry, TrackedChange::Kind kind, std::uint32_t tick) {
    entry.tick(kind) = tick;
    if (tracks(kind)) of(kind).raise(entry.owner.index(), tick);
  }
  /// Visits the values whose tick of a tracked kind is after `seen`, until `visit` returns false.
  /// Some may be stale.
  template <class Visit>
  void each_after(TrackedChange::Kind kind, std::uint32_t seen, Visit visit) const {
    if (of(kind).newest <= seen) return;
    const ChangeSummary& summary = of(kind).summary;
    const std::uint32_t end = summary.size();
    for (std::uint32_t first = 0; (first = summary.skip_unchanged(first, end, seen)) < end;
         first += ChangeSummary::group_size) {
      for (std::uint32_t bits = members_.half_word(first); bits != 0; bits &= bits - 1) {
        SparseEntry& entry = *at(first + std::countr_zero(bits));
        if (entry.tick(kind) > seen && !visit(entry)) return;
      }
    }
  }
  void rebase_change_ticks(const ChangeTickRebase& rebase) {
    each([&](SparseEntry& entry) {
      rebase(entry.added);
      rebase(entry.changed);
    });
    for (Changes& changes : changes_) {
      changes.summary.rebase(rebase);
      rebase(changes.newest);
    }
  }

  /// Inserts the default value for an entity that has no value.
  SparseEntry& insert(Entity entity, std::uint32_t now) {
    if (SparseEntry* stale = at(entity.index())) erase(*stale);
    SparseEntry& entry = pool_.make({entity, now, now}, type_.layout().defaults());
    link(entry);
    return entry;
  }
  /// Puts a new or unlinked value into the index.
  void link(SparseEntry& entry) {
    entries_.at(entry.owner.index()) = &entry;
    members_.insert(entry.owner.index());
    ++size_;
    if (tracks_any_) summarize(entry);
  }

  /// Removes a value from the index without destroying it, since a loop or an undo log may still
  /// refer to it. The caller calls `destroy` or `link` later.
  void unlink(SparseEntry& entry) {
    entries_[entry.owner.index()] = nullptr;
    members_.erase(entry.owner.index());
    --size_;
  }
  void destroy(SparseEntry& unlinked) { pool_.destroy(unlinked); }
  void erase(SparseEntry& entry) {
    unlink(entry);
    destroy(entry);
  }

  // The fast paths of `insert` and `erase`. They are for live entities, and make no calls unless
  // changes are tracked.

  /// Returns an uninitialised record, in which the caller must construct the value. Returns null if
  /// the slot has a value, or if the insertion would need an allocation.
  [[nodiscard]] void* try_insert_raw(Entity entity, std::uint32_t now) {
    SparseEntry** const entry_pointer = entries_.find(entity.index());
    if (entry_pointer == nullptr || *entry_pointer != nullptr || !pool_.has_room()) return nullptr;
    SparseEntry& entry = pool_.make_raw({entity, now, now});
    *entry_pointer = &entry;
    members_.reinsert(entity.index());
    ++size_;
    return tracks_any_ ? summarized_record(entry) : entry.record();
  }
  /// Erases the value in the entity's slot, if there is one, without destroying it. The type must
  /// own no memory. A stale value goes too, since reading its owner would miss the cache.
  void erase_trivial(Entity entity) {
    if (!members_.erase(entity.index())) return;
    --size_;
    pool_.release(std::exchange(entries_[entity.index()], nullptr));
  }

 private:
  /// Bounds the values' ticks of one kind, by slot.
  struct Changes {
    bool tracked = false;
    std::uint32_t newest = 0;
    ChangeSummary summary;

    void raise(std::uint32_t index, std::uint32_t tick) {
      summary.raise(index, tick);
      ChangeSummary::raise_to(newest, tick);
    }
  };
  static_assert(ChangeSummary::group_size == 32, "a group is half a word of the members");

  [[nodiscard]] Changes& of(TrackedChange::Kind kind) {
    return changes_[static_cast<std::size_t>(kind)];
  }
  [[nodiscard]] const Changes& of(TrackedChange::Kind kind) const {
    return changes_[static_cast<std::size_t>(kind)];
  }
  /// The fast path ends in a tail call to this function, and so needs no stack frame.
  [[gnu::noinline]] void* summarized_record(SparseEntry& entry) {
    summarize(entry);
    return entry.record();
  }
  void summarize(SparseEntry& entry) {
    for (const auto kind : {TrackedChange::Kind::changes, TrackedChange::Kind::additions}) {
      if (!tracks(kind)) continue;
      of(kind).summary.cover(std::size_t{entry.owner.index()} + 1, 0);
      of(kind).raise(entry.owner.index(), entry.tick(kind));
    }
  }

  const Type& type_;
  RecordPool<SparseEntry> pool_;
  PagedArray<SparseEntry*> entries_;
  SlotBitset members_;
  std::size_t size_ = 0;
  bool tracks_any_ = false;
  std::array<Changes, 2> changes_;
};

}  // namespace orrery::detail
