#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "orrery/entity.hpp"
#include "orrery/type.hpp"
#include "storage/record_pool.hpp"
#include "storage/slot_bitset.hpp"

namespace orrery::detail {

/// The header of one sparse value: its owner, and the change ticks of its addition and last change.
struct SparseEntry {
  Entity owner;
  std::uint32_t added;
  std::uint32_t changed;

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
    entries_.each([&](SparseEntry* entry) {
      if (entry != nullptr) visit(*entry);
    });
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

  // The fast paths of `insert` and `erase`. They are for live entities, and make no calls.

  /// Returns an uninitialised record, in which the caller must construct the value. Returns null if
  /// the slot has a value, or if the insertion would need an allocation.
  [[nodiscard]] void* try_insert_raw(Entity entity, std::uint32_t now) {
    SparseEntry** const entry_pointer = entries_.find(entity.index());
    if (entry_pointer == nullptr || *entry_pointer != nullptr || !pool_.has_room()) return nullptr;
    SparseEntry& entry = pool_.make_raw({entity, now, now});
    *entry_pointer = &entry;
    members_.reinsert(entity.index());
    ++size_;
    return entry.record();
  }
  /// Erases the entity's value, if there is one, without destroying it. The type must own no
  /// memory.
  void erase_trivial(Entity entity) {
    SparseEntry** const entry_pointer = entries_.find(entity.index());
    if (entry_pointer == nullptr || *entry_pointer == nullptr || (*entry_pointer)->owner != entity)
      return;
    SparseEntry& entry = *std::exchange(*entry_pointer, nullptr);
    members_.erase(entity.index());
    --size_;
    pool_.release(&entry);
  }

  /// Whether any query filters on changes to this component.
  bool tracked = false;

 private:
  const Type& type_;
  RecordPool<SparseEntry> pool_;
  PagedArray<SparseEntry*> entries_;
  SlotBitset members_;
  std::size_t size_ = 0;
};

}  // namespace orrery::detail
